import { digitsOf, isArray, isDecimal, isFloating, isInteger, isNumeric, type SqlType } from '../../core/types.ts';
import type { FieldReading } from '../../plan/table-source.ts';
import { dateSpelling } from './datetimes.ts';
import { holds, INTEGER_BITS, isNotFinite, parseNumber } from './numbers.ts';

export const TRUE_WORDS = ['true', 't', 'yes', 'y', '1'];
export const FALSE_WORDS = ['false', 'f', 'no', 'n', '0'];

/** Whether `""` in a column of this type is read as NULL. Files hold arrays and bare NULLs as text. */
export const quotesMeanNull = (type: SqlType) => type !== 'string' && type !== 'void' && !isArray(type);

export const SPACES = ' \t\n\v\f\r';
const isSpace = (character?: string) => character !== undefined && SPACES.includes(character);

/** A value of any type but string, without the white space around it. If nothing is left, the value is NULL. */
export function trimSpaces(text: string): string {
  let [start, end] = [0, text.length];
  while (isSpace(text[start])) start++;
  while (end > start && isSpace(text[end - 1])) end--;
  return text.slice(start, end);
}

/** Makes the test of whether a trimmed text is a value of a declared type. This is the meaning on every engine. */
export function fitsType(type: SqlType, reading: Omit<FieldReading, 'key'>): (text: string) => boolean {
  if (type === 'date' || type === 'timestamp') return dateSpelling(type, reading.pattern).fits;
  if (type === 'boolean') return (text) => [...TRUE_WORDS, ...FALSE_WORDS].includes(text.toLowerCase());
  if (!isNumeric(type)) return () => true;
  const isPlain = reading.decimalComma ? undefined : plainSpelling(type);
  return (text) => {
    if (isPlain?.test(text)) return true;
    const number = parseNumber(text, reading.decimalComma);
    if (!number) return isFloating(type) && isNotFinite(text);
    // DuckDB refuses a number too large for a float, where Spark makes it infinite.
    if (type === 'float' && number.point > 38) return false;
    return holds(type, number) && (reading.grouped === true || !number.grouped);
  };
}

/** Matches the common spellings of a type, which need no more than a CAST on any engine. */
export function plainSpelling(type: SqlType): RegExp {
  if (isInteger(type)) return new RegExp(`^-?\\d{1,${Math.floor((INTEGER_BITS[type] - 1) * Math.log10(2))}}$`);
  if (isFloating(type)) return /^-?\d{1,30}(\.\d+)?$/;
  if (isDecimal(type)) {
    const { precision, scale } = digitsOf(type);
    const whole = precision > scale ? `\\d{1,${precision - scale}}` : '0';
    return new RegExp(`^-?${whole}${scale > 0 ? `(\\.\\d{1,${scale}})?` : ''}$`);
  }
  if (type === 'timestamp') return /^\d{4}-\d\d-\d\d([ T]\d\d:\d\d:\d\d(\.\d{1,6})?)?$/;
  return type === 'date' ? /^\d{4}-\d\d-\d\d$/ : /^(true|false)$/;
}

/** Whether a cell is more likely a value than a column's name. */
export const looksTyped = (text: string) =>
  /^[+-]?[.,]?\d[\d.,:/ T\u00a0+-]*([eE][+-]?\d+|Z| ?[AP]M)?$|^(true|false)$|^\d\d?[ -][a-z]{3}[ -]\d{4}\b/i.test(
    trimSpaces(text),
  );
