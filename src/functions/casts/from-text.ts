import {
  type DecimalType,
  decimal,
  digitsOf,
  isDecimal,
  isFloating,
  isInteger,
  type SqlType,
} from '../../core/types.ts';
import { as, bind, raise, type Sql, tryAs } from '../duckdb.ts';

const BLANKS = String.raw`[\x00-\x20\x7f]*`;
const NUMBER = String.raw`[+-]?(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?`;

/** The first group of `pattern`, which must match all but surrounding blanks; otherwise the empty string. */
const matched = (text: Sql, pattern: string) => `regexp_extract(${text}, '^${BLANKS}${pattern}${BLANKS}$', 1)`;

/** Text that DuckDB prints back unchanged is in the one form that both engines read alike, and needs no pattern. */
const canonicalOr = (text: Sql, type: SqlType, general: string, test = 'TRUE') =>
  `CASE WHEN ${test} AND ${as(tryAs(text, type), 'string')} = ${text} THEN ${tryAs(text, type)} ELSE ${general} END`;

function floating(text: Sql, type: SqlType): string {
  const special = matched(text, '((?i:[+-]?inf(?:inity)?|nan)|[+-]NaN)');
  const general = tryAs(`${matched(text, `(${NUMBER})[dDfF]?`)} || ${special}`, type);
  const hexadecimal = `regexp_matches(${text}, '^${BLANKS}[+-]?0[xX][0-9a-fA-F.]+[pP][+-]?\\d+[dDfF]?${BLANKS}$')`;
  return `CASE WHEN regexp_full_match(${text}, '${NUMBER}') THEN ${tryAs(text, type)} WHEN ${hexadecimal} THEN ${raise("The hexadecimal number '{}' is not supported.", text)} ELSE ${general} END`;
}

const parts = (text: Sql, pattern: string, names: readonly string[], body: (parts: string) => string) =>
  bind(`regexp_extract(${text}, '(?s)^${BLANKS}${pattern}${BLANKS}$', ['${names.join("', '")}'])`, body);

/** Writes `1.5e-3` as `0.0015`, because DuckDB rounds wrongly when it reads a decimal that has an exponent. */
export function withoutExponent(number: Sql): string {
  const expanded = parts(
    number,
    String.raw`\+?(-?)(\d*)\.?(\d*)[eE](.*)`,
    ['sign', 'whole', 'fraction', 'power'],
    (p) => {
      const all = `(${p}.whole || ${p}.fraction)`;
      // Further out than this, the value is zero or out of range in every decimal type.
      const reach = `(strlen(${all}) + 40)`;
      const power = as(`greatest(least(${as(`${p}.power`, 'double')}, ${reach}), -${reach})`, 'bigint');
      const zeros = `repeat('0', ${reach})`;
      return bind(`${zeros} || ${all} || ${zeros}`, (padded) =>
        bind(
          `${reach} + strlen(${p}.whole) + ${power}`,
          (point) =>
            `${p}.sign || '0' || ltrim(substring(${padded}, 1, ${point}), '0') || '.' || substring(${padded}, ${point} + 1, 40)`,
        ),
      );
    },
  );
  return `CASE WHEN contains(lower(${number}), 'e') THEN ${expanded} ELSE ${number} END`;
}

/** DuckDB reads a wide decimal many times more slowly than a narrow one. */
function decimalNumber(text: Sql, type: DecimalType): string {
  const { precision, scale } = digitsOf(type);
  const general = tryAs(bind(matched(text, `(${NUMBER})`), withoutExponent), type);
  if (scale >= 16) return general;
  const plain = tryAs(tryAs(text, decimal(Math.min(precision, 18), scale)), type);
  return `CASE WHEN regexp_full_match(${text}, '-?\\d{1,${17 - scale}}(?:\\.\\d+)?') THEN ${plain} ELSE ${general} END`;
}

const or = (part: string, fallback: string) => `CASE WHEN ${part} = '' THEN '${fallback}' ELSE ${part} END`;
const dayOf = (p: string) => `ltrim(${p}.y, '+') || '-' || ${or(`${p}.m`, '1')} || '-' || ${or(`${p}.d`, '1')}`;

const date = (text: Sql) =>
  parts(text, String.raw`([+-]?\d{4,7})(?:-(\d\d?)(?:-(\d\d?)(?:[ T].*)?)?)?`, ['y', 'm', 'd'], (p) =>
    tryAs(dayOf(p), 'date'),
  );

const TIME = String.raw`([01]?\d|2[0-3])(?::([0-5]?\d)(?::([0-5]?\d)(\.\d*)? *([A-Za-z+-][\w/:+-]*)?)?)?`;
const OFFSET = String.raw`(?:UTC|GMT|UT)?([+-])(0?\d|1[0-8])(?::?([0-5]\d|\d$)(?::?([0-5]\d))?)?`;

/** Seconds east of UTC. A region's offset depends on tables that differ between engines, so those are refused. */
function zoneSeconds(zone: string, text: Sql): string {
  const field = (group: number) => `CAST('0' || regexp_extract(${zone}, '^${OFFSET}$', ${group}) AS INTEGER)`;
  const offset = `(${field(2)} * 3600 + ${field(3)} * 60 + ${field(4)}) * CASE WHEN contains(${zone}, '-') THEN -1 ELSE 1 END`;
  const region = raise("The time zone in '{}' is not supported. Write it as an offset, such as +01:00.", text);
  return `CASE WHEN ${zone} IN ('', 'Z', 'UTC', 'GMT', 'UT') THEN 0 WHEN regexp_full_match(${zone}, '${OFFSET}') THEN ${offset} WHEN regexp_full_match(${zone}, '[A-Z]{3}|[A-Z]\\w+/.+') THEN ${region} END`;
}

function timestamp(text: Sql): string {
  const pattern = String.raw`([+-]?\d{4,6})(?:-(\d\d?)(?:-(\d\d?)(?:[ T]${TIME})?)?)?`;
  const parsed = parts(text, pattern, ['y', 'm', 'd', 'h', 'n', 's', 'f', 'z'], (p) => {
    const clock = ['h', 'n', 's'].map((field) => `lpad(${p}.${field}, 2, '0')`).join(" || ':' || ");
    const local = tryAs(`${dayOf(p)} || ' ' || ${clock} || '.' || rpad(${p}.f[2:], 6, '0')`, 'timestamp');
    return `${local} - to_seconds(${zoneSeconds(`${p}.z`, text)})`;
  });
  const today = raise("The time '{}' has no date, which is not supported.", text);
  return `CASE WHEN regexp_matches(${text}, '^(?:T|${BLANKS}\\d\\d?:)') AND regexp_full_match(trim(${text}), 'T?${TIME}') THEN ${today} ELSE ${parsed} END`;
}

/** Reads text with the spellings that Spark accepts. Gives NULL for any other. */
export function fromText(text: Sql, type: SqlType): string {
  if (isInteger(type)) return canonicalOr(text, type, tryAs(matched(text, String.raw`([+-]?\d+)`), type));
  if (isDecimal(type)) return decimalNumber(text, type);
  if (isFloating(type)) return floating(text, type);
  if (type === 'date')
    return canonicalOr(`${text}[:10]`, type, date(text), `(${text} LIKE '____-__-__' OR ${text} LIKE '____-__-__ %')`);
  if (type === 'timestamp') return canonicalOr(text, type, timestamp(text), `${text} LIKE '____-__-__ __:%'`);
  const word = `lower(${matched(text, String.raw`(\w+)`)})`;
  return `CASE WHEN ${word} IN ('t', 'true', 'y', 'yes', '1') THEN TRUE WHEN ${word} IN ('f', 'false', 'n', 'no', '0') THEN FALSE END`;
}
