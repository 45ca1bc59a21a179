import { gzipSync } from 'node:zlib';
import { afterAll, describe, expect, test } from 'vitest';
import { Riffle } from '../../src/index.ts';
import { folderWith } from '../support/files.ts';

const riffle = new Riffle();
afterAll(() => riffle.close());

const SQL =
  "SELECT * FROM VALUES (1, 'a \"b', 1.50), (2, '', NULL), (3, NULL, 3.00) AS t(id, name, price) ORDER BY id;\n";

async function verify(files) {
  const results = [];
  for await (const result of riffle.verify(folderWith({ 'q.sql': SQL, ...files }), { engines: ['duckdb'] }))
    results.push(result);
  return results;
}

describe('a saved output agrees', () => {
  const printed = '1\ta "b\t1.5\n2\t\tNULL\n3\tNULL\t3\n';
  test.each([
    ['as hive -e prints it', { 'q.out': printed }],
    ['with a header, a BOM and CRLF', { 'q.txt': `\uFEFFt.id\tt.name\t_c2\n${printed}\n`.replaceAll('\n', '\r\n') }],
    ['compressed', { 'q.tsv.gz': gzipSync(printed) }],
    ['with tabs and \\N', { 'q.tsv': printed.replaceAll('NULL', '\\N') }],
    ['as CSV', { 'q.csv': 'id,name,price\n1,"a ""b",1.50\n2,"",\n3,,3.00\n' }],
    [
      'in Ctrl-A parts',
      {
        'q/000000_0': '1\x01a "b\x011.50\n',
        'q/000001_0': '',
        'q/000002_0': '2\x01\x01\\N\n3\x01\\N\x013.00\n',
        'q/_SUCCESS': 'x',
        'q/.000000_0.crc': 'x',
      },
    ],
    [
      'with the word NULL',
      { 'q.sql': "VALUES ('NULL', 2D), (NULL, 1D), ('C:\\\\New', 0D)", 'q.out': 'NULL\t1\nNULL\t2\nC:\\New\t0\n' },
    ],
    [
      'with the word NULL, in order',
      { 'q.sql': "SELECT * FROM VALUES ('NULL'), (NULL), ('A') t(v) ORDER BY v", 'q.out': 'NULL\nA\nNULL\n' },
    ],
    ["with a column's name as its first value", { 'q.sql': "SELECT 'name' AS name", 'q.out': 'name\n' }],
    ['with that under a header', { 'q.sql': "SELECT 'name' AS name", 'q.out': 'name\nname\n' }],
    [
      'after settings',
      {
        'q.sql': `-- daily\nSET mapreduce.job.reduces = 4; -- why\r\nset hive.exec.parallel=true;\n${SQL}`,
        'q.out': printed,
      },
    ],
    ['when it is empty', { 'q.sql': 'SELECT 1 WHERE FALSE', 'q.out': '' }],
    ['with one column of tabs and blanks', { 'q.sql': "VALUES ('a\\tb'), (''), (NULL)", 'q.out': 'a\tb\n\nNULL\n' }],
    [
      'with other types',
      {
        'q.sql': "SELECT 1e7D, TRUE, DATE '2020-01-31', TIMESTAMP '2020-01-31 10:00:00', array('a', 'b')",
        'q.out': '1.0E7\ttrue\t2020-01-31\t2020-01-31 10:00:00.0\t["a","b"]',
      },
    ],
  ])('%s', async (_, files) => {
    expect((await verify(files)).map(({ verdict, error }) => error ?? verdict)).toEqual([{ status: 'agree' }]);
  });
});

test.each([
  ['1\ta "b\t1.5\n2\tNULL\tNULL\n3\tNULL\t3\n', /expected against duckdb/],
  ['3\tNULL\t3\n1\ta "b\t1.5\n2\t\tNULL\n', /rows of expected are not in the order/],
  ['1\ta "b\t1.504\n2\t\tNULL\n3\tNULL\t3\n', /"1\.504" in column price/],
  ['1.4\ta "b\t1.5\n2\t\tNULL\n3\tNULL\t3\n', /"1\.4" in column id/],
  ['1\ta "b\n', /a row of 2 columns, but the query gives 3/],
  ['', /expected against duckdb/],
])('a saved output differs: %j', async (saved, cause) => {
  const [{ verdict }] = await verify({ 'q.out': saved });
  expect(verdict).toMatchObject({ status: 'differ', cause: expect.stringMatching(cause) });
});

test.each([
  ["SELECT 'NULL', 1", 'NULL\t2\n'],
  ["SELECT 'NULL', CAST(NULL AS STRING)", '\\N\tNULL\n'],
  ["SELECT 'other' AS name", 'name\n'],
])('%s differs from %j', async (sql, saved) => {
  expect(await verify({ 'q.sql': sql, 'q.out': saved })).toMatchObject([{ verdict: { status: 'differ' } }]);
});

test('a setting that may change the result is refused by name, and errors keep their lines', async () => {
  const [zone, typo] = await verify({
    'a.sql': 'SET tez.queue.name=etl;\nSET spark.sql.session.timeZone=Asia/Tokyo;\nSELECT 1',
    'b.sql': 'SET spark.sql.session.timeZone=UTC;\nSELECT nothing',
  });
  expect(zone.error.message).toMatch(/a\.sql:2: The setting spark\.sql\.session\.timeZone/);
  expect(typo.error).toMatchObject({ line: 2, column: 8 });
});

test("beeline's drawn table is refused, with the option that avoids it", async () => {
  const [{ error }] = await verify({ 'q.out': '+-----+\n| id  |\n+-----+\n| 1   |\n+-----+\n' });
  expect(error.hint).toContain('--outputformat=tsv2');
});

test('a file that cannot be checked is an error, and the others still run', async () => {
  const results = await verify({
    'a.sql': 'SELEC 1',
    'b.sql': 'SELECT 1',
    'b.out': '1',
    'b.txt': '1',
    'c.sql': "SELECT 'x'",
    'c.out': Buffer.from([0xe9]),
    'sub/d.hql': 'SELECT 1',
    'sub/d.out': '1\n',
  });
  expect(results.map(({ error, verdict }) => error?.code ?? verdict.status)).toEqual([
    expect.any(String),
    'ambiguous-output',
    'bad-saved-output',
    'nothing-to-compare',
    'agree',
  ]);
  expect(results[0].error.name).toBe('QueryError');
});
