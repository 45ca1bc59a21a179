import { afterAll, describe, expect, test } from 'vitest';
import { Riffle } from '../../src/index.ts';
import { openOracle, SMALL_DATA } from '../differential/oracle.ts';
import { outcomeOn, runQueries } from '../differential/run.ts';
import { EDGES } from '../functions/edges.ts';
import { checkExamples, EXAMPLES, SAMPLE, writeSample } from '../functions/examples.ts';

const sample = writeSample();
const riffle = new Riffle({ data: sample.data, cache: false, spark: { properties: SMALL_DATA } });
const oracle = await openOracle();
afterAll(async () => {
  await Promise.all([riffle.close(), oracle.close()]);
  sample.remove();
});

const rows = SAMPLE.map((row) => `(${row.map((cell) => JSON.stringify(cell))})`);
const setup = [`CREATE TEMP VIEW t AS SELECT * FROM VALUES ${rows} v(id, x, name)`];
const fails = ({ gives }) => gives instanceof RegExp;
const batches = [
  ...['scalar', 'aggregate', 'window'].map((kind) => [
    `every ${kind} example`,
    EXAMPLES.filter((example) => example.kind === kind && !fails(example)),
  ]),
  ...EXAMPLES.filter(fails).map((example) => [example.sql, [example]]),
];

describe.each(batches)('%s', (_, examples) => {
  test.each(['pipes', 'hadoop', 'spark'])('holds on %s', async (engine) => {
    await checkExamples(examples, (sql) => outcomeOn(riffle, engine, sql));
  });

  test("holds, with the same types, in Spark's own SQL", async () => {
    const types = await checkExamples(examples, (sql) => outcomeOn(riffle, 'duckdb', sql));
    expect(await checkExamples(examples, (sql) => oracle.ask(sql, setup))).toEqual(types);
  });
});

test("the values that the unit tests expect at the edges are Spark's", async () => {
  expect(await oracle.ask(`SELECT ${EDGES.map(([sql]) => sql)} FROM t WHERE id = 1`, setup)).toEqual({
    types: EDGES.map(([, , type]) => type),
    rows: [EDGES.map(([, gives]) => gives)],
  });
});

test.each([
  { from: 0, count: 40, engines: ['duckdb'] },
  { from: 50, count: 8, engines: ['spark', 'pipes'] },
  { from: 103, count: 2, engines: ['hadoop'] },
])("$count random queries on $engines agree with Spark's own SQL", async (plan) => {
  const findings = [];
  const { withRows } = await runQueries({ seed: 1, ...plan }, oracle, (finding) => findings.push(finding));
  expect(findings).toEqual([]);
  expect(withRows).toBeGreaterThan(0);
});
