import type { SqlType } from '../../core/types.ts';
import { castTo } from '../casts/cast.ts';
import { castCanFail, convert } from '../casts/convert.ts';
import { firstType, type Scalar, type Shorthand } from '../definition.ts';

/** Only `castTo` makes these calls, and it gives them their type. */
const cast = (name: 'cast' | 'try_cast', summary: string, examples: Scalar['examples']): Scalar => ({
  name,
  usage: `${name.toUpperCase()}(value AS type)`,
  summary,
  examples,
  takes: { value: 'any' },
  returns: firstType,
  fails: ([value], type) => name === 'cast' && castCanFail(value.type, type),
  duckdb: ([value], type) => convert(value, value.type, type, name === 'try_cast'),
  spark: ([value], type) => `${name.toUpperCase()}(${value} AS ${type.toUpperCase()})`,
});

const castFunction = (type: SqlType, examples: Scalar['examples']): Shorthand => ({
  name: type.replace(/\(.*/, ''),
  summary: `The same as \`CAST(value AS ${type.toUpperCase()})\`.`,
  examples,
  takes: { value: 'any' },
  means: ([value]) => castTo(value, type, { written: true }),
});

export const conversion: (Scalar | Shorthand)[] = [
  cast('cast', 'Converts a value, or fails. Numbers are truncated to integers and rounded half up to decimals.', {
    'CAST(-2.7 AS INT)': -2,
    'CAST(1.005D AS DECIMAL(4,2))': '1.01',
    'CAST(1e7 AS STRING)': '1.0E7',
    "CAST(' yes ' AS BOOLEAN)": true,
    "CAST('2020-1-5T01:02:03+01:00' AS TIMESTAMP)": '2020-01-05 00:02:03',
    "CAST('2021-02-30' AS DATE)": /2021-02-30/,
    'CAST(300 AS TINYINT)': /overflow/i,
  }),
  cast('try_cast', 'Converts a value, or gives NULL.', {
    "TRY_CAST('1.5' AS INT)": null,
    "TRY_CAST(' 12 ' AS INT)": 12,
  }),
  castFunction('boolean', { 'boolean(2)': true }),
  castFunction('tinyint', { "tinyint('7')": 7 }),
  castFunction('smallint', { 'smallint(true)': 1 }),
  castFunction('int', { 'int(2.9D)': 2 }),
  castFunction('bigint', { "bigint(TIMESTAMP '1970-01-01 00:01:00.5')": 60 }),
  castFunction('float', { "float('1.5f')": 1.5 }),
  castFunction('double', { "double('-inf')": '-Infinity' }),
  castFunction('decimal(10,0)', { 'decimal(2.5)': '3' }),
  castFunction('string', { 'string(array(0.5, NULL))': '[0.5, null]' }),
  castFunction('date', { "date('2020-3')": '2020-03-01' }),
  castFunction('timestamp', { 'timestamp(1.5)': '1970-01-01 00:00:01.5' }),
];
