import {
  decimal,
  elementOf,
  INTEGER_TYPES,
  type IntegerType,
  isArray,
  isDecimal,
  isFloating,
  isInteger,
  isInterval,
  type SqlType,
} from '../../core/types.ts';
import { decimalToDouble, digits, scaled } from '../decimal.ts';
import { as, bind, each, floorDivide, raise, type Sql, share, tryAs } from '../duckdb.ts';
import { MICROS_PER_DAY } from '../literals.ts';
import { fromText, withoutExponent } from './from-text.ts';
import { toText } from './to-text.ts';

/** Whether some value of `from` has no counterpart in `to`. */
export function castCanFail(from: SqlType, to: SqlType): boolean {
  if (from === to || from === 'void' || to === 'string') return false;
  if (isArray(from) && isArray(to)) return castCanFail(elementOf(from), elementOf(to));
  if (from === 'string') return true;
  if (from === 'date' || to === 'date' || to === 'boolean' || isFloating(to) || isInterval(to)) return false;
  if (from === 'boolean') return digits(to).whole === 0;
  if (!(isInteger(from) || isDecimal(from)) || to === 'timestamp') return true;
  if (isInteger(from) && isInteger(to)) return INTEGER_TYPES.indexOf(from) > INTEGER_TYPES.indexOf(to);
  const [source, target] = [digits(from), digits(to)];
  if (isInteger(to)) return source.whole >= Math.min(target.whole, 19);
  return source.whole + (source.scale > target.scale ? 1 : 0) > target.whole;
}

/** DuckDB's rendering of Spark's cast. `value` is repeated, so it must be short or shared. */
export function convert(value: Sql, from: SqlType, to: SqlType, orNull = false): string {
  if (from === to) return `${value}`;
  // The value is NULL, but is still evaluated, since it may be a call of raise_error.
  if (from === 'void') return `CASE WHEN ${value} IS NULL THEN ${as('NULL', to)} END`;
  if (isArray(from) && isArray(to)) return each(value, (x) => convert(x, elementOf(from), elementOf(to), orNull));
  if (to === 'string') return toText(value, from);
  if (!castCanFail(from, to)) return converted(value, from, to, as);
  const attempt = from === 'string' ? fromText(value, to) : converted(value, from, to, tryAs);
  if (orNull) return attempt;
  if (from === 'string')
    return `coalesce(${attempt}, ${raise(`The value '{}' cannot be cast to ${to}: it is malformed or too large.`, value)})`;
  const overflow = raise(`Overflow: the value {} cannot be cast to ${to}, as it is out of range.`, value);
  return `coalesce(${attempt}, ${isFloating(from) && isDecimal(to) ? `CASE WHEN isfinite(${value}) THEN ${overflow} END` : overflow})`;
}

/** Spark's cast of any DuckDB expression. */
export const castSql = (sql: Sql, from: SqlType, to: SqlType, orNull = false) =>
  share(sql, (value) => convert(value, from, to, orNull));

type Cast = typeof as;

function converted(value: Sql, from: SqlType, to: SqlType, cast: Cast): string {
  if (to === 'boolean') return `(${value} <> 0)`;
  if (from === 'date' || to === 'date' || from === 'boolean')
    return cast(from === 'boolean' ? as(value, 'int') : value, to);
  if (isInterval(from))
    return isInterval(to) ? `${value}` : cast(`${value} // ${from === 'interval day' ? MICROS_PER_DAY : 1e6}`, to);
  if (from === 'timestamp') return fromTimestamp(`epoch_us(${value})`, to, cast);
  if (to === 'timestamp') return toTimestamp(value, from);
  if (isInteger(to)) return toInteger(value, from, to, cast);
  if (isDecimal(to)) return toDecimal(value, from, to, cast);
  if (isDecimal(from)) return to === 'double' ? decimalToDouble(value, from) : as(as(value, 'string'), to);
  if (from !== 'double') return as(value, to);
  return `coalesce(${tryAs(value, to)}, ${as(`${value} * 'inf'::DOUBLE`, to)})`;
}

/** DuckDB rounds where Spark truncates. */
function toInteger(value: Sql, from: SqlType, to: IntegerType, cast: Cast): string {
  if (isInteger(from)) return cast(value, to);
  const truncated = cast(`trunc(${value})`, to);
  // Spark compares as doubles, in which the largest bigint is 2^63.
  return isFloating(from) && to === 'bigint'
    ? `CASE WHEN ${value} = ${2 ** 63}::DOUBLE THEN ${2n ** 63n - 1n} ELSE ${truncated} END`
    : truncated;
}

/** A double is rounded from its shortest digits, as Java does, and not from its binary value. */
function toDecimal(value: Sql, from: SqlType, to: SqlType, cast: Cast): string {
  if (isFloating(from)) return cast(bind(as(as(value, 'double'), 'string'), withoutExponent), to);
  return cast(digits(from).scale > digits(to).scale ? `round(${value}, ${digits(to).scale})` : value, to);
}

function fromTimestamp(micros: string, to: SqlType, cast: Cast): string {
  if (isInteger(to)) return cast(floorDivide(micros, 1e6), to);
  return isDecimal(to)
    ? toDecimal(scaled(micros, decimal(19, 6)), decimal(19, 6), to, cast)
    : as(`${micros} / 1e6`, to);
}

function toTimestamp(seconds: Sql, from: SqlType): string {
  const exact = isFloating(from) ? 'double' : decimal(20, 6);
  const micros = `trunc(${as(isDecimal(from) ? `trunc(${seconds}, 6)` : seconds, exact)} * 1000000)`;
  // This is about 285,000 years, near the end of every engine's range.
  return `CASE WHEN abs(${as(seconds, 'double')}) < 9e12 THEN make_timestamp(${as(micros, 'bigint')}) END`;
}
