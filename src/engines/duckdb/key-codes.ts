// Small integers that stand for the values of a GROUP BY key, going by the sample of a text table.
import { duckdbString } from '../../core/quote.ts';
import { isInteger } from '../../core/types.ts';
import { as, tryAs } from '../../functions/duckdb.ts';
import { aliasOf, type Column, isCall, type NewColumn } from '../../plan/expr.ts';
import type { Plan, ProjectItem, Scan, ScanColumn } from '../../plan/plan.ts';
import { nodesOf } from '../../plan/walk.ts';
import { isDigitTimePattern, lacksExponent, readingOf } from '../../tables/index.ts';
import { verbatim } from './verbatim.ts';

/** The error of a value that has no code. It may be a good value, so the query must then run without codes. */
export const NO_CODE = 'riffle-no-code';
export const RAISE_NO_CODE = `error('${NO_CODE}')`;

/** The bits from `shift` up, in a word that holds several codes. */
export type Slot = Readonly<{ shift: number; bits: number }>;

export type Code = Readonly<{
  key: Column;
  /** The fewest that will do. */
  bits: number;
  /** The unchecked text that the scan must add. Without it the code is the key's value, and can use any spare bits. */
  text?: ScanColumn;
  /** Columns to compute first, each of which may use those before it. */
  helpers?: readonly ProjectItem[];
  /** The code in its slot, where `proof` holds. */
  encode: (slot: Slot) => Readonly<{ sql: string; proof?: string }>;
  /** For a string, what each code stands for. */
  values?: readonly string[];
  /** For any other key, its value. */
  decode?: (code: string) => string;
  /** Among rows with equal keys, the timestamp `time` differs just where the smaller `clock` does. */
  timeOfDay?: Readonly<{ time: Column; clock: Column }>;
}>;

/** Lets an integer be eight times the largest in the sample. */
const SPARE_BITS = 3;
const [FIRST_DAY, LAST_DAY] = [1000_01_01, 3000_01_01];

/** `input` is `scan` under projections and filters. */
export function codeFor(key: Column, input: Plan, scan: Scan, newColumn: NewColumn): Code | undefined {
  const source = timeOfDate(key, input) ?? key;
  const reading = readingOf(scan, source);
  const field = scan.columns.find(({ column }) => column.id === source.id)?.field;
  if (!reading?.dense || reading.partition || field === undefined) return undefined;
  const { values, digits, pattern } = reading;
  const text = () => ({ column: newColumn(`${source.name}_text`, 'string'), field });
  if (source !== key) return isDigitTimePattern(pattern) ? dayCode(key, source, text(), pattern, newColumn) : undefined;
  // Where no quotes are expected, a field's text still has its own.
  if (key.type === 'string' && values?.every((value) => !value.includes('"'))) return listCode(key, text(), values);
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
    return { sql: `CASE ${aliasOf(text.column)} ${cases.join(' ')} ELSE ${RAISE_NO_CODE} END` };
  };
  return { key, bits: Math.ceil(Math.log2(values.length)), text, values, encode };
}

const integerCode = (key: Column, digits: number): Code => ({
  key,
  bits: Math.ceil(digits * Math.log2(10)) + SPARE_BITS,
  encode: (slot) => ({
    sql: shifted(as(aliasOf(key), 'bigint'), slot),
    proof: `${aliasOf(key)} BETWEEN 0 AND ${2n ** BigInt(slot.bits) - 1n}`,
  }),
  decode: (code) => as(code, key.type),
});

/** The code is the number yyyyMMdd, so no timestamp is parsed, and a date is checked once for each group. */
function dayCode(key: Column, time: Column, text: ScanColumn, pattern: string, newColumn: NewColumn): Code {
  const unit = 10 ** (pattern.length - 'yyyyMMdd'.length);
  const number = newColumn('digits', 'bigint');
  const clock = newColumn('clock', pattern.endsWith('ss') ? 'int' : 'smallint');
  const last = newColumn('last', clock.type);
  const [t, n, c, l] = [aliasOf(text.column), aliasOf(number), aliasOf(clock), aliasOf(last)];
  const helpers = [
    { column: number, expr: verbatim(tryAs(t, 'bigint'), number.type, [text.column]) },
    { column: clock, expr: verbatim(as(`${n} % ${unit}`, clock.type), clock.type, [number]) },
    { column: last, expr: verbatim(`${c} % 100`, last.type, [clock]) },
  ];
  const proofs = [
    `strlen(${t}) = ${pattern.length} AND ${t} >= '1' AND ${n} BETWEEN ${FIRST_DAY * unit} AND ${LAST_DAY * unit}`,
    lacksExponent(t, l),
    `${c} < ${(unit / 100) * 24} AND ${l} < 60`,
    ...(pattern.endsWith('ss') ? [`${c} % 10000 < 6000`] : []),
  ];
  return {
    key,
    bits: Math.ceil(Math.log2(LAST_DAY)),
    text,
    helpers,
    encode: (slot) => ({ sql: shifted(`(${n} // ${unit})`, slot), proof: proofs.join(' AND ') }),
    decode: (code) =>
      `coalesce(TRY(make_date(${code} // 10000, ${code} // 100 % 100, ${code} % 100)), ${RAISE_NO_CODE})`,
    timeOfDay: { time, clock },
  };
}
