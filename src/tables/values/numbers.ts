import { digitsOf, isDecimal, isFloating, isInteger, type SqlType } from '../../core/types.ts';
import type { FieldReading } from '../../plan/table-source.ts';

export type NumberStyle = Pick<FieldReading, 'decimalComma' | 'grouped'>;

/** The value is 0.`digits` times ten to the power `point`; `digits` has no zero at either end. */
export type ParsedNumber = Readonly<{
  sign: string;
  digits: string;
  point: number;
  grouped: boolean;
  hasMark: boolean;
  hasExponent: boolean;
  /** Written like a postal code or a phone number: `007`, `+4412`. */
  isCode: boolean;
}>;

export const INTEGER_BITS = { tinyint: 8, smallint: 16, int: 32, bigint: 64 } as const;
/** A double keeps any number of this many digits. */
export const SAFE_DIGITS = 15;

// The patterns here mean the same to JavaScript, DuckDB and Spark.
export const NOT_FINITE = '[Nn][Aa][Nn]|[+-]?[Ii][Nn][Ff]([Ii][Nn][Ii][Tt][Yy])?';
export const decimalMark = ({ decimalComma }: NumberStyle) => (decimalComma ? ',' : '[.]');
export const groupMark = ({ decimalComma }: NumberStyle) => `[${decimalComma ? '.' : ','}\u00a0\u202f]`;
export const groupedDigits = (style: NumberStyle) => `[1-9][0-9]{0,2}(?:${groupMark(style)}[0-9]{3})+`;

const numberPattern = (style: NumberStyle) =>
  new RegExp(`^([+-]?)(?:(${groupedDigits(style)})|(\\d*))(?:${decimalMark(style)}(\\d*))?(?:[eE]([+-]?\\d{1,3}))?$`);
const [WITH_POINT, WITH_COMMA] = [numberPattern({}), numberPattern({ decimalComma: true })];
const NOT_FINITE_PATTERN = new RegExp(`^(${NOT_FINITE})$`);

export const isNotFinite = (text: string) => NOT_FINITE_PATTERN.test(text);

export function parseNumber(text: string, decimalComma = false): ParsedNumber | undefined {
  const [, sign = '', groups, bare = '', fraction, exponent] =
    (decimalComma ? WITH_COMMA : WITH_POINT).exec(text) ?? [];
  const whole = groups?.replace(/\D/g, '') ?? bare;
  const written = whole + (fraction ?? '');
  if (!written) return undefined;
  let [start, end] = [0, written.length];
  while (start < end && written[start] === '0') start++;
  while (start < end && written[end - 1] === '0') end--;
  return {
    sign,
    digits: written.slice(start, end),
    point: start === end ? 0 : whole.length - start + Number(exponent ?? 0),
    grouped: groups !== undefined,
    hasMark: fraction !== undefined,
    hasExponent: exponent !== undefined,
    isCode: (whole.length > 1 && whole[0] === '0') || (sign === '+' && fraction === undefined),
  };
}

export const scaleOf = ({ digits, point }: ParsedNumber) => Math.max(0, digits.length - point);

/** The digits of a positive integer of up to 15, however it is spelled: `1200.0`, `1,200` or `1.2E+3`. */
export function digitsOfInteger(text: string): string | undefined {
  const number = parseNumber(text) ?? parseNumber(text, true);
  const isInteger = number && !number.sign && scaleOf(number) === 0 && number.point <= SAFE_DIGITS;
  return isInteger ? number.digits.padEnd(number.point, '0') || undefined : undefined;
}

/** Whether a double gives the same number back. */
export function survivesDouble({ digits, point }: ParsedNumber): boolean {
  if (digits.length <= SAFE_DIGITS && Math.abs(point) < 300) return true;
  return parseNumber(String(Number(`0.${digits}e${point}`)))?.digits === digits;
}

/** Whether `type` holds the number without rounding. Floating types hold any. */
export function holds(type: SqlType, number: ParsedNumber): boolean {
  if (isDecimal(type)) {
    const { precision, scale } = digitsOf(type);
    return scaleOf(number) <= scale && number.point <= precision - scale;
  }
  if (!isInteger(type)) return isFloating(type);
  if (scaleOf(number) > 0) return false;
  const bits = INTEGER_BITS[type];
  if (number.point <= (bits - 1) * Math.log10(2)) return true;
  const value = BigInt(number.sign + number.digits.padEnd(number.point, '0'));
  return BigInt.asIntN(bits, value) === value;
}
