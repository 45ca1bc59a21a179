import { isDecimal, isInteger, type SqlType } from '../../core/types.ts';
import { as, tryAs } from '../../functions/duckdb.ts';
import { digitTimeParts, isDigitTimePattern } from '../values/datetimes.ts';
import { SAFE_DIGITS } from '../values/numbers.ts';
import type { DescribedColumn } from '../values/profile.ts';
import { DUCKDB } from './syntax.ts';
import type { Shortcut } from './values.ts';

/** `guess` is worked out once for each row, and the shortcuts know it by the name that they are given. */
export type Guess = Readonly<{ guess: string; shortcuts: (guess: string) => Shortcut[] }>;

/** The least integer with each number of digits. */
const LEAST = `[${Array.from({ length: 19 }, (_, i) => 10n ** BigInt(i)).join(', ')}]`;

/**
 * Whether `text`, which DuckDB has cast to the integer `guess`, is just its digits. Rounding, signs, spaces and underscores
 * make a text longer than its value, unless an exponent stands for two zeros or more. Hexadecimal starts with 0.
 */
function isDigits(text: string, guess: string): string {
  // In a condition, DuckDB's OR costs several times as much as this CASE.
  const lacksExponent = `CASE WHEN ${guess} % 100 <> 0 THEN TRUE ELSE suffix(${text}, '00') END`;
  return `${guess} >= ${LEAST}[strlen(${text})] AND ${text} >= '1' AND ${lacksExponent}`;
}

/** The number that a time in an all-digit pattern is, or NULL. */
export const digitsOfTime = (text: string, guess: string) => `CASE WHEN ${isDigits(text, guess)} THEN ${guess} END`;

/** The date in such a number, or NULL if there is no such day. */
export const dateOfDigits = (number: string, pattern: string) =>
  `TRY(make_date(${['yyyy', 'MM', 'dd'].map(digitTimeParts(number, pattern, '//')).join(', ')}))`;

/** DuckDB's casts are fast but round and forgive, so each is paired with a cheap proof that it did neither. */
export function guessFor(text: string, { type, reading }: DescribedColumn): Guess | undefined {
  if (type === 'string' || reading.typed || reading.decimalComma) return undefined;
  if (type === 'timestamp' && isDigitTimePattern(reading.pattern)) return digitTimeGuess(text, reading.pattern);
  if (reading.pattern) return fixedWidthGuess(text, type, reading.pattern);
  const proofs = (guess: string) => {
    const printed = as(guess, 'string');
    const printsBack = `${printed} = ${text}`;
    if (isInteger(type)) return [isDigits(text, guess), `${text} = '0'`, printsBack];
    if (isDecimal(type)) return [`starts_with(${printed}, ${text})`];
    if (type === 'boolean') return [printsBack];
    if (type === 'date' || type === 'timestamp')
      return [`${printsBack} AND ${guess} BETWEEN '0001-01-01' AND '9999-12-31'`];
    const isNumber = `isfinite(${guess}) AND NOT contains(${text}, '_')`;
    // DuckDB takes `+-1` for a number.
    if (!reading.inferred) return [`${isNumber} AND ${text} >= '-'`];
    const startsWell = `(${text} BETWEEN '1' AND ':' OR starts_with(${text}, '0.'))`;
    return [`${isNumber} AND strlen(${text}) <= ${SAFE_DIGITS} AND ${startsWell}`, printsBack];
  };
  return { guess: tryAs(text, type), shortcuts: (guess) => proofs(guess).map((when) => ({ when, value: guess })) };
}

/** Arithmetic is faster than DuckDB's parser of times. */
function digitTimeGuess(text: string, pattern: string): Guess {
  const shortcuts = (guess: string) => {
    const part = digitTimeParts(guess, pattern, '//');
    const isClock = `${part('HH')} < 24 AND ${part('mm')} < 60 AND ${part('ss')} < 60`;
    const day = `epoch_us(${dateOfDigits(guess, pattern)})`;
    const time = `make_timestamp(${day} + ((${part('HH')} * 60 + ${part('mm')}) * 60 + ${part('ss')}) * 1000000)`;
    return [
      {
        value: `CASE WHEN strlen(${text}) = ${pattern.length} AND ${isDigits(text, guess)} AND ${isClock} THEN ${time} END`,
      },
    ];
  };
  return { guess: tryAs(text, 'bigint'), shortcuts };
}

/** Where every part of a pattern has a fixed width, a text with every digit leaves DuckDB nothing to forgive. */
function fixedWidthGuess(text: string, type: SqlType, pattern: string): Guess | undefined {
  if (!/^(yyyy|MM|dd|HH|mm|ss|[-./: ])+$/.test(pattern) || pattern.includes('MMM')) return undefined;
  const isFull = `${text} GLOB '${pattern.replace(/\w/g, '[0-9]')}'`;
  return {
    guess: as(DUCKDB.parseTimestamp(text, pattern), type),
    shortcuts: (guess) => [{ when: `${guess} IS NOT NULL AND ${isFull}`, value: guess }],
  };
}
