import { readFile } from 'node:fs/promises';
import { afterAll, describe, expect, test } from 'vitest';
import { Riffle } from '../../src/index.ts';
import { answers, DATA, runner, SUITES } from './cases.ts';

const riffle = new Riffle({ data: DATA, cache: false });
afterAll(() => riffle.close());

describe.each(SUITES)('$name', ({ stem, queries }) => {
  test("gives Spark's rows and types", async () => {
    expect(await answers(queries, runner(riffle, 'duckdb'))).toBe(await readFile(`${stem}.rows`, 'utf8'));
  });

  // `vitest -u` refreshes plans but never rows, so a wrong plan cannot approve its own answer.
  test('is planned as before', async () => {
    const plans = [];
    for (const sql of queries) plans.push(`-- ${sql}\n${(await riffle.explain(sql)).plan}\n`);
    await expect(plans.join('\n')).toMatchFileSnapshot(`${stem}.plan`);
  });
});
