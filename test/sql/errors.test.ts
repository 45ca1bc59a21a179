import { expect, test } from 'vitest';
import { QueryError } from '../../src/core/errors.ts';
import { literal } from '../../src/plan/expr.ts';
import { compile } from '../../src/sql/index.ts';
import { catalog } from './catalog.ts';

const failure = (sql) =>
  compile(sql, catalog).then(
    () => expect.unreachable(`compiled: ${sql}`),
    (error) => error,
  );

// The fault is at the ^, which is taken out of the query.
test.each([
  ['SELECT ^nmae FROM people', 'unknown-column', /Did you mean "name"/],
  ['SELECT p.^nmae FROM people p', 'unknown-column', /in "p"/],
  ['SELECT ^people.id FROM people p', 'unknown-table', /Tables here: p/],
  ['SELECT * FROM ^peple', 'unknown-table', /Did you mean "people"/],
  ['SELECT ^id FROM people, orders', 'ambiguous-column', /people.id or orders.id/],
  ['SELECT ^name, count(*) FROM people GROUP BY city', 'not-grouped', /GROUP BY/],
  ['SELECT ^* FROM people GROUP BY city', 'not-grouped', /"id"/],
  ['SELECT city FROM people GROUP BY city ORDER BY ^age', 'not-grouped', /"age"/],
  ['SELECT id FROM people WHERE ^sum(age) > 1', 'misplaced-function', /WHERE/],
  ['SELECT sum(^max(age)) FROM people', 'misplaced-function', /another aggregate/],
  ['SELECT id FROM people WHERE ^rank() OVER (ORDER BY id) = 1', 'misplaced-function', /WHERE/],
  ['SELECT ^rank() OVER () FROM people', 'invalid-window', /ORDER BY/],
  [
    'SELECT ^sum(id) OVER (ORDER BY id ROWS BETWEEN 1 FOLLOWING AND 1 PRECEDING) FROM people',
    'invalid-window',
    /ends before/,
  ],
  ['SELECT id FROM people WHERE ^age', 'type-mismatch', /boolean/],
  ['SELECT id FROM people ORDER BY ^3', 'invalid-position', /1 to 1/],
  ['SELECT DISTINCT id FROM people ORDER BY ^age', 'not-selected', /DISTINCT/],
  ['SELECT id FROM people LIMIT ^id', 'unknown-column', /id/],
  ['SELECT id FROM people LIMIT ^1.5', 'invalid-limit', /whole number/],
  ['SELECT 1 UNION ^SELECT 1, 2', 'column-count', /2 columns/],
  ['SELECT (^SELECT 1, 2)', 'column-count', /one column/],
  ['SELECT ^300Y', 'invalid-literal', /tinyint/],
  ['SELECT ^:day', 'missing-parameter', /Given: none/],
  ['^SELCT 1', 'unsupported', /Did you mean "SELECT"/],
  ['SELECT id FORM ^people', 'syntax', /Did you mean "FROM"/],
  ["SELECT '😀',\n  ^'open", 'syntax', /never closed/],
  ["SELECT '😀\\'', ^nope", 'unknown-column', /nope/],
  ['SELECT 1 ^/* open', 'syntax', /never closed/],
  ['SELECT id FROM^', 'syntax', /ends too early/],
  ['SELECT 1 AS ^"one"', 'syntax', /backticks/],
  ['SELECT joined + ^INTERVAL 1 MONTH 1 DAY FROM people', 'syntax', /do not mix/],
  ['^', 'syntax', /empty/],
  ['SELECT 1^; SELECT 2', 'unsupported', /More than one statement/],
  [`SELECT 1 FROM people WHERE city = ^'\${hivevar:city}'`, 'unsupported', /:name/],
  [`SELECT ^\${n}`, 'unsupported', /variable/],
  ['^INSERT OVERWRITE TABLE t SELECT 1', 'unsupported', /Keep only its SELECT/],
  ['SELECT 1 FROM ^default.people', 'unsupported', /alone: people/],
  ['SELECT 1 ^LIMIT 2, 3', 'unsupported', /OFFSET/],
  ['^DROP TABLE people', 'unsupported', /DROP/],
  ['SELECT id FROM people QUALIFY ^id = 1', 'unsupported', /QUALIFY/],
  ['SELECT id FROM people SORT BY ^id', 'unsupported', /SORT BY/],
  ['SELECT id FROM people TABLESAMPLE (^1 PERCENT)', 'unsupported', /TABLESAMPLE/],
  ['SELECT ^id > ALL (SELECT 1) FROM people', 'unsupported', /ALL/],
  ['SELECT CAST(^id AS BINARY) FROM people', 'unsupported', /BINARY/],
  ["SELECT ^x'ab'", 'unsupported', /binary/],
  ["SELECT * FROM ^read_csv('/etc/passwd')", 'unsupported', /read_csv/],
])('%s', async (marked, code, words) => {
  const before = marked.slice(0, marked.indexOf('^')).split('\n');
  const error = await failure(marked.replace('^', ''));
  expect(error).toBeInstanceOf(QueryError);
  expect(error.toJSON()).toMatchObject({ code, line: before.length, column: [...before.at(-1)].length + 1 });
  expect(`${error.message} ${error.hint}`).toMatch(words);
});

test('the excerpt has a caret under the fault', async () => {
  expect((await failure('SELECT id,\n  nmae FROM people')).excerpt).toBe('  nmae FROM people\n  ^^^^');
});

test('a parameter stays a value', async () => {
  const text = literal("x' OR '1' = '1", 'string');
  const { plan } = await compile('SELECT id FROM people WHERE name = :name', catalog, { name: text });
  expect(plan.input.predicate.args[1]).toEqual(text);
});
