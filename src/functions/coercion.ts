import {
  arrayOf,
  type DecimalType,
  decimal,
  digitsOf,
  elementOf,
  INTEGER_TYPES,
  isArray,
  isDecimal,
  isFloating,
  isInteger,
  isInterval,
  isNumeric,
  MAX_PRECISION,
  type SqlType,
} from '../core/types.ts';
import type { Expr } from '../plan/expr.ts';
import { castTo } from './casts/cast.ts';
import { decimalFor } from './decimal.ts';
import type { Parameter } from './definition.ts';
import { typeMismatch } from './faults.ts';

export const isDatetime = (type: SqlType) => type === 'date' || type === 'timestamp';

/** Past 38 digits, the whole part is kept and decimals are dropped. */
function widerDecimal(a: DecimalType, b: DecimalType): DecimalType {
  const [x, y] = [digitsOf(a), digitsOf(b)];
  const whole = Math.max(x.precision - x.scale, y.precision - y.scale);
  const scale = Math.min(Math.max(x.scale, y.scale), MAX_PRECISION - whole);
  return decimal(whole + scale, scale);
}

function widerNumber(a: SqlType, b: SqlType): SqlType {
  if (isFloating(a) || isFloating(b)) return 'double';
  if (isInteger(a) && isInteger(b)) return INTEGER_TYPES.indexOf(a) > INTEGER_TYPES.indexOf(b) ? a : b;
  return widerDecimal(decimalFor(a), decimalFor(b));
}

/** Text that meets another type is read as that type, or as the widest of its kind. */
function widerThanString(other: SqlType): SqlType | undefined {
  if (isNumeric(other)) return isInteger(other) ? 'bigint' : 'double';
  return isArray(other) || isInterval(other) ? undefined : other;
}

function widerType(a: SqlType, b: SqlType): SqlType | undefined {
  if (a === b || b === 'void') return a;
  if (a === 'void') return b;
  if (a === 'string' || b === 'string') return widerThanString(a === 'string' ? b : a);
  if (isNumeric(a) && isNumeric(b)) return widerNumber(a, b);
  if (isDatetime(a) && isDatetime(b)) return 'timestamp';
  if (isInterval(a) && isInterval(b)) return [a, b].includes('interval month') ? undefined : 'interval second';
  const element = isArray(a) && isArray(b) ? widerType(elementOf(a), elementOf(b)) : undefined;
  return element && arrayOf(element);
}

/** The type that Spark gives to values of several types, as in the branches of a CASE or UNION. */
export const commonType = (types: readonly SqlType[]) =>
  types.reduce<SqlType | undefined>((wider, type) => wider && widerType(wider, type), 'void');

export function requireCommonType(types: readonly SqlType[]): SqlType {
  const type = commonType(types);
  if (type) return type;
  throw typeMismatch(`The types ${[...new Set(types)].join(' and ')} do not match.`, 'Add a CAST.');
}

export function unify(args: readonly Expr[]): Expr[] {
  const type = requireCommonType(args.map((arg) => arg.type));
  return args.map((arg) => castTo(arg, type));
}

/** Beside a decimal, an integer literal counts only the digits it has. */
export function narrowLiterals(args: readonly Expr[]): readonly Expr[] {
  if (!args.some(({ type }) => isDecimal(type))) return args;
  return args.map((arg) =>
    arg.kind === 'literal' && arg.value !== null && isInteger(arg.type) && arg.type !== 'tinyint'
      ? castTo(arg, decimal(arg.value.replace('-', '').length, 0))
      : arg,
  );
}

/** The type that an argument of type `from` is implicitly cast to, if Spark allows it there. */
export function implicitType(from: SqlType, parameter: Parameter): SqlType | undefined {
  const isUntyped = from === 'void' || from === 'string';
  switch (parameter) {
    case from:
    case 'any':
    case 'same':
      return from;
    case 'numeric':
      return isUntyped ? 'double' : isNumeric(from) ? from : undefined;
    case 'integral':
      return from === 'void' ? 'int' : isInteger(from) ? from : undefined;
    case 'array':
      return isArray(from) ? from : undefined;
    default:
      return from === 'void' || isAssignable(from, parameter) ? parameter : undefined;
  }
}

function isAssignable(from: SqlType, to: SqlType): boolean {
  if (isArray(from) || isArray(to)) {
    return isArray(from) && isArray(to) && implicitType(elementOf(from), elementOf(to)) !== undefined;
  }
  if (isInterval(from) || isInterval(to)) return from === 'interval day' && to === 'interval second';
  if (from === 'string' || to === 'string') return true;
  return (isNumeric(from) && isNumeric(to)) || (isDatetime(from) && isDatetime(to));
}
