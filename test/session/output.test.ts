import { readdirSync, readFileSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { gunzipSync } from 'node:zlib';
import { parse } from 'csv-parse/sync';
import * as fc from 'fast-check';
import { afterAll, describe, expect, onTestFinished, test, vi } from 'vitest';
import { DEMO, FORMATS, formatTable, Riffle } from '../../src/index.ts';
import { Hdfs } from '../../src/services/hdfs.ts';
import { folderWith } from '../support/files.ts';

const riffle = new Riffle({ data: DEMO.data, cache: false });
afterAll(() => riffle.close());

async function textOf(statement, format, options = {}) {
  const result = await riffle.query(statement);
  return (await buffer(result.bytes({ format, ...options })).finally(() => result.close())).toString();
}

describe('a value looks the same in every format', () => {
  test.each([
    ['9007199254740991', '9007199254740991', false],
    ['-9007199254740993', '-9007199254740993', true],
    ['CAST(0.5 AS DECIMAL(2,2))', '0.50', true],
    ['CAST(-0.5 AS DECIMAL(2,2))', '-0.50', true],
    ['CAST(0.1 AS FLOAT)', '0.1', false],
    ['3D', '3.0', false],
    ['1e15D', '1000000000000000.0', false],
    ['1e16D', '1e+16', false],
    ['1.5e-7D', '1.5e-07', false],
    ["CAST('NaN' AS DOUBLE)", 'NaN', true],
    ["CAST('-Infinity' AS FLOAT)", '-Infinity', true],
    ["DATE '2020-01-31'", '2020-01-31', true],
    ["CAST('12345-01-31' AS DATE)", '+12345-01-31', true],
    ["CAST('-0001-01-31' AS DATE)", '-0001-01-31', true],
    ["TIMESTAMP '2020-01-31 23:59:59.250'", '2020-01-31 23:59:59.25', true],
    ['TRUE', 'true', false],
    ['array(array(1.5), NULL, array())', '[["1.5"],null,[]]', false],
  ])('%s', async (sql, text, isQuoted) => {
    const [table, csv, tsv, json, jsonl] = await Promise.all(
      ['table', 'csv', 'tsv', 'json', 'jsonl'].map((format) => textOf(`SELECT ${sql} AS v`, format, { header: false })),
    );
    const inJson = isQuoted ? `"${text}"` : text;
    expect(table).toBe(`${text}\n`);
    expect([parse(csv), parse(tsv, { delimiter: '\t' })]).toEqual([[[text]], [[text]]]);
    expect(json).toContain(`\n[${inJson}]\n`);
    expect(jsonl).toBe(`{"v":${inJson}}\n`);
  });
});

test('NULL, the empty string and the word NULL stay distinct', async () => {
  const sql = "SELECT CAST(NULL AS STRING) a, '' b, 'NULL' c";
  expect(await textOf(sql, 'csv')).toBe('a,b,c\n,"",NULL\n');
  expect(await textOf(sql, 'jsonl')).toBe('{"a":null,"b":"","c":"NULL"}\n');
  expect(await textOf(sql, 'table', { header: false })).toBe('NULL  ""  "NULL"\n');
});

test('any text survives CSV, JSON and the streamed rows', async () => {
  const text = fc.string({
    unit: fc.oneof(fc.constantFrom(...'",\n\r\t\\\'\0 '), fc.string({ unit: 'grapheme', maxLength: 1 })),
  });
  const values = await fc.sample(text, { seed: 1, numRuns: 200 });
  const statement = {
    sql: `VALUES ${values.map((_, i) => `(${i}, :p${i})`).join(', ')}`,
    parameters: Object.fromEntries(values.map((value, i) => [`p${i}`, value])),
  };
  const rows = values.map((value, i) => [i, value]);
  expect(parse(await textOf(statement, 'csv', { header: false })).map(([, value]) => value)).toEqual(values);
  expect(JSON.parse(await textOf(statement, 'json')).rows).toEqual(rows);
  const streamed = [];
  for await (const row of await riffle.query(statement)) streamed.push(row);
  expect(streamed).toEqual(rows);
});

test('a very wide row is read whole', async () => {
  const numbers = Array.from({ length: 3000 }, (_, i) => i);
  const data = folderWith({ 't.csv': `${numbers.map((i) => `a${i}`)}\n${numbers}\n` });
  const result = await riffle.query({ sql: 'SELECT * FROM t', tables: { t: { path: data } } });
  expect(await result.toArray()).toEqual([numbers]);
});

test('an empty result keeps its header', async () => {
  const sql = 'SELECT age FROM users WHERE age < 0';
  expect(await textOf(sql, 'csv')).toBe('age\n');
  expect(await textOf(sql, 'csv', { header: false })).toBe('');
  expect(await textOf(sql, 'table')).toBe('age\n───\n');
  expect(JSON.parse(await textOf(sql, 'json'))).toEqual({ columns: [{ name: 'age', type: 'int' }], rows: [] });
});

test('repeated and awkward names are kept where the format allows', async () => {
  const sql = 'SELECT 1 id, 2 ID, 3 id_2, 4 `a,"b\'`';
  expect(await textOf(sql, 'csv')).toBe('id,ID,id_2,"a,""b\'"\n1,2,3,4\n');
  expect(JSON.parse(await textOf(sql, 'jsonl'))).toEqual({ id: 1, ID_3: 2, id_2: 3, 'a,"b\'': 4 });
});

test('columns with no name, no type or a NUL in their name can be written in every format', async () => {
  for (const format of FORMATS) expect(await textOf("SELECT '', '', NULL, '\\0'", format)).not.toBe('');
});

test('text stays text in a spreadsheet', async () => {
  const csv = await textOf("SELECT '=1+1' AS `@a`, ' -2' b, -2 c, 'x=y' d", 'csv', { spreadsheet: true });
  expect(csv).toBe("\uFEFF'@a,b,c,d\n'=1+1,' -2,-2,x=y\n");
});

test('a table lines up wide characters and spells out control characters', async () => {
  const columns = [
    { name: 'a', type: 'string' },
    { name: 'n', type: 'int' },
  ];
  const table = await formatTable(columns, [
    ['日本語', 1],
    ['e\u0301', 22],
    ['\x1b\n', null],
  ]);
  expect(table.split('\n').slice(2)).toEqual(['日本語       1', 'e\u0301           22', '\\u001b\\n  NULL', '']);
});

describe('saving', () => {
  test('takes the format from the name, compresses, and reads back from Parquet', async () => {
    const folder = folderWith();
    const sql = 'SELECT movieid, title, releasedate, title FROM movies ORDER BY title DESC';
    for (const name of ["it's [a] *.parquet", 'm.tsv.gz', 'm.unknown']) await riffle.write(sql, join(folder, name));
    expect(gunzipSync(readFileSync(join(folder, 'm.tsv.gz'))).toString()).toBe(await textOf(sql, 'tsv'));
    expect(readFileSync(join(folder, 'm.unknown'), 'utf8')).toBe(await textOf(sql, 'csv'));
    const saved = await riffle.openSaved(join(folder, "it's [a] *.parquet"), await riffle.check(sql));
    expect(await saved.page(70, 20)).toEqual(await (await riffle.query(sql)).page(70, 20));
  });

  test('leaves the old file, and nothing else, when the query fails', async () => {
    const folder = folderWith({ 'out.csv': 'old' });
    await expect(riffle.write('SELECT 1 / (userid - 150) FROM users', join(folder, 'out.csv'))).rejects.toThrow(
      /by zero/,
    );
    expect(readdirSync(folder)).toEqual(['out.csv']);
    expect(readFileSync(join(folder, 'out.csv'), 'utf8')).toBe('old');
  });

  test('keeps a private file private', async () => {
    const path = join(folderWith(), 'out.csv');
    writeFileSync(path, '', { mode: 0o600 });
    await riffle.write('SELECT 1', path);
    expect(statSync(path).mode & 0o777).toBe(0o600);
  });

  test('never writes over or into an input', async () => {
    const data = folderWith({ 't.csv': 'a\n1\n', 'parts/1.csv': 'a\n1\n', 'schemas.yaml': 't:\n  a: int\n' });
    const link = join(folderWith(), 'link.csv');
    symlinkSync(join(data, 't.csv'), link);
    const own = new Riffle({ data });
    onTestFinished(() => own.close());
    for (const path of [join(data, 't.csv'), link, join(data, 'parts', 'new.csv'), join(data, 'schemas.yaml')]) {
      await expect(own.write('SELECT * FROM t, parts', path)).rejects.toMatchObject({ code: 'output-is-input' });
    }
  });

  test('spares the tables that the query does not read, what a glob would match, and saved bad rows', async () => {
    const root = folderWith({ 'a [b]/u.csv': 'a\n1\n', 'a [b]/parts/1.csv': 'a\n1\n', 'in/1.tsv': '1', 'o.csv': 'a' });
    const at = (name) => join(root, name);
    const tables = { g: { path: at('in/*.tsv') }, o: { path: at('o.csv'), badRows: at('bad.jsonl') } };
    const own = new Riffle({ data: at('a [b]'), tables });
    onTestFinished(() => own.close());
    for (const name of ['a [b]/u.csv', 'a [b]/parts/1.csv', 'in/2.tsv', 'o.csv']) {
      await expect(own.write('SELECT 1', at(name))).rejects.toMatchObject({ code: 'output-is-input' });
    }
    await expect(own.write('SELECT 1', at('bad.jsonl'))).rejects.toMatchObject({ code: 'same-output' });
    for (const name of ['a [b]/new.csv', 'in/2.csv']) {
      await own.write('SELECT 1 a', at(name));
      expect(readFileSync(at(name), 'utf8')).toBe('a\n1\n');
    }
  });

  test('spares a table on HDFS that the query does not read', async () => {
    const data = 'hdfs://127.0.0.1:9000/data';
    const stat = vi.spyOn(Hdfs.prototype, 'stat');
    onTestFinished(() => stat.mockRestore());
    stat.mockImplementation(async (path) => (path.endsWith('/old.csv') ? { isFolder: false } : undefined) as never);
    const own = new Riffle({ data });
    onTestFinished(() => own.close());
    for (const path of [`${data}/old.csv`, `${data}/parts/old.csv`, 'hdfs:///tmp/../data/old.csv']) {
      await expect(own.checkDestination(path, 'SELECT 1')).rejects.toMatchObject({ code: 'output-is-input' });
    }
    for (const path of [`${data}/new.csv`, `${data}2/old.csv`]) await own.checkDestination(path, 'SELECT 1');
  });

  test('bad rows do not replace a table that the query does not read', async () => {
    const root = folderWith({ 't.csv': 'a,b\n1,2\n3\n', 'u.csv': 'a\n1\n' });
    const [t, u] = [join(root, 't.csv'), join(root, 'u.csv')];
    const own = new Riffle({ tables: { t: { path: t, badRows: u }, u: { path: u } } });
    onTestFinished(() => own.close());
    await expect(own.query('SELECT * FROM t')).rejects.toMatchObject({ code: 'output-is-input' });
  });

  test('does not put text under the name of a format that it cannot write', async () => {
    await expect(riffle.write('SELECT 1', join(folderWith(), 'out.xlsx'))).rejects.toThrow(/does not write \.xlsx/);
  });

  test('says why a place cannot be written', async () => {
    await expect(riffle.write('SELECT 1', join(folderWith(), 'no', 'out.csv'))).rejects.toThrow(
      /out\.csv: no such file/,
    );
    await expect(riffle.write('SELECT 1', folderWith())).rejects.toThrow(/is a folder/);
    await expect(riffle.write('SELECT 1', '/dev/full')).rejects.toMatchObject({ code: 'disk-full' });
  });
});
