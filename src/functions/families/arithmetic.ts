import { isDecimal, isFloating, isInteger, isInterval, isNumeric, type SqlType } from '../../core/types.ts';
import { type Expr, literal } from '../../plan/expr.ts';
import { castTo } from '../casts/cast.ts';
import { narrowLiterals, unify } from '../coercion.ts';
import {
  canOverflow,
  type DecimalOperator,
  decimalArithmetic,
  decimalFor,
  decimalResult,
  typed,
  wholeQuotient,
} from '../decimal.ts';
import { inNarrowDecimals } from '../decimal-shortcuts.ts';
import { type Arguments, firstType, infix, type Operand, type Rendering, type Scalar } from '../definition.ts';
import { as, raise, type Sql, share, tryAs } from '../duckdb.ts';
import { typeMismatch } from '../faults.ts';
import { knownNumber } from '../literals.ts';
import { wrapped } from './bits.ts';
import { timeArithmetic } from './interval.ts';

/** Decimals keep their own digits, which decide those of the result; other numbers widen to one type. */
function numbers(given: readonly Expr[]): readonly Expr[] {
  const args = narrowLiterals(given);
  const isExact = args.every(({ type }) => isDecimal(type) || isInteger(type));
  if (isExact && args.some(({ type }) => isDecimal(type))) return args.map((arg) => castTo(arg, decimalFor(arg.type)));
  const widened = unify(args).map((arg) => (arg.type === 'void' ? castTo(arg, 'double') : arg));
  if (widened.every(({ type }) => isNumeric(type))) return widened;
  throw typeMismatch(`Arithmetic needs numbers, not ${given.map(({ type }) => type).join(' and ')}.`, 'Add a CAST.');
}

const resultOf =
  (operator: DecimalOperator) =>
  ([a, b]: Arguments<Expr>) =>
    isDecimal(a.type) ? decimalResult(operator, a.type, b.type) : a.type;

const overflows = (operator: DecimalOperator, [a, b]: Arguments<Expr>) =>
  isDecimal(a.type) ? canOverflow(operator, a.type, b.type) : isInteger(a.type);

const mayBeZero = (divisor: Expr | Operand) => !(Math.abs(knownNumber(divisor)) > 0);

function nonZero([a, b]: Arguments<Operand>, operator: string, sql: string, orNull = false): string {
  if (!mayBeZero(b)) return sql;
  return `CASE WHEN ${b} = 0 THEN ${orNull ? 'NULL' : raise(`Division by zero in {} ${operator} 0.`, a)} ELSE ${sql} END`;
}

const TWO_NUMBERS = { a: 'any', b: 'any' } as const;

const operator = (name: '+' | '-' | '*', summary: string, examples: Scalar['examples']): Scalar => ({
  name,
  usage: `a ${name} b`,
  summary,
  examples,
  takes: TWO_NUMBERS,
  overload: (args, rewriter) => timeArithmetic(name, args, rewriter),
  coerce: numbers,
  returns: resultOf(name),
  fails: (args) => overflows(name, args),
  duckdb: ([a, b], type) => (isDecimal(type) ? decimalArithmetic(name, a, b) : `(${a} ${name} ${b})`),
  shortcut: inNarrowDecimals,
  spark: infix(name),
});

const attempt = (name: string, sign: '+' | '-' | '*', examples: Scalar['examples']): Scalar => ({
  name,
  summary: `\`a ${sign} b\` for numbers, or NULL on overflow.`,
  examples,
  takes: TWO_NUMBERS,
  coerce: numbers,
  returns: resultOf(sign),
  duckdb([a, b], type) {
    if (isDecimal(type)) return decimalArithmetic(sign, a, b, true);
    return isInteger(type) ? tryAs(`CAST(${a} AS HUGEINT) ${sign} ${b}`, type) : `(${a} ${sign} ${b})`;
  },
});

const division = (orNull: boolean) =>
  ({
    takes: TWO_NUMBERS,
    coerce: (args) => numbers(args).map((arg) => (isDecimal(arg.type) ? arg : castTo(arg, 'double'))),
    returns: resultOf('/'),
    duckdb(args, type) {
      const [a, b] = args;
      return nonZero(args, '/', isDecimal(type) ? decimalArithmetic('/', a, b, orNull) : `(${a} / ${b})`, orNull);
    },
  }) satisfies Partial<Scalar>;

function remainder(a: Sql, aType: SqlType, b: Operand): string {
  if (isDecimal(aType)) return decimalArithmetic('%', typed(a, aType), b);
  // DuckDB overflows on the smallest integer % -1.
  if (isFloating(aType) || knownNumber(b) > 0) return `(${a} % ${b})`;
  return `(${a} % CASE WHEN ${b} = -1 THEN ${as('1', aType)} ELSE ${b} END)`;
}

const modulo = (orNull: boolean) =>
  ({
    takes: TWO_NUMBERS,
    coerce: numbers,
    returns: resultOf('%'),
    duckdb: (args) => nonZero(args, '%', remainder(args[0], args[0].type, args[1]), orNull),
  }) satisfies Partial<Scalar>;

const positiveRemainder: Rendering = (args, type) => {
  const [a, b] = args;
  const shifted = (r: string) => {
    if (isFloating(type)) return `(${r} + ${b}) % ${b}`;
    if (knownNumber(b) > 0) return as(`${r} + ${b}`, type);
    // With a negative divisor, Spark's (r + b) % b is r again, unless the sum wraps round.
    const again = type === 'int' || type === 'bigint' ? `${wrapped(`CAST(${r} AS HUGEINT) + ${b}`, type)} % ${b}` : r;
    return `CASE WHEN ${b} < 0 THEN ${again} ELSE ${as(`${r} + ${b}`, type)} END`;
  };
  const value = share(remainder(a, a.type, b), (r) => `CASE WHEN ${r} < 0 THEN ${shifted(r)} ELSE ${r} END`);
  return nonZero(args, '%', value);
};

const integerDivision: Rendering = (args) => {
  const [a, b] = args;
  const overflow = raise('Overflow: {} DIV {} is out of range for bigint.', a, b);
  return nonZero(args, 'DIV', isDecimal(a.type) ? `coalesce(${wholeQuotient(a, b)}, ${overflow})` : `(${a} // ${b})`);
};

function negated(expr: Expr): Expr | undefined {
  if (expr.kind !== 'literal' || !isInterval(expr.type) || expr.value === null) return undefined;
  return literal(-BigInt(expr.value), expr.type);
}

const signed = ([value]: Arguments<Expr>) => {
  if (isNumeric(value.type) || isInterval(value.type)) return [value];
  if (value.type === 'string' || value.type === 'void') return [castTo(value, 'double')];
  throw typeMismatch(`A value of type ${value.type} has no sign.`);
};

export const arithmetic: Scalar[] = [
  operator('+', 'Adds numbers, days to a date, or an interval. Overflow is an error.', {
    '0.1 + 0.2': '0.3',
    "DATE '2020-01-31' + INTERVAL 1 MONTH": '2020-02-29',
    '2147483647 + 1': /overflow/i,
  }),
  operator('-', 'Subtracts. Two dates or timestamps give an interval, which can be compared or cast to an integer.', {
    "DATE '2020-03-01' - 1": '2020-02-29',
    "DATE '2020-03-01' - DATE '2020-02-01' > INTERVAL 28 DAYS": true,
  }),
  operator('*', 'Multiplies numbers, or an interval by a number.', {
    '1.50 * 3': '4.50',
    'CAST(1e19 AS DECIMAL(38,10)) * CAST(1.0000005 AS DECIMAL(38,10))': '10000005000000000000.000000',
  }),
  {
    name: '/',
    usage: 'a / b',
    summary: 'Divides, giving a double, or a decimal if either is one. Division by zero is an error.',
    examples: { '7 / 2': 3.5, '2.0 / 3': '0.666667', '1 / 0': /by zero/ },
    ...division(false),
    overload: (args, rewriter) => timeArithmetic('/', args, rewriter),
    fails: (args) => mayBeZero(args[1]) || overflows('/', args),
    spark: infix('/'),
  },
  {
    name: '%',
    aliases: ['mod'],
    usage: 'a % b',
    summary: 'The remainder, with the sign of `a`.',
    examples: { '-7 % 3': -1, '5.5 % 2': '1.5', '1 % 0': /by zero/ },
    ...modulo(false),
    fails: ([, b]) => mayBeZero(b),
    spark: infix('%'),
  },
  {
    name: 'pmod',
    summary: 'The remainder that is not negative, for a positive `b`.',
    examples: { 'pmod(-7, 3)': 2 },
    ...modulo(false),
    fails: ([, b]) => mayBeZero(b),
    duckdb: positiveRemainder,
  },
  {
    name: 'div',
    usage: 'a DIV b',
    summary: 'Divides integers or decimals, and drops the fraction.',
    examples: { '-7 DIV 2': -3, '7.5 DIV 0.2': 37 },
    takes: TWO_NUMBERS,
    coerce: (args) =>
      numbers(args.map((arg) => (arg.type === 'void' ? castTo(arg, 'bigint') : arg))).map((arg) => {
        if (isFloating(arg.type)) throw typeMismatch(`DIV needs integers or decimals, not ${arg.type}.`);
        return isInteger(arg.type) ? castTo(arg, 'bigint') : arg;
      }),
    returns: 'bigint',
    fails: ([a, b]) => isDecimal(a.type) || !(knownNumber(b) > 0),
    duckdb: integerDivision,
    spark: infix('DIV'),
  },
  {
    name: 'negative',
    summary: 'The same as `-value`.',
    examples: { 'negative(1.5)': '-1.5' },
    takes: { value: 'any' },
    overload: ([value]) => negated(value),
    coerce: signed,
    returns: firstType,
    fails: ([value]) => isInteger(value.type),
    duckdb: ([value]) => `(- ${value})`,
    spark: ([value]) => `(- ${value})`,
  },
  {
    name: 'positive',
    summary: 'The same as `+value`.',
    examples: { "positive('2')": 2 },
    takes: { value: 'any' },
    coerce: signed,
    returns: firstType,
    duckdb: ([value]) => `${value}`,
  },
  {
    name: 'abs',
    summary: 'The value without its sign.',
    examples: { 'abs(-1.50)': '1.50' },
    takes: { value: 'any' },
    coerce: signed,
    returns: firstType,
    fails: ([value]) => isInteger(value.type),
    duckdb: ([value]) => `abs(${value})`,
  },
  attempt('try_add', '+', { 'try_add(2147483647, 1)': null }),
  attempt('try_subtract', '-', { 'try_subtract(1, 3)': -2 }),
  attempt('try_multiply', '*', { 'try_multiply(4294967296, 4294967296)': null }),
  {
    name: 'try_divide',
    summary: '`a / b` for numbers, or NULL on overflow or division by zero.',
    examples: { 'try_divide(1, 0)': null },
    ...division(true),
  },
  {
    name: 'try_mod',
    summary: '`a % b`, or NULL if `b` is zero.',
    examples: { 'try_mod(1, 0)': null },
    ...modulo(true),
  },
];
