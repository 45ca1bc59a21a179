import { afterAll, expect, test } from 'vitest';
import { openDatabase, Workspace } from '../../src/embedded/workspace.ts';
import { explainDuckDb } from '../../src/engines/duckdb/explain.ts';
import { optimize } from '../../src/optimizer/index.ts';
import { formatPlan } from '../../src/plan/format.ts';
import { compile } from '../../src/sql/index.ts';
import { openCatalog } from '../../src/tables/index.ts';
import { DATA } from './cases.ts';

const workspace = await Workspace.open(await openDatabase('unused'));
afterAll(() => workspace.close());
const catalog = openCatalog({ data: DATA }, workspace);

/** The same tables, but the optimizer is told that they are large. */
const SIZES = { orders: 1_000_000, people: 1000 };
const inflated = {
  names: catalog.names,
  table: async (name) => ({ ...(await catalog.table(name)), rows: SIZES[name], bytes: SIZES[name] * 100 }),
};

async function run(sql, tables) {
  const query = optimize(await compile(sql, tables));
  const rows = await workspace.rows(explainDuckDb(query, {}).sql);
  return {
    rows: rows.map(String).sort(),
    isNarrowed: /aggregate.*\n(.*project.*\n)*.*join semi/.test(formatPlan(query)),
  };
}

const TOTALS = '(SELECT person, sum(qty) AS total FROM orders GROUP BY person)';
const FEW = "(SELECT * FROM people WHERE name LIKE '%n%')";

test.each([
  [`SELECT id, (SELECT count(*) FROM orders WHERE person = p.id) FROM ${FEW} p`, true],
  [`SELECT id, total FROM ${FEW} JOIN ${TOTALS} ON person = id`, true],
  [`SELECT id, total FROM ${TOTALS} JOIN ${FEW} ON person <=> id`, true],
  [`SELECT id FROM ${FEW} LEFT ANTI JOIN ${TOTALS} ON person = id AND total > 3`, true],
  [
    `SELECT o.id FROM orders o JOIN ${FEW} p ON person = p.id WHERE qty >= (SELECT avg(qty) FROM orders WHERE person = p.id)`,
    true,
  ],
  [`SELECT person, id FROM ${TOTALS} LEFT JOIN ${FEW} ON person = id`, false],
  [`SELECT person, id FROM ${TOTALS} FULL JOIN ${FEW} ON person = id`, false],
  [`SELECT id, total FROM people JOIN ${TOTALS} ON person = id`, false],
  [`SELECT id, person FROM ${FEW} JOIN ${TOTALS} ON total = id`, false],
  [`SELECT f.id, total FROM people p LEFT JOIN ${FEW} f USING (id) JOIN ${TOTALS} ON person <=> f.id`, false],
])('%s', async (sql, isNarrowed) => {
  const { rows } = await run(sql, catalog);
  expect(rows).not.toEqual([]);
  expect(await run(sql, inflated)).toEqual({ rows, isNarrowed });
});
