import { digitsOf, elementOf, isArray, isDecimal, isFloating, type SqlType } from '../../core/types.ts';
import { as, bind, each, joined, type Sql } from '../duckdb.ts';
import { MICROS_PER_DAY } from '../literals.ts';

/** Java's `1.0E7` from DuckDB's shortest digits, which it writes as `10000000.0`, `0.0001` or `1e-05`. */
function scientific(value: Sql): string {
  const pattern = String.raw`'^(\d+)\.?(\d*)e?(.*)$'`;
  return bind(`regexp_extract(${as(`abs(${value})`, 'string')}, ${pattern}, ['whole', 'fraction', 'power'])`, (p) => {
    const all = `(${p}.whole || ${p}.fraction)`;
    const significant = `trim(${all}, '0')`;
    const power = `coalesce(TRY_CAST(${p}.power AS INTEGER), 0) + strlen(ltrim(${all}, '0')) - strlen(${p}.fraction) - 1`;
    const decimals = `CASE WHEN strlen(${significant}) > 1 THEN ${significant}[2:] ELSE '0' END`;
    return `CASE WHEN ${value} < 0 THEN '-' ELSE '' END || ${significant}[1] || '.' || ${decimals} || 'E' || (${power})`;
  });
}

function floating(value: Sql, type: SqlType): string {
  const isPlain = `abs(${value}) >= ${as('0.001', type)} AND abs(${value}) < 1e7 OR ${value} = 0`;
  // Java never prints fewer than two digits, which shows only in the smallest number.
  const [smallest, itsText] = type === 'float' ? ['1e-45', '1.4E-45'] : ['5e-324', '4.9E-324'];
  const signed = (text: string) => `CASE WHEN ${value} < 0 THEN '-${text}' ELSE '${text}' END`;
  return `CASE WHEN ${isPlain} THEN ${as(value, 'string')} WHEN isnan(${value}) THEN 'NaN' WHEN isinf(${value}) THEN ${signed('Infinity')} WHEN abs(${value}) = ${as(`'${smallest}'`, type)} THEN ${signed(itsText)} ELSE ${scientific(value)} END`;
}

/** DuckDB writes years before 1 with `(BC)`, and years after 9999 without Spark's plus sign. */
function calendar(value: Sql): string {
  const text = as(value, 'string');
  const signedYear = `printf(CASE WHEN year(${value}) = 0 THEN '%04d' ELSE '%+05d' END, year(${value}))`;
  return `CASE WHEN ${value} >= DATE '0001-01-01' AND ${value} < DATE '10000-01-01' THEN ${text} ELSE ${signedYear} || replace(ltrim(${text}, '0123456789'), ' (BC)', '') END`;
}

/** Prints a value as Spark's cast to string does. */
export function toText(value: Sql, type: SqlType): string {
  if (isFloating(type)) return floating(value, type);
  if (type === 'date' || type === 'timestamp') return calendar(value);
  if (type === 'interval day') return `('INTERVAL ''' || ${value} // ${MICROS_PER_DAY} || ''' DAY')`;
  if (isArray(type)) {
    const elements = each(value, (element) => `coalesce(${toText(element, elementOf(type))}, 'null')`);
    return `('[' || ${joined(elements, ', ')} || ']')`;
  }
  if (!isDecimal(type) || digitsOf(type).precision > digitsOf(type).scale) return as(value, 'string');
  // DuckDB leaves out the zero of `0.5` when the type has no whole digits.
  return `regexp_replace(${as(value, 'string')}, '^(-?)\\.', '\\10.')`;
}
