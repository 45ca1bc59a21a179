import * as fc from 'fast-check';
import { afterAll, expect, test } from 'vitest';
import { QueryError } from '../../src/core/errors.ts';
import { Riffle } from '../../src/index.ts';
import { optimize } from '../../src/optimizer/index.ts';
import { compile } from '../../src/sql/index.ts';
import { runParser } from '../../src/sql/parse/library.ts';
import { DATA, runner, SUITES } from './cases.ts';
import { catalog } from './catalog.ts';

const riffle = new Riffle({ data: DATA, cache: false });
afterAll(() => riffle.close());

const times = (count, make) => Array.from({ length: count }, (_, i) => make(i));
const nest = (count, before, core, after) => before.repeat(count) + core + after.repeat(count);

test.each([
  ['characters', `SELECT '${'x'.repeat(1_000_000)}'`],
  ['a chain of +', `SELECT ${times(20_000, () => 1).join('+')}`],
  ['a chain of IS NULL', `SELECT 1${' IS NULL'.repeat(20_000)}`],
  ['a chain of subscripts', `SELECT a${'[0]'.repeat(2_000)}`],
  ['a chain of NOT', `SELECT ${'NOT '.repeat(1_000)}true`],
  ['unions', times(20_000, () => 'SELECT 1, 2').join(' UNION ALL ')],
  ['parentheses', `SELECT ${nest(5_000, '(', '1', ')')}`],
  ['CASEs', `SELECT ${nest(5_000, 'CASE WHEN true THEN ', '1', ' END')}`],
  ['joins', `SELECT 1 FROM nothing ${times(5_000, (i) => `JOIN nothing t${i}`).join(' ')}`],
  [
    'WITH queries that double',
    `WITH t0 AS (SELECT 1), ${times(60, (i) => `t${i + 1} AS (SELECT 1 FROM t${i} a, t${i} b)`).join(',')} SELECT * FROM t60`,
  ],
  ['aliases that double', `SELECT id AS a0, ${times(60, (i) => `a${i} + a${i} AS a${i + 1}`).join(',')} FROM people`],
  ['BETWEENs that double', `SELECT ${nest(60, '(', 'active', ' BETWEEN false AND true)')} FROM people`],
  ['NOT INs that double', `SELECT ${nest(40, '1 NOT IN (SELECT 1 WHERE ', 'true', ')')}`],
  ['grouping sets', `SELECT 1 FROM people GROUP BY CUBE (${times(40, (i) => `id + ${i}`)})`],
])('too many: %s', async (_, sql) => {
  await expect(compile(sql, catalog)).rejects.toMatchObject({ code: 'query-too-large' });
});

test.each([
  ['a long IN list', `SELECT count(*) FROM people WHERE id IN (${times(20_000, (i) => i + 5)})`, 6],
  ['a long OR', `SELECT count(*) FROM people WHERE ${times(590, (i) => `id = ${i + 5}`).join(' OR ')}`, 6],
  ['a long sum', `SELECT id${' + id'.repeat(200)} FROM people WHERE id = 1`, 201],
  [
    'a long CASE',
    `SELECT CASE id ${times(3_000, (i) => `WHEN ${3_000 - i} THEN ${i}`).join(' ')} END FROM people WHERE id = 1`,
    2_999,
  ],
  ['many columns', `SELECT ${times(3_000, (i) => `id + ${i}`)} FROM people WHERE id = 1`, 1],
  ['many rows', `SELECT count(*) FROM VALUES ${times(10_000, (i) => `(${i}, 'a')`)}`, 10_000],
  ['many unions', `SELECT count(*) FROM (${times(400, (i) => `SELECT ${i}`).join(' UNION ALL ')})`, 400],
  [
    'many joins',
    `SELECT count(*) FROM people t0 ${times(40, (i) => `JOIN people t${i + 1} ON t${i}.id = t${i + 1}.id`).join(' ')}`,
    10,
  ],
  ['deep subqueries', nest(80, 'SELECT n + n - n + 1 AS n FROM (', 'SELECT 0 AS n', ')'), 80],
  ['deep calls', `SELECT ${nest(80, 'abs(', 'age', ')')} FROM people WHERE id = 2`, 7],
])('within the limits: %s', async (_, sql, first) => {
  expect((await runner(riffle, 'duckdb')(sql)).rows[0][0]).toBe(first);
});

test.each([
  ['CAST(', ' AS INT)'],
  ['CASE WHEN true THEN ', ' END'],
  ['(SELECT ', ')'],
  ['(SELECT * FROM ((SELECT ', ')))'],
  ['array(', ')'],
  ['NOT (', ')'],
  ['1 IN (', ')'],
  ['EXISTS (SELECT ', ')'],
  ['interval(', ')'],
])('a syntax error deep in %s is found without backtracking', async (before, after) => {
  await expect(compile(`SELECT ${nest(30, before, '1 1', after)}`, catalog)).rejects.toBeInstanceOf(QueryError);
});

test('the parser works again after its stack overflows', async () => {
  await expect(runParser(`SELECT ${times(20_000, () => 1).join('+')}`)).rejects.toThrow();
  expect(await runParser('SELECT 1')).toHaveLength(1);
});

test('a damaged query compiles or gets a positioned error', async () => {
  const queries = SUITES.flatMap(({ queries }) => queries).map((sql) => sql.match(/'[^']*'|\w+|\S/g));
  const word = fc.constantFrom(...new Set(queries.flat()));
  const edit = fc.tuple(fc.nat(), fc.nat(2), fc.array(word, { maxLength: 2 }));
  const damaged = fc.tuple(fc.constantFrom(...queries), fc.array(edit, { minLength: 1, maxLength: 2 }));
  await fc.assert(
    fc.asyncProperty(damaged, async ([words, edits]) => {
      const sql = edits
        .reduce((text, [at, removed, added]) => text.toSpliced(at % text.length, removed, ...added), words)
        .join(' ');
      const error = await compile(sql, catalog)
        .then(optimize)
        .then(
          () => undefined,
          (error) => error,
        );
      if (error && !(error instanceof QueryError && error.span)) throw new Error(sql, { cause: error });
    }),
    { seed: Number(process.env.SEED ?? 1), numRuns: Number(process.env.RUNS ?? 3_000), endOnFailure: true },
  );
});
