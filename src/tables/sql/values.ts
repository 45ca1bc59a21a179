import { decimal, digitsOf, isDecimal, isFloating, isInteger, isNumeric } from '../../core/types.ts';
import { readFailure } from '../faults.ts';
import { anyCase, dateSpelling } from '../values/datetimes.ts';
import { FALSE_WORDS, TRUE_WORDS } from '../values/fit.ts';
import { decimalMark, groupedDigits, groupMark, NOT_FINITE, SAFE_DIGITS } from '../values/numbers.ts';
import type { DescribedColumn } from '../values/profile.ts';
import type { Syntax } from './syntax.ts';

/** Where `when` holds, the text is known to be good and `value` is what it means. Without `when`, any `value` but NULL is. */
export type Shortcut = Readonly<{ when?: string; value: string }>;

/**
 * `suspect` is a character that shows that the engine's reader may have misread a string.
 * `isBrief` counts every spelling that no shortcut takes as a rare one.
 */
export type Checking = Readonly<{
  table: string;
  syntax: Syntax;
  shortcuts: readonly Shortcut[];
  suspect?: Readonly<{ start: string } | { part: string }>;
  isBrief?: boolean;
}>;

/** Converts text that is known to fit its column. */
export function convertSql(text: string, column: DescribedColumn, syntax: Syntax): string {
  if (column.type === 'string') return text;
  return column.reading.plain ? syntax.cast(text, column.type) : tryConvert(syntax.trim(text), column, syntax);
}

/**
 * Converts text that nobody has looked at. It raises an error for every value that does not fit, and also for a few
 * rare spellings that do: the table is then read whole, which either finds the fault or makes the check needless.
 */
export function checkedSql(
  text: string,
  column: DescribedColumn,
  { table, syntax, shortcuts, suspect, isBrief }: Checking,
): string {
  const { name, type, reading } = column;
  const fail = (parts: string[]) =>
    syntax.raise([syntax.string(`${readFailure(table)} column ${name}: `), ...parts].join(' || '));
  const missing = reading.required ? fail([syntax.string('a value is missing.')]) : undefined;
  const unforeseen = fail([syntax.string('a value is unlike those in the sample.')]);
  if (reading.unseen) return `CASE WHEN ${syntax.trim(text)} <> '' THEN ${unforeseen} ELSE ${text} END`;
  if (type === 'string' && suspect) {
    const isSuspect =
      'start' in suspect
        ? `starts_with(${text}, ${syntax.string(suspect.start)})`
        : `contains(${text}, ${syntax.string(suspect.part)})`;
    // A comparison is several times cheaper, and passes nearly every text.
    const clear = 'start' in suspect ? `WHEN ${text} >= ${syntax.string(after(suspect.start))} THEN ${text} ` : '';
    return `CASE ${clear}WHEN ${isSuspect} THEN ${unforeseen} ELSE coalesce(${text}, ${missing ?? 'NULL'}) END`;
  }
  if (type === 'string' || reading.typed) return missing ? `coalesce(${text}, ${missing})` : text;
  const trimmed = syntax.trim(text);
  const converted = `CASE WHEN ${isWellSpelled(trimmed, column, syntax)} THEN ${tryConvert(trimmed, column, syntax)} END`;
  const invalid = fail([syntax.string('"'), text, syntax.string(`" is not a valid ${type}.`)]);
  const quick = shortcuts.map(({ when, value }) => (when ? `WHEN ${when} THEN ${value} ` : '')).join('');
  const empty = `WHEN ${text} IS NULL OR ${trimmed} = '' THEN ${missing ?? 'NULL'}`;
  const rest = isBrief
    ? `WHEN ${text} IS NULL OR ${text} = '' THEN ${missing ?? 'NULL'} ELSE ${unforeseen}`
    : `${empty} ELSE coalesce(${converted}, ${invalid})`;
  const full = `CASE ${quick}${rest} END`;
  const sure = shortcuts.find(({ when }) => !when);
  return sure ? `coalesce(${sure.value}, ${full})` : full;
}

const after = (character: string) => String.fromCodePoint((character.codePointAt(0) ?? 0) + 1);

function tryConvert(text: string, { type, reading }: DescribedColumn, syntax: Syntax): string {
  if (type === 'boolean') {
    const isIn = (words: readonly string[]) => `lower(${text}) IN (${words.map(syntax.string).join(', ')})`;
    return `CASE WHEN ${isIn(TRUE_WORDS)} THEN TRUE WHEN ${isIn(FALSE_WORDS)} THEN FALSE END`;
  }
  if (!isNumeric(type)) {
    const iso = type === 'date' ? syntax.tryCast(text, type) : syntax.isoTimestamp(text);
    return reading.pattern ? syntax.cast(syntax.parseTimestamp(text, reading.pattern), type) : iso;
  }
  const ungrouped = reading.grouped ? syntax.remove(text, groupMark(reading)) : text;
  const number = reading.decimalComma ? `replace(${ungrouped}, ',', '.')` : ungrouped;
  // Spark's cast to an integer refuses `3.0`.
  return syntax.tryCast(isInteger(type) ? syntax.tryCast(number, decimal(20, 0)) : number, type);
}

function isWellSpelled(text: string, { type, reading }: DescribedColumn, syntax: Syntax): string {
  const { inferred, pattern, longDoubles } = reading;
  if (type === 'boolean') {
    return syntax.matches(
      text,
      (inferred ? ['true', 'false'] : [...TRUE_WORDS, ...FALSE_WORDS]).map(anyCase).join('|'),
    );
  }
  if (type === 'date' || type === 'timestamp') {
    const isSpelled = syntax.matches(text, dateSpelling(type, pattern).grammar);
    return inferred && type === 'date' ? `${isSpelled} AND instr(${text}, ':') = 0` : isSpelled;
  }
  const mark = decimalMark(reading);
  const digits = inferred ? '0|[1-9][0-9]*' : '[0-9]+';
  const whole = `${inferred ? '-?' : '[+-]?'}(?:${digits}${reading.grouped ? `|${groupedDigits(reading)}` : ''})`;
  if (!isFloating(type)) {
    const scale = isDecimal(type) ? digitsOf(type).scale : 0;
    return syntax.matches(text, inferred && scale === 0 ? whole : `${whole}(?:${mark}[0-9]{0,${scale}}0*)?`);
  }
  const exponent = `(?:[eE][+-]?[0-9]{1,${type === 'float' ? 1 : 2}})?`;
  const isSpelled = syntax.matches(text, `(?:${whole}(?:${mark}[0-9]*)?|-?${mark}[0-9]+)${exponent}|${NOT_FINITE}`);
  if (!inferred) return isSpelled;
  const significant = syntax.remove(text, '^[^1-9]*|[eE].*|[^0-9]');
  const longFraction = `length(${significant}) <= 17 AND ${syntax.matches(text, `-?[0-9]{1,${SAFE_DIGITS}}${mark}.*`)}`;
  const isShort = `length(${text}) <= ${SAFE_DIGITS} OR length(${significant}) <= ${SAFE_DIGITS}`;
  return `${isSpelled} AND (${isShort}${longDoubles ? ` OR ${longFraction}` : ''})`;
}
