import { duckdbString, sparkString } from '../../core/quote.ts';
import type { SqlType } from '../../core/types.ts';
import { as, tryAs } from '../../functions/duckdb.ts';
import { dateSpelling, tokensOf } from '../values/datetimes.ts';
import { SPACES } from '../values/fit.ts';

/** The few SQL forms that reading values takes, in one engine's dialect. */
export type Syntax = Readonly<{
  string: (text: string) => string;
  cast: (value: string, type: SqlType) => string;
  tryCast: (value: string, type: SqlType) => string;
  trim: (value: string) => string;
  matches: (value: string, grammar: string) => string;
  remove: (value: string, grammar: string) => string;
  raise: (message: string) => string;
  /** Give NULL for a day that does not exist. */
  isoTimestamp: (value: string) => string;
  parseTimestamp: (value: string, pattern: string) => string;
}>;

/** The same instant in UTC, whatever the session's time zone. */
export const inUtc = (timestamp: string) => `make_timestamp(epoch_us(${timestamp}))`;

export const DUCKDB: Syntax = {
  string: duckdbString,
  cast: as,
  tryCast: tryAs,
  trim: (value) => `trim(${value}, e' \\t\\n\\013\\f\\r')`,
  matches: (value, grammar) => `regexp_full_match(${value}, ${duckdbString(grammar)})`,
  remove: (value, grammar) => `regexp_replace(${value}, ${duckdbString(grammar)}, '', 'g')`,
  raise: (message) => `error(${message})`,
  // DuckDB's cast to TIMESTAMP drops an offset instead of applying it.
  isoTimestamp: (value) =>
    `CASE WHEN regexp_matches(${value}, ':.*[+-]') THEN ${inUtc(`TRY_CAST(${value} AS TIMESTAMPTZ)`)} ELSE ${tryAs(value, 'timestamp')} END`,
  parseTimestamp(value, pattern) {
    const formats = dateSpelling('timestamp', pattern).formats.map(duckdbString);
    const parsed = `try_strptime(${value}, ${formats.length > 1 ? `[${formats.join(', ')}]` : formats[0]})`;
    const tokens = tokensOf(pattern);
    const time = tokens.includes('Z') || tokens.includes('XXX') ? inUtc(parsed) : parsed;
    // For Spark every year of two digits is from 2000 on; for DuckDB, only those up to 68.
    return tokens.includes('yy') ? `(${time} + to_years(CASE WHEN year(${time}) < 2000 THEN 100 ELSE 0 END))` : time;
  },
};

export const SPARK: Syntax = {
  string: sparkString,
  cast: (value, type) => `CAST(${value} AS ${type})`,
  tryCast: (value, type) => `TRY_CAST(${value} AS ${type})`,
  trim: (value) => `btrim(${value}, ${sparkString(SPACES)})`,
  matches: (value, grammar) => `${value} RLIKE ${sparkString(`\\A(?:${grammar})\\z`)}`,
  remove: (value, grammar) => `regexp_replace(${value}, ${sparkString(grammar)}, '')`,
  raise: (message) => `raise_error(${message})`,
  isoTimestamp: (value) => `TRY_CAST(${value} AS timestamp)`,
  parseTimestamp: (value, pattern) => `try_to_timestamp(${value}, ${sparkString(pattern)})`,
};
