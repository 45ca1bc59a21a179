import { readdirSync, statSync, truncateSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { afterEach, expect, test, vi } from 'vitest';
import { cacheUsage, clearCache } from '../../src/index.ts';
import { folderWith } from '../support/files.ts';
import { ask, columnsOf, open } from './support.ts';

const ROWS = 40_000;
const textOf = (n: number) => `k,n\n${`a,${n}\n`.repeat(ROWS)}`;
/** A file gets no stamp until the clock tick in which it changed is over. */
const settle = () => sleep(50);

afterEach(() => vi.unstubAllEnvs());

async function setUp(settings = {}, text = textOf(1)) {
  vi.stubEnv('RIFFLE_CACHE_DIR', folderWith());
  const data = folderWith({ 't.csv': text });
  await settle();
  const riffle = open({ data, ...settings });
  const read = async (sql = 'SELECT sum(n) FROM t') => {
    const { rows, tables } = await ask(riffle, sql);
    return [rows[0][0], tables.some(({ cached }) => cached)];
  };
  return { riffle, read, file: join(data, 't.csv') };
}

async function copies() {
  const { folder } = await cacheUsage();
  return readdirSync(folder).map((name) => join(folder, name));
}

test('the second read makes a private copy, which comparisons do not use', async () => {
  const { riffle, read } = await setUp();
  expect(await read('SELECT sum(n) FROM (SELECT n FROM t UNION ALL SELECT n FROM t)')).toEqual([2 * ROWS, false]);
  expect((await cacheUsage()).files).toBe(0);
  expect(await read()).toEqual([ROWS, true]);
  expect(await read('SELECT max(k) FROM t')).toEqual(['a', true]);
  expect((await copies()).map((path) => statSync(path).mode & 0o777)).toEqual([0o600]);
  expect(statSync((await cacheUsage()).folder).mode & 0o777).toBe(0o700);
  const { report, result } = await riffle.compare('SELECT sum(n) FROM t', { engines: ['duckdb', 'pipes'] });
  await result.close();
  expect(report.tables).toEqual([]);
});

test('a file rewritten with the same size and modification time is read afresh', async () => {
  const { read, file } = await setUp();
  for (const n of [2, 3, 4]) {
    writeFileSync(file, textOf(n));
    utimesSync(file, 1e9, 1e9);
    expect((await read())[0]).toBe(n * ROWS);
    await settle();
    await read();
    expect(await read()).toEqual([n * ROWS, true]);
  }
});

test('other options give another copy', async () => {
  const { read, file } = await setUp();
  await read();
  await read();
  const other = open({ tables: { t: { path: file, nullMarker: '1' } } });
  expect((await ask(other, 'SELECT count(n) FROM t')).rows).toEqual([[0]]);
});

test('runs at once all get the right answer and leave one copy', async () => {
  const { read } = await setUp();
  await read();
  const answers = await Promise.all(Array.from({ length: 6 }, () => read()));
  expect(answers.map(([sum]) => sum)).toEqual(Array(6).fill(ROWS));
  expect(await copies()).toHaveLength(1);
});

test('a damaged or cleared copy is made again', async () => {
  const { read } = await setUp();
  await read();
  await read();
  truncateSync((await copies())[0], 20);
  expect(await read()).toEqual([ROWS, true]);
  await clearCache();
  expect((await cacheUsage()).files).toBe(0);
  expect(await read()).toEqual([ROWS, true]);
});

test('a bad value in a column that is not read only prevents the copy', async () => {
  const text = `${textOf(1)}a,oops\n${'a,1\n'.repeat(ROWS)}`;
  const { read } = await setUp({ tables: { t: { columns: columnsOf('k string; n int') } } }, text);
  for (let i = 0; i < 3; i++) expect(await read('SELECT max(k) FROM t')).toEqual(['a', false]);
  expect(await copies()).toEqual([]);
});

test('copies can be turned off', async () => {
  const { read } = await setUp({ cache: false });
  await read();
  expect(await read()).toEqual([ROWS, false]);
});

test('the size limit removes idle copies, and refuses new ones while the old are in use', async () => {
  const { read, file } = await setUp();
  vi.stubEnv('RIFFLE_CACHE_BYTES', String(textOf(1).length + 10));
  await read();
  await read();
  const [old] = await copies();
  writeFileSync(file, textOf(2));
  await settle();
  await read();
  expect(await read()).toEqual([2 * ROWS, false]);
  utimesSync(old, 1e9, 1e9);
  expect(await read()).toEqual([2 * ROWS, true]);
  expect(await copies()).toHaveLength(1);
  expect(await copies()).not.toContain(old);
});

test.each([
  ['0.0', ROWS],
  ['-0.0', 0],
])('a copy and a saved result keep 0.0 apart from %s', async (other, extra) => {
  const { riffle, read } = await setUp({}, `x\n${`${other}\n0.0\n`.repeat(ROWS)}`);
  const sql = "SELECT count(*) FROM t WHERE CAST(x AS string) = '0.0'";
  expect(await read(sql)).toEqual([ROWS + extra, false]);
  expect(await read(sql)).toEqual([ROWS + extra, true]);
  const path = join(folderWith(), 't.parquet');
  await riffle.write('SELECT x FROM t', path);
  expect((await ask(open({ tables: { t: { path } } }), sql)).rows).toEqual([[ROWS + extra]]);
});
