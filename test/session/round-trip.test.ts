import { join } from 'node:path';
import * as fc from 'fast-check';
import { afterAll, expect, test } from 'vitest';
import { Riffle } from '../../src/index.ts';
import { folderWith } from '../support/files.ts';

const riffle = new Riffle({ cache: false });
afterAll(() => riffle.close());

/** A value can differ from its column's name only if the name needs no quotes. */
const PLAIN_NAMES = ['city', 'full name'];
const NAMES = [...PLAIN_NAMES, 'f(a, b)', 'x|y'];
const AWKWARD = ['', ' ', '\t', 'NULL', '\\N', 'a, b', 'a;b', 'a|b', '"', '"a"', 'a\nb', '\r\n', '# a', ' a '];
const text = fc.oneof(fc.constantFrom(...AWKWARD, ...PLAIN_NAMES), fc.stringMatching(/^[a-c ,;|"\n]{1,4}$/));

type Column = Readonly<{ name: string; type: 'string' | 'bigint' }>;

const tables = fc
  .tuple(fc.shuffledSubarray(NAMES, { minLength: 1 }), fc.option(fc.nat(3), { freq: 2 }))
  .map(([names, at]) => names.map((name, i): Column => ({ name, type: i === at ? 'bigint' : 'string' })))
  .chain((columns) => {
    const isText = columns.every(({ type }) => type === 'string');
    const row = fc.tuple(...columns.map(({ type }) => fc.option<unknown>(type === 'string' ? text : fc.nat(99))));
    const canRepeatHeader = isText && columns.some(({ name }) => PLAIN_NAMES.includes(name));
    const special = fc.constant(columns.map(({ name }) => (canRepeatHeader ? name : null)));
    // Text alone has no spelling for a row of NULLs, and a column of numbers needs one to show its type.
    const rows = fc
      .array(fc.oneof(row, row, special), { minLength: 1, maxLength: 5 })
      .filter((all) =>
        isText
          ? all.every((cells) => cells.some((cell) => cell !== null))
          : all.flat().some((cell) => typeof cell === 'number'),
      );
    return fc.record({ columns: fc.constant(columns), rows, ending: fc.constantFrom('csv', 'tsv') });
  });

test('CSV and TSV read back as the rows that were written', async () => {
  const folder = folderWith();
  let files = 0;
  const property = fc.asyncProperty(tables, async ({ columns, rows, ending }) => {
    const path = join(folder, `${files++}.${ending}`);
    const values = rows.map((_, r) => `(${columns.map(({ type }, c) => `CAST(:p${r}_${c} AS ${type})`)})`);
    const sql = `SELECT * FROM VALUES ${values} AS t(${columns.map(({ name }) => `\`${name}\``)})`;
    const parameters = Object.fromEntries(rows.flatMap((row, r) => row.map((cell, c) => [`p${r}_${c}`, cell])));
    await riffle.write({ sql, parameters }, path);
    const result = await riffle.query({ sql: 'SELECT * FROM t', tables: { t: { path } } });
    const read = await result.toArray().finally(() => result.close());
    expect({ columns: result.columns, rows: read }).toEqual({ columns, rows });
  });
  await fc.assert(property, { seed: 1, numRuns: 100 });
});

test.each([
  ["SELECT * FROM VALUES ('a', 2021), ('b', 4) AS t(k, `2021`)", 'csv'],
  ['SELECT 1', 'csv'],
  ['SELECT * FROM VALUES (7, true), (8, false) AS t(`2020-01-31`, `true`)', 'tsv'],
])('names that look like values read back from %s as %s', async (sql, ending) => {
  const path = join(folderWith(), `t.${ending}`);
  const { columns } = await riffle.write(sql, path);
  const read = await riffle.report({ sql: 'SELECT * FROM t', tables: { t: { path } } }, { engines: ['duckdb'] });
  expect(read.result.columns.map(({ name }) => name)).toEqual(columns.map(({ name }) => name));
  expect(read.result.rows).toEqual((await riffle.report(sql, { engines: ['duckdb'] })).result.rows);
});
