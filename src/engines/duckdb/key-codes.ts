// Small integers that stand for the values of a GROUP BY key, going by the sample of a text table.
import { messageOf } from '../../core/errors.ts';
import { duckdbString } from '../../core/quote.ts';
import { isInteger, type SqlType } from '../../core/types.ts';
import { as } from '../../functions/duckdb.ts';
import { aliasOf, type Column, isCall, type NewColumn } from '../../plan/expr.ts';
import type { Plan, ProjectItem, Scan, ScanColumn } from '../../plan/plan.ts';
import { nodesOf } from '../../plan/walk.ts';
import { dateOfDigits, isDigitTimePattern, readingOf } from '../../tables/index.ts';
import { verbatim } from './verbatim.ts';

/** Which keys may get codes. */
export type Packing = 'all' | 'numbers' | 'none';

/** A value without a code may be a good one, so its error names the packing with which to try again. */
export const raiseNoCode = (next: Packing) => `error('riffle-no-code: pack ${next}')`;
export const packingAfter = (error: unknown) =>
  /riffle-no-code: pack (numbers|none)$/.exec(messageOf(error))?.[1] as Packing | undefined;

/** The bits from `shift` up, in a word that holds several codes. */
export type Slot = Readonly<{ shift: number; bits: number }>;

export type Code = Readonly<{
  key: Column;
  /** The fewest that will do. */
  bits: number;
  /** What the scan must add. Without it the code is the key's value, and can use any spare bits. */
  raw?: ScanColumn;
  /** The code in its slot, where `excess` is 0 and `proof` holds. */
  encode: (slot: Slot) => Readonly<{ sql: string; excess?: string; proof?: string }>;
  /** For a string, what each code stands for. */
  values?: readonly string[];
  /** For any other key, its value. */
  decode?: (code: string) => string;
  /** For the date of `time`, a code for the time of day. Within a group, it tells apart just the rows that `time` does. */
  clock?: ProjectItem & Readonly<{ time: Column }>;
}>;

/** Lets an integer be eight times the largest in the sample. */
const SPARE_BITS = 3;
/** A day gets the bits that the last one needs, so a few later years have codes too. */
const [FIRST_DAY, LAST_DAY] = [1000_01_01, 2700_01_01];

/** `input` is `scan` under projections and filters. */
export function codeFor(key: Column, input: Plan, scan: Scan, newColumn: NewColumn): Code | undefined {
  const source = timeOfDate(key, input) ?? key;
  const reading = readingOf(scan, source);
  const field = scan.columns.find(({ column }) => column.id === source.id)?.field;
  if (!reading?.dense || reading.partition || field === undefined) return undefined;
  const { values, digits, pattern } = reading;
  const read = (raw: ScanColumn['raw'], type: SqlType) => ({ column: newColumn(source.name, type), field, raw });
  if (source !== key)
    return isDigitTimePattern(pattern) ? dayCode(key, source, read('digits', 'bigint'), pattern, newColumn) : undefined;
  // Where no quotes are expected, a field's text still has its own.
  if (key.type === 'string' && values?.every((value) => !value.includes('"')))
    return listCode(key, read('text', 'string'), values);
  return isInteger(key.type) && digits ? integerCode(key, digits) : undefined;
}

/** The timestamp of which `key` is the date. */
function timeOfDate(key: Column, input: Plan): Column | undefined {
  const items = nodesOf(input).flatMap((node) => (node.kind === 'project' ? node.items : []));
  const casts = items.flatMap(({ column, expr }) => (column.id === key.id && isCall(expr, 'cast') ? expr.args : []));
  const [time] = key.type === 'date' ? casts : [];
  return time?.kind === 'column' && time.type === 'timestamp' ? time : undefined;
}

const shifted = (code: string, { shift }: Slot) => (shift > 0 ? `(${code} << ${shift})` : code);

function listCode(key: Column, text: ScanColumn, values: readonly string[]): Code {
  const encode = ({ shift }: Slot) => {
    const cases = values.map((value, i) => `WHEN ${duckdbString(value)} THEN ${BigInt(i) << BigInt(shift)}::BIGINT`);
    return { sql: `CASE ${aliasOf(text.column)} ${cases.join(' ')} ELSE ${raiseNoCode('numbers')} END` };
  };
  return { key, bits: Math.ceil(Math.log2(values.length)), raw: text, values, encode };
}

const integerCode = (key: Column, digits: number): Code => ({
  key,
  bits: Math.ceil(digits * Math.log2(10)) + SPARE_BITS,
  encode: (slot) => ({
    sql: shifted(as(aliasOf(key), 'bigint'), slot),
    excess: `(${as(aliasOf(key), 'bigint')} >> ${slot.bits})`,
  }),
  decode: (code) => as(code, key.type),
});

/**
 * A code for each time HHmm, at that place in a list, and NULL for a place that is no time. DuckDB partitions groups by
 * the bits of their hash from 47 down, and takes the last key's hash in by XOR. These codes leave six of those bits
 * alone, so that the distinct times of a group stay together, and counting them needs only a small hash table.
 * One integer in 64 qualifies, so the range has some to spare.
 */
const MINUTE_CODES = `(SELECT list(CASE WHEN place % 100 < 60 THEN code END ORDER BY place) FROM (SELECT code, row_number() OVER () - 1 AS place FROM (SELECT CAST(range AS INTEGER) AS code FROM range(180000)) WHERE (hash(code) >> 42) & 63 = 0) WHERE place < 2400)`;

/** A number for the time of day in `digits`, or NULL if that is no time. */
const clockSql = (digits: string, hasSeconds: boolean) =>
  hasSeconds
    ? `CASE WHEN ${digits} % 100 < 60 THEN ${MINUTE_CODES}[${digits} // 100 % 10000 + 1] * 60 + CAST(${digits} % 100 AS INTEGER) END`
    : `${MINUTE_CODES}[${digits} % 10000 + 1]`;

/** The code is the number yyyyMMdd, so no timestamp is parsed, and a date is checked once for each group. */
function dayCode(key: Column, time: Column, digits: ScanColumn, pattern: string, newColumn: NewColumn): Code {
  const unit = 10 ** (pattern.length - 'yyyyMMdd'.length);
  const column = newColumn('clock', 'int');
  const number = aliasOf(digits.column);
  const numberBits = Math.ceil(Math.log2(LAST_DAY * unit));
  return {
    key,
    bits: Math.ceil(numberBits - Math.log2(unit)),
    raw: digits,
    encode: (slot) => ({
      sql: shifted(`(${number} // ${unit})`, slot),
      excess: `(${number} >> ${numberBits})`,
      proof: `${aliasOf(column)} IS NOT NULL`,
    }),
    decode: (day) =>
      `coalesce(CASE WHEN ${day} >= ${FIRST_DAY} THEN ${dateOfDigits(day, 'yyyyMMdd')} END, ${raiseNoCode('none')})`,
    clock: { time, column, expr: verbatim(clockSql(number, pattern.endsWith('ss')), column.type, [digits.column]) },
  };
}
