import {
  digitsOf,
  elementOf,
  isArray,
  isDecimal,
  isInteger,
  isInterval,
  isNumeric,
  type SqlType,
} from '../../core/types.ts';
import { type Expr, isCall, type Literal, literal } from '../../plan/expr.ts';
import { bitsOf } from '../decimal.ts';
import { typeMismatch, unsupported } from '../faults.ts';

export type CastOptions = Readonly<{
  /** Give NULL for a value that does not convert, as TRY_CAST does. */
  orNull?: boolean;
  /** The query spells out this cast. Its result is then no integer literal, which would narrow beside a decimal. */
  written?: boolean;
}>;

/** Converts as Spark's CAST does in ANSI mode. */
export function castTo(expr: Expr, type: SqlType, { orNull, written }: CastOptions = {}): Expr {
  const staysCall = written && expr.kind === 'literal' && expr.value !== null && isInteger(type);
  if (expr.type === type && !staysCall) return expr;
  requireCastable(expr, type);
  const source = isCall(expr, 'cast') && isInteger(expr.type) ? (folded(expr.args[0], expr.type) ?? expr) : expr;
  return (
    (!staysCall && folded(source, type)) || { kind: 'call', name: orNull ? 'try_cast' : 'cast', args: [expr], type }
  );
}

function requireCastable(expr: Expr, to: SqlType): void {
  const from = expr.type;
  if (isCastable(from, to)) return;
  // An interval converts by its last field, which the plan knows for days and for a difference of timestamps.
  if (isInteger(to) && (from === 'interval day' || (from === 'interval second' && isCall(expr, 'time_between'))))
    return;
  if (isInterval(from) || isInterval(to)) throw unsupported(`A cast from ${from} to ${to}`);
  throw typeMismatch(`A value of type ${from} cannot be cast to ${to}.`);
}

function isCastable(from: SqlType, to: SqlType): boolean {
  if (from === to || from === 'void') return true;
  if (isInterval(from)) return from === 'interval day' && (to === 'interval second' || to === 'string');
  if (isArray(from)) return isArray(to) ? isCastable(elementOf(from), elementOf(to)) : to === 'string';
  if (isArray(to) || isInterval(to) || to === 'void') return false;
  if (from === 'string' || to === 'string') return true;
  if (from === 'date' || to === 'date') return from === 'timestamp' || to === 'timestamp';
  return isNumeric(from) || isNumeric(to);
}

/** Converts a literal where that is plainly exact. Engines do the rest, errors included. */
function folded(expr: Expr | undefined, type: SqlType): Literal | undefined {
  if (expr?.kind !== 'literal') return undefined;
  const value = expr.value === null || expr.type === type ? expr.value : convertedText(expr.value, expr.type, type);
  return value === undefined ? undefined : literal(value, type);
}

function convertedText(text: string, from: SqlType, to: SqlType): string | undefined {
  if (from === 'interval day') return to === 'interval second' ? text : undefined;
  if (to === 'string') return isInteger(from) || from === 'boolean' ? text : undefined;
  if (to === 'date' || to === 'timestamp') return isNumeric(from) ? undefined : calendarText(text, to);
  const [, whole, fraction = ''] = /^(-?(?:0|[1-9]\d*))(?:\.(\d+))?$/.exec(text) ?? [];
  if (whole === undefined || /^-[0.]+$/.test(text) || !(from === 'string' || isInteger(from) || isDecimal(from))) {
    return undefined;
  }
  if (to === 'double') return String(Number(text));
  if (isInteger(to)) {
    return !fraction && BigInt.asIntN(bitsOf(to), BigInt(whole)) === BigInt(whole) ? whole : undefined;
  }
  if (!isDecimal(to)) return undefined;
  const { precision, scale } = digitsOf(to);
  if (fraction.length > scale || whole.replace(/^-?0?/, '').length > precision - scale) return undefined;
  return scale > 0 ? `${whole}.${fraction.padEnd(scale, '0')}` : whole;
}

function calendarText(text: string, to: 'date' | 'timestamp'): string | undefined {
  const [, day, time = '00:00:00', fraction = ''] =
    /^(?!0000)(\d{4}-\d\d-\d\d)(?:[ T](\d\d:\d\d:\d\d)(\.\d{1,6})?)?$/.exec(text) ?? [];
  if (!new Date(`${day}T${time}Z`).toJSON()?.startsWith(`${day}T${time}`)) return undefined;
  return to === 'date' ? day : `${day} ${time}${fraction.replace(/\.?0*$/, '')}`;
}
