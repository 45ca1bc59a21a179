import { expect, test } from 'vitest';
import { openDatabase, Workspace } from '../../src/embedded/workspace.ts';
import { folderWith } from '../support/files.ts';
import { ask, columnsOf, open } from '../tables/support.ts';

const ROWS = 120_000;
const MIDDLE = ROWS / 2;
const DECLARED = { sales: { columns: columnsOf('shop int; day date; amount int required') } };

/** Tables too large to be read whole when opened. `late` stands in the middle of `sales`, beyond the sample. */
function shops(late = '', tables = DECLARED, tuning = {}) {
  const rows = Array.from({ length: ROWS }, (_, i) => `${i % 10},2024-03-0${1 + (i % 3)},1\n`);
  const files = {
    'sales.csv': `shop,day,amount\n${rows.toSpliced(MIDDLE, 0, late).join('')}`,
    'shops.csv': 'id,city\n7,Oslo\n8,Rome\n77,Lima\n',
  };
  return open({ data: folderWith(files), tables, cache: false, ...tuning });
}

const BY_SHOP = 'SELECT shop, sum(amount) FROM sales GROUP BY shop HAVING sum(amount) > 12000';
const IN_OSLO = "SELECT max(day), sum(amount) FROM sales JOIN shops ON shop = id WHERE city = 'Oslo'";

test('few groups are formed on the text of their key', async () => {
  const { sql } = (await shops().explain(BY_SHOP)).duckdb;
  expect(sql).toMatch(/SELECT _c0 AS shop_\d+,/);
});

test('spellings of one key make one group', async () => {
  const riffle = shops('07,2024-03-01,1\n 7,2024-03-01,2\n7.0,2024-03-01,4\n');
  expect((await ask(riffle, BY_SHOP)).rows).toEqual([[7, 12_007]]);
  expect((await ask(riffle, 'SELECT count(*) FROM (SELECT DISTINCT shop FROM sales)')).rows).toEqual([[10]]);
});

test.each([
  [BY_SHOP, '7.5,2024-03-01,1', /"7.5" in column shop/],
  ['SELECT day FROM sales GROUP BY day LIMIT 1', '7,2024-02-30,1', /"2024-02-30" in column day/],
  [IN_OSLO, '7,2024-03-01,2.7', /"2.7" in column amount/],
  [IN_OSLO, '7,2024-03-01,', /Column amount has no value/],
])('%s fails on %s', async (sql, late, problem) => {
  const error = await ask(shops(`${late}\n`), sql).catch((thrown) => thrown);
  expect(error.message).toMatch(problem);
  expect(error.message).toContain(`sales.csv:${MIDDLE + 2}`);
});

test('a late key changes the type that was inferred', async () => {
  const { rows } = await ask(shops('07,2024-03-01,20000\n', {}), BY_SHOP);
  expect(rows).toEqual([['07', 20_000]]);
});

test('a value in a row that a join drops still decides an inferred type', async () => {
  const { rows } = await ask(shops('3,2024-03-01,01\n', {}), IN_OSLO.replace('sum(', 'min('));
  expect(rows).toEqual([['2024-03-03', '1']]);
});

test.each(['double', 'decimal(3,1)', 'tinyint'])('a key may be a %s', async (type) => {
  const riffle = shops('7,2024-03-01,1\n', { sales: { types: { shop: type } } });
  expect((await ask(riffle, BY_SHOP)).rows.map(([shop, sum]) => [Number(shop), sum])).toEqual([[7, 12_001]]);
});

test('columns are converted after a join has dropped rows', async () => {
  const riffle = shops('7,2024-03-09,+5\n');
  expect((await riffle.explain(IN_OSLO)).duckdb.sql).toMatch(/_c2 AS amount_\d+/);
  expect((await ask(riffle, IN_OSLO)).rows).toEqual([['2024-03-09', 12_005]]);
});

test.each([{}, { reducers: 2, splitBytes: 1_000_000, broadcastBytes: 0 }])(
  'so they are in mappers, with %j',
  async (tuning) => {
    const riffle = shops('7,2024-03-09,+5\n', DECLARED, tuning);
    const sql = 'SELECT DISTINCT day, amount FROM sales JOIN shops ON shop = id WHERE id = 7 ORDER BY 1 DESC LIMIT 2';
    const { result, runs } = await riffle.report(sql, { engines: ['pipes'] });
    expect(result.rows).toEqual([
      ['2024-03-09', 5],
      ['2024-03-03', 1],
    ]);
    expect(JSON.stringify(runs.pipes.jobs[0].map.input.sample)).toContain('"amount":1');
    const failing = shops('7,2024-03-01,2.7\n', DECLARED, tuning).query(IN_OSLO.replace("city = 'Oslo'", 'id = 7'), {
      engine: 'pipes',
    });
    await expect(failing).rejects.toThrow(/"2.7" in column amount/);
  },
);

test('the NULLs that an outer join adds are no missing values', async () => {
  const sql = "SELECT id, amount FROM shops LEFT JOIN sales ON shop = id WHERE city = 'Lima'";
  expect((await ask(shops(), sql)).rows).toEqual([[77, null]]);
});

test('DuckDB learns how large a joined text table is', async () => {
  const { sql } = (await shops().explain('SELECT city, amount FROM shops JOIN sales ON shop = id')).duckdb;
  const workspace = await Workspace.open(await openDatabase(folderWith()));
  const [[, plan]] = await workspace.rows(`EXPLAIN (FORMAT json) ${sql}`).finally(() => workspace.close());
  const joinIn = (node) => (node.name === 'HASH_JOIN' ? node : node.children.map(joinIn).find(Boolean));
  const [probed, hashed] = joinIn(JSON.parse(plan)[0]).children.map((side) => JSON.stringify(side).includes('RANGE'));
  expect({ probed, hashed }).toEqual({ probed: true, hashed: false });
});
