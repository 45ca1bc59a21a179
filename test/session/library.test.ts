import { readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, expect, onTestFinished, test, vi } from 'vitest';
import { DEMO, InputError, QueryError, Riffle } from '../../src/index.ts';
import { folderWith } from '../support/files.ts';

const riffle = new Riffle({ data: DEMO.data, cache: false, memoryBytes: 2 ** 28 });
afterAll(() => riffle.close());

const rowsOf = async (statement, from = riffle) => (await from.query(statement)).toArray();
/** Gives its first rows at once, and would take hours to end. */
const ENDLESS = 'SELECT a.userid, b.userid, c.userid FROM rating a, rating b, rating c';

test('parameters are values of their own type, never SQL', async () => {
  const parameters = {
    text: "'; --",
    small: 5,
    big: 2 ** 40,
    exact: 2n ** 62n,
    half: 0.5,
    yes: true,
    none: null,
    at: new Date('2020-01-31T10:00:00Z'),
  };
  const result = await riffle.query({ sql: `SELECT ${Object.keys(parameters).map((name) => `:${name}`)}`, parameters });
  expect(result.columns.map(({ type }) => type).join()).toBe('string,int,bigint,bigint,double,boolean,void,timestamp');
  expect(await result.toArray()).toEqual([
    ["'; --", 5, 2 ** 40, '4611686018427387904', 0.5, true, null, '2020-01-31 10:00:00'],
  ]);
  await expect(rowsOf({ sql: 'SELECT :x', parameters: { x: 2n ** 63n } })).rejects.toThrow(InputError);
  await expect(rowsOf('SELECT :x')).rejects.toThrow(QueryError);
});

test('errors are typed and carry their position', async () => {
  await expect(riffle.check('SELECT\n  agee FROM users')).rejects.toMatchObject({
    name: 'QueryError',
    span: { line: 2, column: 3 },
  });
  await expect(riffle.query('SELECT 1', { engine: 'sprak' })).rejects.toMatchObject({ hint: 'Did you mean "spark"?' });
  expect(() => new Riffle({ reducers: 0 })).toThrow(InputError);
  expect(() => new Riffle({ reducers: 1e9 })).toThrow(/100000 at most/);
});

test('rows stream, and leaving the loop stops the work', async () => {
  const result = await riffle.query(ENDLESS);
  let count = 0;
  for await (const _ of result) if (++count === 200_000) break;
  await result.close();
  expect(count).toBe(200_000);
});

test('a signal stops a run with its own reason, and later runs work', async () => {
  const reason = new Error('enough');
  await expect(riffle.query('SELECT 1', { signal: AbortSignal.abort(reason) })).rejects.toBe(reason);
  const controller = new AbortController();
  const onProgress = () => setTimeout(() => controller.abort(reason), 20);
  const sql = `SELECT count(*) FROM rating a, rating b, rating c WHERE a.userid + b.userid < c.movieid`;
  await expect(riffle.compare(sql, { engines: ['duckdb'], signal: controller.signal, onProgress })).rejects.toBe(
    reason,
  );
  expect(await rowsOf('SELECT 1')).toEqual([[1]]);
});

test("a comparison's full result can be paged and read at once, after its signal is gone", async () => {
  const controller = new AbortController();
  const sql = 'SELECT userid FROM users ORDER BY userid DESC';
  const { report, result } = await riffle.compare(sql, { engines: ['duckdb'], maxRows: 2, signal: controller.signal });
  controller.abort();
  expect(report.result).toMatchObject({ rows: [[200], [199]], rowCount: 200, truncated: true });
  const [last, all] = await Promise.all([result.page(199, 5), result.toArray()]);
  expect(last).toMatchObject({ rows: [[1]], truncated: false });
  expect(all).toHaveLength(200);
  await result.close();
  await expect(result.page(0, 1)).rejects.toThrow(/closed/);
});

test.each([0, 199, 200])('a report alone equals that of compare, with room for %i of 200 rows', async (maxRows) => {
  const args = ['SELECT * FROM users ORDER BY age DESC, userid', { engines: ['duckdb'], maxRows }];
  const [alone, { report }] = [await riffle.report(...args), await riffle.compare(...args)];
  const times = Object.fromEntries(['timeMs', 'workMs'].map((name) => [name, expect.any(Number)]));
  expect(alone).toEqual({ ...report, runs: { duckdb: { ...report.runs.duckdb, ...times } } });
  expect(alone.result).toMatchObject({ rowCount: 200, truncated: maxRows < 200 });
});

test('a report alone rejects with the fault of a row', async () => {
  await expect(riffle.report('SELECT 1 / (userid - 150) FROM users', { engines: ['duckdb'] })).rejects.toThrow(
    QueryError,
  );
});

test('a page ends early rather than hold many huge cells', async () => {
  const page = await (await riffle.query("SELECT repeat('x', 3000000) FROM users WHERE userid <= 5")).page(0, 5);
  expect([page.rows.length, page.truncated]).toEqual([3, true]);
});

test('overlapping runs each see their own tables', async () => {
  const ids = Array.from({ length: 12 }, (_, i) => i);
  const folder = folderWith(Object.fromEntries(ids.map((i) => [`${i}.csv`, `n\n${i}\n`])));
  const pages = ids.map(async (i) => {
    const statement = { sql: 'SELECT n FROM t', tables: { t: { path: join(folder, `${i}.csv`) } } };
    return (await riffle.compare(statement, { engines: ['duckdb'] })).report.result.rows[0][0];
  });
  expect(await Promise.all(pages)).toEqual(ids);
});

test('a changed file is read anew', async () => {
  const path = join(folderWith({ 't.csv': 'n\n1\n' }), 't.csv');
  const statement = { sql: 'SELECT * FROM t', tables: { t: { path } } };
  expect(await rowsOf(statement)).toEqual([[1]]);
  writeFileSync(path, 'n\nx\n');
  expect(await rowsOf(statement)).toEqual([['x']]);
});

test('a value that contradicts the inferred type, however late, changes the type', async () => {
  const content = `n\n${'1234567\n'.repeat(600_000)}2.5\n${'1234567\n'.repeat(300_000)}`;
  const folder = folderWith({ 'a.csv': content, 'b.csv': content });
  const statement = (file) => ({ sql: 'SELECT n FROM t WHERE n < 5', tables: { t: { path: join(folder, file) } } });
  expect(Number(await rowsOf(statement('a.csv')))).toBe(2.5);
  const { columns } = await riffle.write(statement('b.csv'), join(folderWith(), 'out.csv'));
  expect(columns[0].type).not.toMatch(/int/);
});

test('tables shows what it can beside a table that it cannot read', async () => {
  const own = new Riffle({ data: DEMO.data, tables: { gone: { path: join(folderWith(), 'gone.csv') } } });
  onTestFinished(() => own.close());
  const [users, gone] = await own.tables({ names: ['users', 'gone'], rows: 2 });
  expect(users.rows.map(([id]) => id)).toEqual([1, 2]);
  expect(gone.error.message).toContain('gone.csv');
});

test('closing stops open runs and leaves no scratch files', async () => {
  const scratch = folderWith();
  vi.stubEnv('TMPDIR', scratch);
  onTestFinished(() => vi.unstubAllEnvs());
  const own = new Riffle({ data: DEMO.data, cache: false, memoryBytes: 2 ** 28 });
  const rows = (await own.query(ENDLESS)).rows();
  await rows.next();
  await own.close();
  expect(readdirSync(scratch)).toEqual([]);
  await rows.return();
  await expect(own.query('SELECT 1')).rejects.toMatchObject({ code: 'closed' });
});
