import { duckdbString, sparkString } from '../core/quote.ts';
import { isDecimal, isInteger, type SqlType } from '../core/types.ts';
import type { Expr, Literal } from '../plan/expr.ts';
import type { Operand } from './definition.ts';
import { as, duckdbType } from './duckdb.ts';
import { unsupported } from './faults.ts';

export const MICROS_PER_DAY = 86_400_000_000;

export function duckdbLiteral({ value, type }: Literal): string {
  if (value === null) return as('NULL', type);
  if (type === 'string') return duckdbString(value);
  if (type === 'boolean') return value.toUpperCase();
  if (type === 'int' && !value.startsWith('-')) return value;
  return `${duckdbString(value.replace(/^\+/, ''))}::${duckdbType(type)}`;
}

const SPARK_SUFFIXES: Partial<Record<SqlType, string>> = { tinyint: 'Y', smallint: 'S', int: '', bigint: 'L' };

export function sparkLiteral({ value, type }: Literal): string {
  if (value === null) return type === 'void' ? 'NULL' : `CAST(NULL AS ${type.toUpperCase()})`;
  if (isInteger(type))
    return value.startsWith('-') ? `(${value}${SPARK_SUFFIXES[type]})` : value + SPARK_SUFFIXES[type];
  if (isDecimal(type)) return `CAST(${value}BD AS ${type.toUpperCase()})`;
  switch (type) {
    case 'string':
      return sparkString(value);
    case 'boolean':
      return value.toUpperCase();
    case 'date':
    case 'timestamp':
      return `${type.toUpperCase()} ${sparkString(value)}`;
    case 'interval month':
      return `INTERVAL '${value}' MONTH`;
    case 'interval day':
      return `INTERVAL '${BigInt(value) / BigInt(MICROS_PER_DAY)}' DAY`;
    case 'interval second':
      return `INTERVAL '${pointed(BigInt(value), 6)}' SECOND`;
    default:
      return type === 'double' && /^\d+(\.\d+)?$/.test(value)
        ? `${value}D`
        : `CAST(${sparkString(value)} AS ${type.toUpperCase()})`;
  }
}

/** Writes `unscaled / 10^scale` with exactly `scale` decimals. */
export function pointed(unscaled: bigint, scale: number): string {
  const digits = String(unscaled < 0n ? -unscaled : unscaled).padStart(scale + 1, '0');
  return `${unscaled < 0n ? '-' : ''}${scale > 0 ? `${digits.slice(0, -scale)}.${digits.slice(-scale)}` : digits}`;
}

/** The text of a value that is known before any row is read. */
export function knownValue(expr: Expr): string | undefined {
  if (expr.kind !== 'call') return expr.kind === 'literal' ? (expr.value ?? undefined) : undefined;
  if (expr.name !== 'concat' || expr.type !== 'string') return undefined;
  const parts = expr.args.map(knownValue);
  return parts.includes(undefined) ? undefined : parts.join('');
}

/** The text of an argument that is translated when the query is compiled, and so cannot vary from row to row. */
export function constant(arg: Expr | Operand, role: string): string {
  const value = knownValue('expr' in arg ? arg.expr : arg);
  if (value === undefined) throw unsupported(`${role} that is not a literal`);
  return value;
}

/** NaN, which fails every comparison, unless the argument is a literal. */
export const knownNumber = (arg: Expr | Operand) => Number(knownValue('expr' in arg ? arg.expr : arg));

export const isNullLiteral = (expr: Expr) => expr.kind === 'literal' && expr.value === null;
