import { expect, test } from 'vitest';
import { explainDuckDb } from '../../src/engines/duckdb/explain.ts';
import { optimize } from '../../src/optimizer/index.ts';
import { compile } from '../../src/sql/index.ts';
import { catalog } from '../sql/catalog.ts';

const storedSteps = async (sql, memoryBytes) =>
  explainDuckDb(optimize(await compile(sql, catalog)), { memoryBytes }).sql.match(/AS MATERIALIZED.*/g) ?? [];

test('an aggregate that may spill is stored before the next one reads it', async () => {
  const sql = 'SELECT item, count(*) FROM (SELECT DISTINCT item, zip FROM orders) GROUP BY item';
  expect(await storedSteps(sql, 2 ** 20)).toEqual([expect.stringMatching(/GROUP BY item_\d+, zip_\d+/)]);
  expect(await storedSteps(sql, 2 ** 30)).toEqual([]);
});

test('a ranking by a count computes the counts once', async () => {
  const sql = 'SELECT item, rank() OVER (ORDER BY count(*)) FROM orders GROUP BY item';
  expect(await storedSteps(sql, 2 ** 30)).toEqual([expect.stringMatching(/count\(\*\).*GROUP BY item_\d+/)]);
});
