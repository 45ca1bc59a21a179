import { decimal, MAX_PRECISION, type SqlType } from '../../core/types.ts';
import { holds, isNotFinite, parseNumber, SAFE_DIGITS, scaleOf, survivesDouble } from './numbers.ts';

/** What a column's values are, if they are numbers with a given decimal mark. */
export class NumberEvidence {
  readonly decimalComma: boolean;
  /** How many values are not such numbers. */
  misfits = 0;
  hasMark = false;
  grouped = false;
  longDoubles = false;
  #hasNumber = false;
  #hasCode = false;
  #hasFloat = false;
  /** A value such as `12E3`, which is how part numbers look, and not how programs print numbers. */
  #hasOddExponent = false;
  #notFinite = false;
  #exactAsDouble = true;
  #withinBigint = true;
  #wholeDigits = 0;
  #scale = 0;

  constructor(decimalComma: boolean) {
    this.decimalComma = decimalComma;
  }

  /** Notes an integer of a few digits, which needs no parsing. */
  addSimple(text: string): void {
    this.#wholeDigits = Math.max(this.#wholeDigits, text.length);
    this.#hasNumber = true;
  }

  add(text: string): void {
    const number = parseNumber(text, this.decimalComma);
    if (!number) {
      if (isNotFinite(text)) this.#notFinite = true;
      else this.misfits++;
      return;
    }
    this.#hasNumber = true;
    this.hasMark ||= number.hasMark;
    this.grouped ||= number.grouped;
    this.longDoubles ||= number.digits.length > SAFE_DIGITS;
    this.#hasCode ||= number.isCode;
    this.#hasFloat ||= number.hasMark || number.hasExponent;
    this.#hasOddExponent ||= number.hasExponent && /^\d\d+[eE]\d+$/.test(text);
    // Digits and an exponent are how programs print doubles, so the digits past a double's own carry nothing.
    const isPrintedDouble = number.hasExponent && number.hasMark && Math.abs(number.point) <= 309;
    this.#exactAsDouble &&= isPrintedDouble || survivesDouble(number);
    this.#withinBigint &&= holds('bigint', number);
    this.#wholeDigits = Math.max(this.#wholeDigits, number.point);
    this.#scale = Math.max(this.#scale, scaleOf(number));
  }

  get isPossible(): boolean {
    return this.misfits === 0 && !this.#hasCode;
  }

  /** The type that keeps every value as it is, if there is one. */
  get type(): SqlType | undefined {
    if (!this.isPossible || !this.#hasNumber || (this.#hasOddExponent && !this.hasMark)) return undefined;
    const isWhole = !this.#hasFloat && !this.#notFinite;
    if (isWhole && this.#withinBigint) return 'bigint';
    if (!isWhole && this.#exactAsDouble) return 'double';
    const fitsDecimal = !this.#notFinite && this.#wholeDigits + this.#scale <= MAX_PRECISION;
    return fitsDecimal ? decimal(MAX_PRECISION, this.#scale) : undefined;
  }
}
