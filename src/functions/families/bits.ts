import { type IntegerType, isInteger } from '../../core/types.ts';
import type { Expr } from '../../plan/expr.ts';
import { castTo } from '../casts/cast.ts';
import { unify } from '../coercion.ts';
import { bitsOf } from '../decimal.ts';
import { type Arguments, firstType, infix, native, type Scalar } from '../definition.ts';
import { as, raise, type Sql } from '../duckdb.ts';
import { typeMismatch } from '../faults.ts';

function integers(args: Arguments<Expr>): Expr[] {
  const widened = unify(args).map((arg) => (arg.type === 'void' ? castTo(arg, 'int') : arg));
  if (widened.every(({ type }) => isInteger(type))) return widened;
  throw typeMismatch(`Bit operators need integers, not ${args.map(({ type }) => type).join(' and ')}.`);
}

const operator = (name: string, summary: string, gives: number, duckdb = infix(name)): Scalar => ({
  name,
  usage: `a ${name} b`,
  summary,
  examples: { [`6 ${name} 3`]: gives },
  takes: { a: 'any', b: 'any' },
  coerce: integers,
  returns: firstType,
  duckdb,
  spark: infix(name),
});

/** The bits of a two's complement integer as a number that is not negative. */
export const unsigned = (value: Sql, bits: number) => `(CAST(${value} AS HUGEINT) & ${2n ** BigInt(bits) - 1n})`;

/** The low bits of a HUGEINT as a two's complement integer. */
export const wrapped = (value: Sql, type: IntegerType) => {
  const half = 2n ** BigInt(bitsOf(type) - 1);
  return as(`((${value} + ${half}) & ${2n * half - 1n}) - ${half}`, type);
};

const shift = (
  name: string,
  summary: string,
  examples: Scalar['examples'],
  sql: (value: Sql, by: string, type: IntegerType) => string,
): Scalar => ({
  name,
  summary,
  examples,
  takes: { value: 'numeric', bits: 'int' },
  coerce: ([value, bits]) => [value.type === 'bigint' ? value : castTo(value, 'int'), bits],
  returns: firstType,
  duckdb: ([value, bits], type) => sql(value, `(${bits} & ${bitsOf(type as IntegerType) - 1})`, type as IntegerType),
});

export const bits: Scalar[] = [
  operator('&', 'The bits set in both.', 2),
  operator('|', 'The bits set in either.', 7),
  operator('^', 'The bits set in just one.', 5, native('xor')),
  {
    name: '~',
    usage: '~a',
    summary: 'Every bit flipped.',
    examples: { '~0': -1 },
    takes: { a: 'integral' },
    returns: firstType,
    duckdb: ([a]) => `(~ ${a})`,
    spark: ([a]) => `(~ ${a})`,
  },
  shift(
    'shiftleft',
    'Shifts left; bits past the end are lost.',
    { 'shiftleft(1, 31)': -2147483648 },
    (value, by, type) => wrapped(`CAST(${value} AS HUGEINT) * (1::HUGEINT << ${by})`, type),
  ),
  shift(
    'shiftright',
    'Shifts right, keeping the sign.',
    { 'shiftright(-8, 1)': -4 },
    (value, by) => `(${value} >> ${by})`,
  ),
  shift(
    'shiftrightunsigned',
    'Shifts right, filling with zeros.',
    { 'shiftrightunsigned(-1, 28)': 15 },
    (value, by, type) => wrapped(`(${unsigned(value, bitsOf(type))} >> ${by})`, type),
  ),
  {
    name: 'bit_count',
    summary: 'The number of bits set.',
    examples: { 'bit_count(7)': 3 },
    takes: { value: 'integral' },
    returns: 'int',
    duckdb: ([value]) => as(`bit_count(${as(value, 'bigint')})`, 'int'),
  },
  {
    name: 'bit_get',
    aliases: ['getbit'],
    summary: 'The bit at a position, counting from 0 at the right.',
    examples: { 'bit_get(4, 2)': 1 },
    takes: { value: 'integral', position: 'int' },
    returns: 'tinyint',
    fails: true,
    duckdb: ([value, position]) =>
      `CASE WHEN ${position} BETWEEN 0 AND ${bitsOf(value.type as IntegerType) - 1} THEN ${as(`(${value} >> ${position}) & 1`, 'tinyint')} ELSE ${raise('The bit position {} is out of range for {}.', position, value)} END`,
  },
];
