import { execFileSync } from 'node:child_process';
import { readFileSync, statSync, symlinkSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { folderWith } from '../support/files.ts';
import { ask, columnsOf, open } from './support.ts';

const failureOf = (settings, sql = 'SELECT * FROM t') =>
  ask(open(settings), sql).then(
    () => 'no error',
    (error) => `${error.name}: ${error.message} ${error.hint}`,
  );

test('files and folders are tables, and a damaged one spoils no other', async () => {
  const data = folderWith({
    'Users.CSV': 'id\n1\n',
    'logs/a.tsv': 'id\n2\n',
    'bad.csv': '"',
    'README.md': '',
    _tmp: '',
  });
  symlinkSync(join(data, 'gone'), join(data, 'link.csv'));
  const tables = await open({ data }).tables();
  expect(tables.map(({ name, rows, error }) => [name, error?.code ?? rows])).toEqual([
    ['Users', [[1]]],
    ['bad', 'bad-row'],
    ['link', 'no-such-file'],
    ['logs', [[2]]],
  ]);
});

test('schemas.yaml gives names, order and types, and the settings override it', async () => {
  const schema = 'T:\n    2 : IntegerType\n    1: DecimalType(4,1)\n    null: string not null\nother:\n  x: Nonsense\n';
  const data = folderWith({ 't.csv': '1,2,3\n', 'schemas.yaml': schema });
  const { columns } = await ask(
    open({ pathconfig: { input_dir: data }, tables: { t: { types: { 2: 'bigint' } } } }),
    'SELECT * FROM t',
  );
  expect(columns.map(({ name, type }) => `${name} ${type}`)).toEqual(['2 bigint', '1 decimal(4,1)', 'null string']);
});

test.each([
  ['t:\n  n: IntegrType\n', /schemas\.yaml: Column n of table t .*Types: string/],
  ['t: [n]\n', /schemas\.yaml: Expected the columns of table t/],
  ['t:\n  n: int\n  n: int\n', /schemas\.yaml: .*unique/],
  ['t:\n  n: int\n  N: int\n', /declared twice/],
  ['['.repeat(100_000), /nested more than/],
])('a bad schemas.yaml is refused: %#', async (schema, message) => {
  expect(await failureOf({ data: folderWith({ 't.csv': '1\n', 'schemas.yaml': schema }) })).toMatch(message);
});

test.each([
  [{ delimiter: '' }, /delimiter/],
  [{ quote: ',', delimiter: ',' }, /quote/],
  [{ encoding: 'ebcdic' }, /no encoding "ebcdic"/],
  [{ dateFormat: 'YYYY-MM-DD' }, /has "YYYY"/],
  [{ timestampFormat: 'yyyy hh:mm' }, /"h" and "a"/],
  [{ types: { nn: 'int' } }, /no column "nn".*Did you mean "n"/],
  [{ path: '/no/such/*.csv' }, /no file or folder/],
])('the options %j are refused', async (t, message) => {
  const failure = await failureOf({ data: folderWith({ 't.csv': 'n\n1\n' }), tables: { t } });
  expect(failure).toMatch(/^InputError/);
  expect(failure).toMatch(message);
});

test('two files with one stem, or two formats in a folder, are not guessed at', async () => {
  expect(await failureOf({ data: folderWith({ 't.csv': 'n\n1\n', 't.jsonl': '{}' }) })).toMatch(
    /could be .*--table t=/,
  );
  expect(await failureOf({ data: folderWith({ 't/a.csv': 'n\n1\n', 't/b.jsonl': '{}' }) })).toMatch(
    /b\.jsonl is jsonl/,
  );
});

test('skipped rows are counted and saved, but never among the inputs', async () => {
  const data = folderWith({ 't.csv': 'k,n\na,1\nb,oops\n"c\nd",2,3\ne,4\n' });
  const [columns, badRows] = [columnsOf('k string; n int'), join(folderWith(), 'bad.jsonl')];
  const { rows, tables } = await ask(open({ data, tables: { t: { columns, badRows } } }), 'SELECT count(*) FROM t');
  expect([rows, tables]).toEqual([[[2]], [{ table: 't', badRows: 2, badRowsFile: badRows }]]);
  const saved = readFileSync(badRows, 'utf8').trim().split('\n');
  expect(saved.map((line) => JSON.parse(line))).toMatchObject([
    { file: join(data, 't.csv'), line: 3, text: 'b,oops', reason: '"oops" in column n is not a valid int.' },
    { line: 4, text: '"c\nd",2,3' },
  ]);
  expect(await failureOf({ data, tables: { t: { columns, badRows }, u: { path: badRows } } })).toMatch(/is an input/);
  for (const name of ['t.csv', 'bad.jsonl']) {
    expect(await failureOf({ data, tables: { t: { columns, badRows: join(data, name) } } })).toMatch(/is an input/);
  }
});

test('skipped rows can go to a pipe, which stays a pipe', async () => {
  const badRows = join(folderWith(), 'pipe');
  execFileSync('mkfifo', [badRows]);
  const riffle = open({ data: folderWith({ 't.csv': 'k,n\na,1\nb\nc,2\n' }), tables: { t: { badRows } } });
  const [saved] = await Promise.all([readFile(badRows, 'utf8'), ask(riffle, 'SELECT k FROM t')]);
  expect(JSON.parse(saved)).toMatchObject({ line: 3, text: 'b' });
  expect(statSync(badRows).isFIFO()).toBe(true);
});
