import { arrayOf, decimal, isDecimal, isFloating, isInteger, MAX_PRECISION, type SqlType } from '../../core/types.ts';
import { type Expr, literal } from '../../plan/expr.ts';
import { castTo } from '../casts/cast.ts';
import { bounded, digits, powerOfTen, quotient, scaled, typed, unscaled } from '../decimal.ts';
import {
  type Aggregate,
  type Arguments,
  type Fold,
  firstType,
  type Operand,
  type Scalar,
  type Splitter,
} from '../definition.ts';
import { as, bind, raise, share, shareAll, tryAs, unlessNull, withoutNulls } from '../duckdb.ts';
import { constant } from '../literals.ts';
import { distinctElements } from './array.ts';

export const nativeFold =
  (name: string): Aggregate['duckdb'] =>
  (args, fold) =>
    fold(name, ...args);

/** For an aggregate whose value over its own partial results is the same. */
const mergedBy =
  (name: string): Aggregate['split'] =>
  (args, { partial, merge }) =>
    merge(name, partial(name, ...args));

const ZERO = literal(0, 'bigint');
const total = (count: Expr, { merge, call }: Splitter) => call('coalesce', merge('sum', count), ZERO);

function sumType([{ type }]: Arguments<Expr>): SqlType {
  if (isDecimal(type)) return bounded(digits(type).precision + 10, digits(type).scale);
  return isInteger(type) ? 'bigint' : 'double';
}

/** DuckDB sums exact numbers in 128 bits, which hold more than the result's type. */
function checkedSum(sum: string, type: SqlType, orNull: boolean): string {
  if (isFloating(type)) return sum;
  return share(sum, (value) => {
    const fitted =
      digits(type).precision < MAX_PRECISION
        ? tryAs(value, type)
        : `CASE WHEN abs(${as(value, 'double')}) < 0.9e${digits(type).whole} THEN ${value} WHEN abs(${unscaled(typed(value, type))}) < ${powerOfTen(MAX_PRECISION)} THEN ${value} END`;
    return orNull
      ? fitted
      : `coalesce(${fitted}, ${raise(`Overflow: the sum {} is out of range for ${type}.`, value)})`;
  });
}

/** DuckDB fails at a sum of over 38 digits, so the high and the low ones are added up apart. Gives NULL for such a sum. */
function wideSum(value: Operand, fold: Fold, type: SqlType): string {
  const base = powerOfTen(MAX_PRECISION / 2);
  const halves = ['//', '%'].map((operator) => fold('sum', `${unscaled(value)} ${operator} ${base}`));
  return bind(`[${halves.join(', ')}]`, (sums) => scaled(`TRY(${sums}[1] * ${base} + ${sums}[2])`, type));
}

const COUNT_TYPE = decimal(19, 0);

function decimalMean(sum: string, count: string, type: SqlType, scale: number): string {
  return shareAll([sum, count], ([s, n]) => {
    const mean = quotient(typed(`${s}`, decimal(MAX_PRECISION, scale)), typed(`${n}`, COUNT_TYPE), type);
    return `CASE WHEN ${n} > 0 THEN coalesce(${mean}, ${raise(`Overflow: the average is out of range for ${type}; the sum is {}.`, `${s}`)}) END`;
  });
}

const skipsNulls = (flag: Operand | undefined) => flag !== undefined && constant(flag, 'A flag') === 'true';

const pick = (name: string, which: 'first' | 'last', summary: string): Aggregate => ({
  name,
  summary: `${summary} With \`skipNulls\`, one that is not NULL.`,
  examples: { [`${name}(nullif(x, 10), true)`]: 20 },
  takes: { value: 'any', 'skipNulls?': 'boolean' },
  returns: firstType,
  orderDependent: true,
  split: (args, { partial, merge, call }) => {
    // A mapper that saw no rows must not win with its NULL.
    const [value, rows] = [
      partial(name, ...args),
      partial('count', ...(args.length > 1 && constant(args[1], 'A flag') === 'true' ? [args[0]] : [])),
    ];
    return merge('max_by', value, call('nullif', rows, ZERO));
  },
  duckdb(args, fold) {
    const [value] = args;
    if (!skipsNulls(args.at(1))) return fold(which, value);
    return which === 'first' ? fold('any_value', value) : `${withoutNulls(fold('list', value))}[-1]`;
  },
});

const extremeBy = (end: 'min' | 'max', gives: string): Aggregate => ({
  name: `${end}_by`,
  summary: `The value in the row with the ${end === 'min' ? 'smallest' : 'largest'} key.`,
  examples: { [`${end}_by(name, id)`]: gives },
  takes: { value: 'any', key: 'any' },
  returns: firstType,
  orderDependent: true,
  split: ([value, key], { partial, merge }) => merge(`${end}_by`, partial(`${end}_by`, value, key), partial(end, key)),
  duckdb: nativeFold(`arg_${end}_null`),
});

const simple = (
  name: string,
  takes: Aggregate['takes'],
  summary: string,
  examples: Aggregate['examples'],
): Aggregate => ({
  name,
  summary,
  examples,
  takes,
  returns: firstType,
  split: mergedBy(name),
  duckdb: nativeFold(name),
});

const collection = {
  takes: { value: 'any' },
  returns: ([value]) => arrayOf(value.type),
  orderDependent: true,
  empty: (type) => castTo({ kind: 'call', name: 'array', args: [], type: arrayOf('void') }, type),
} satisfies Partial<Aggregate>;

const present = (list: string, type: SqlType) => `coalesce(${withoutNulls(list)}, ${as('[]', type)})`;

export const aggregate: Aggregate[] = [
  {
    name: 'count',
    usage: 'count(*), count(value, ...)',
    summary: 'The number of rows, or of rows in which no value is NULL.',
    examples: {
      'count(*)': 4,
      'count(DISTINCT x)': 2,
      'count(x, name) FILTER (WHERE id > 1)': 1,
    },
    takes: { '...values': 'any' },
    returns: 'bigint',
    empty: () => ZERO,
    split: (args, splitter) => total(splitter.partial('count', ...args), splitter),
    duckdb: (args, fold) =>
      fold('count', args.length > 1 ? unlessNull(args, `row(${args.join(', ')})`) : (args.at(0) ?? '*')),
    spark: (args, fold) => fold('count', ...(args.length > 0 ? args : ['1'])),
  },
  {
    name: 'count_if',
    summary: 'The number of rows in which the test is true.',
    examples: { 'count_if(x > 10)': 2 },
    takes: { test: 'boolean' },
    returns: 'bigint',
    empty: () => ZERO,
    split: (args, splitter) => total(splitter.partial('count_if', ...args), splitter),
    duckdb: ([test], fold) => fold('count', `CASE WHEN ${test} THEN 1 END`),
  },
  {
    name: 'sum',
    summary: 'The total, as a bigint, a double, or a decimal with ten more digits. Overflow is an error.',
    examples: {
      'sum(x * 0.5)': '25.0',
      'sum(9223372036854775807 - id)': /overflow/i,
    },
    takes: { value: 'numeric' },
    returns: sumType,
    split: (args, { partial, merge, type }) => castTo(merge('sum', partial('sum', ...args)), type),
    duckdb: ([value], fold, type) => checkedSum(fold('sum', value), type, false),
  },
  {
    name: 'try_sum',
    summary: 'The total, or NULL on overflow.',
    examples: { 'try_sum(9223372036854775807 - id)': null },
    takes: { value: 'numeric' },
    returns: sumType,
    duckdb: ([value], fold, type) =>
      isDecimal(type) && digits(type).precision === MAX_PRECISION
        ? wideSum(value, fold, type)
        : checkedSum(fold('sum', value), type, true),
  },
  {
    name: 'avg',
    aliases: ['mean'],
    summary: 'The mean, as a double, or as a decimal with four more decimals.',
    examples: { 'avg(id)': 2.5, 'avg(x * 0.1)': '1.66667' },
    takes: { value: 'numeric' },
    returns: ([{ type }]) => (isDecimal(type) ? bounded(digits(type).precision + 4, digits(type).scale + 4) : 'double'),
    split([value], { partial, merge, call, type }) {
      // A sum of bigints may overflow where their mean does not.
      const sum = merge('sum', partial('sum', value.type === 'bigint' ? castTo(value, 'double') : value));
      const count = merge('sum', partial('count', value));
      return isDecimal(type)
        ? { kind: 'call', name: 'decimal_mean', args: [sum, count], type }
        : call('try_divide', sum, count);
    },
    duckdb: ([value], fold, type) =>
      isDecimal(type)
        ? decimalMean(fold('sum', value), fold('count', value), type, digits(value.type).scale)
        : fold('avg', value),
  },
  simple('min', { value: 'any' }, 'The smallest value.', { 'min(name)': 'B' }),
  simple('max', { value: 'any' }, 'The largest value.', { 'max(x)': 20 }),
  extremeBy('min', 'a'),
  extremeBy('max', 'c'),
  {
    ...simple('bool_and', { test: 'boolean' }, 'Whether every value is true.', {
      'bool_and(x > 0)': true,
    }),
    aliases: ['every'],
  },
  {
    ...simple('bool_or', { test: 'boolean' }, 'Whether any value is true.', {
      'bool_or(x > 20)': false,
    }),
    aliases: ['any', 'some'],
  },
  simple('bit_and', { value: 'integral' }, 'The bits set in every value.', {
    'bit_and(x)': 0,
  }),
  simple('bit_or', { value: 'integral' }, 'The bits set in any value.', { 'bit_or(x)': 30 }),
  simple('bit_xor', { value: 'integral' }, 'The bits set in an odd number of values.', {
    'bit_xor(x)': 10,
  }),
  { ...pick('first', 'first', "The first row's value."), aliases: ['first_value'] },
  { ...pick('last', 'last', "The last row's value."), aliases: ['last_value'] },
  pick('any_value', 'first', "Some row's value."),
  {
    name: 'collect_list',
    aliases: ['array_agg'],
    summary: 'The values that are not NULL, in no fixed order.',
    examples: { 'sort_array(collect_list(x))': [10, 20, 20] },
    ...collection,
    duckdb: ([value], fold, type) => present(fold('list', value), type),
  },
  {
    name: 'collect_set',
    summary: 'The distinct values that are not NULL, in no fixed order.',
    examples: { 'sort_array(collect_set(x))': [10, 20] },
    ...collection,
    duckdb: ([value], fold, type) => distinctElements(present(fold('list', value), type), value.type),
  },
];

/** Finishes the average of decimals from the mappers' sums and counts. */
export const decimalMeanFunction: Scalar = {
  name: 'decimal_mean',
  takes: { sum: 'numeric', count: 'bigint' },
  returns: firstType,
  fails: true,
  duckdb: ([sum, count], type) => decimalMean(`${sum}`, `${count}`, type, digits(sum.type).scale),
  spark: ([sum, count], type) => `CAST(try_divide(${sum}, ${count}) AS ${type})`,
};
