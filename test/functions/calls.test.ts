import { afterAll, describe, expect, test } from 'vitest';
import { callFunction, canFail, castTo, exprSql, isNullPropagating } from '../../src/functions/index.ts';
import { Riffle } from '../../src/index.ts';
import { columnMaker, literal } from '../../src/plan/expr.ts';
import { outcomeOn } from '../differential/run.ts';
import { EDGES } from './edges.ts';
import { writeSample } from './examples.ts';

const sample = writeSample();
const riffle = new Riffle({ data: sample.data, cache: false });
afterAll(() => riffle.close().then(sample.remove));

const evaluate = (sql) => outcomeOn(riffle, 'duckdb', `SELECT ${sql} FROM t WHERE id = 1`);

test.each(EDGES)('%s', async (sql, gives, type) => {
  expect(await evaluate(sql)).toEqual({ types: [type], rows: [[gives]] });
});

test.each([
  ['rand()', /function rand is not supported/],
  ["name RLIKE '(?<=a)b'", /Lookahead or lookbehind/],
  ["name RLIKE '(a)\\\\1'", /back reference/],
  ["name RLIKE '[a-z&&[^b]]'", /intersection/],
  ["name RLIKE 'a$b'", /Text after "\$"/],
  ["name RLIKE '(a'", /is invalid/],
  ['name RLIKE name', /regular expression that is not a literal/],
  ["regexp_replace(name, 'a*', 'x')", /both some text and none/],
  ["split(name, '|')", /can match no text/],
  ["regexp_extract(name, 'a')", /no group 1/],
  ["name LIKE 'a\\\\b'", /escape character/],
  ["date_format(current_date(), 'YYYY')", /"YYYY"/],
  ["to_date(name, 'EEE')", /"EEE"/],
  ['round(1.5, id)', /not a literal/],
  ["'1' + '2'", /needs numbers/],
  ['substr(name)', /2 to 3 arguments/],
  ['CAST(current_date() AS INT)', /date cannot be cast to int/],
])('%s is refused before it runs', async (sql, message) => {
  await expect(riffle.check(`SELECT ${sql} FROM t`)).rejects.toThrow(message);
});

test.each([
  ['CAST(name AS INT)', /'a' cannot be cast to int/],
  ['x / (id - 1)', /Division by zero in 10/],
  [`${'9'.repeat(38)} * x`, /Overflow: 9{38} \* 10/],
  ["to_date(name, 'yyyy')", /'a' could not be parsed/],
  ["split(name, ',')[x]", /index 10 is out of bounds/],
])('%s fails with the value at fault', async (sql, message) => {
  expect((await evaluate(sql)).error).toMatch(message);
});

describe('calls nested 30 deep', () => {
  test.each([
    ['upper(@)', 'name', 'A'],
    ['nullif(@, 3)', 'x', 10],
    ['round(@ / 1, 2)', 'x * 0.5', '5.00'],
    ['(@ + x * 0.5 * 0.5)', 'CAST(x AS DECIMAL(38,6))', '85.000000'],
    ['locate(name, name, @)', 'id', 1],
    ['CAST(CAST(@ AS STRING) AS INT)', 'x', 10],
  ])('%s', async (form, innermost, gives) => {
    const sql = Array.from({ length: 30 }).reduce((inner) => form.replace('@', inner), innermost);
    expect((await evaluate(sql)).rows).toEqual([[gives]]);
  });
});

test('a chain of 500 tests that can fail runs, and stops at the first that holds', async () => {
  const tests = Array.from({ length: 500 }, (_, i) => `x DIV (id - ${500 - i}) = -5`);
  expect((await evaluate(tests.join(' OR '))).rows).toEqual([[true]]);
});

describe('what the optimizer is told', () => {
  const newColumn = columnMaker();
  const [count, price, text] = [
    newColumn('count', 'int'),
    newColumn('price', 'decimal(12,2)'),
    newColumn('text', 'string'),
  ];

  test('only calls that some row could fail can fail', () => {
    const safe = [
      callFunction('*', [price, price]),
      callFunction('/', [count, literal(2, 'int')]),
      castTo(count, 'bigint'),
      castTo(text, 'int', { orNull: true }),
    ];
    const unsafe = [
      callFunction('+', [count, count]),
      callFunction('/', [price, price]),
      castTo(price, 'int'),
      callFunction('>', [text, count]),
    ];
    expect(safe.filter(canFail)).toEqual([]);
    expect(unsafe.filter(canFail)).toEqual(unsafe);
  });

  test('functions that look at NULL do not propagate it', () => {
    expect(['=', 'upper', 'and', '<=>', 'in', 'coalesce', 'concat_ws', 'hash'].filter(isNullPropagating)).toEqual([
      '=',
      'upper',
    ]);
  });

  test('comparisons with literals stay plain, so that DuckDB can push them into a scan', () => {
    expect(exprSql(callFunction('<', [price, literal(24, 'int')]), 'duckdb')).toBe(
      "(price_1 < '24.00'::DECIMAL(12,2))",
    );
  });
});
