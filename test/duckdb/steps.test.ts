import { readdirSync } from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { openDatabase, Workspace } from '../../src/embedded/workspace.ts';
import { storeStep } from '../../src/engines/duckdb/store-step.ts';
import { columnMaker } from '../../src/plan/expr.ts';
import { folderWith } from '../support/files.ts';
import { ask, open } from '../tables/support.ts';

const NUMBERS = { 't.csv': `n\n${Array.from({ length: 1000 }, (_, i) => `${i}\n`).join('')}` };
const PAIRS = "(SELECT 'one segment' AS s, a.n * 1000 + b.n AS x, (a.n * 1000 + b.n) DIV 3 AS k, 0 AS d FROM t a, t b)";

test.each([
  [
    'a ranking of distinct counts',
    `SELECT s, k, d, n, rank() OVER (PARTITION BY s, d ORDER BY n) AS r
     FROM (SELECT s, k, d, count(*) AS n FROM (SELECT DISTINCT s, k, d, x FROM ${PAIRS}) GROUP BY s, k, d)
     ORDER BY s, d, n, k DESC LIMIT 3`,
    2,
  ],
  [
    'aggregates by different keys',
    `SELECT count(*), sum(n) FROM (SELECT x DIV 2, s, count(*) AS n FROM (SELECT DISTINCT s, x, k, d FROM ${PAIRS}) GROUP BY ALL)`,
    1,
  ],
  ['a median', `SELECT sum(m) FROM (SELECT s, k, d, median(x) AS m FROM ${PAIRS} GROUP BY ALL)`, 1],
  ['no rows', `SELECT s, k, d, x, count(*) FROM ${PAIRS} WHERE x <> k * 3 + x % 3 GROUP BY ALL`, 1],
])('%s gives the same rows in steps', async (_, sql, steps) => {
  const data = folderWith(NUMBERS);
  const [tight, roomy] = [open({ data, memoryBytes: 48 * 2 ** 20 }), open({ data })];
  expect((await tight.explain(sql)).duckdb.sql.match(/CREATE TEMP TABLE/g)).toHaveLength(steps);
  expect((await roomy.explain(sql)).duckdb.sql).toMatch(/^WITH/);
  expect((await ask(tight, sql)).rows).toEqual((await ask(roomy, sql)).rows);
});

test.each([
  ['many groups', 'range', 1_000_000, 4],
  ['sorted groups', 'range // 2', 500_000, 2],
  ['few groups', 'range % 1000', 1000, 1],
])('%s are cut into as many slices as they need', async (_, keySql, groupCount, slices) => {
  const folder = folderWith();
  const workspace = await Workspace.open(await openDatabase(folderWith()));
  onTestFinished(() => workspace.close());
  await workspace.rows('SET preserve_insertion_order = false');
  const columns = [columnMaker()('k', 'bigint')];
  const groups = { sql: `SELECT ${keySql} AS k_0 FROM range(1000000)`, columns, key: columns, grain: columns };
  const step = { name: 'keys', sql: 'SELECT DISTINCT k_0 FROM slice', columns, groups };
  await storeStep(step, { workspace, folder, memoryBytes: 7_000_000 });
  expect(readdirSync(folder)).toHaveLength(slices);
  expect(await workspace.count('SELECT count(*) FROM keys')).toBe(groupCount);
});
