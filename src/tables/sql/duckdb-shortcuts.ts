import { isDecimal, isInteger, type SqlType } from '../../core/types.ts';
import { as, tryAs } from '../../functions/duckdb.ts';
import { SAFE_DIGITS } from '../values/numbers.ts';
import type { DescribedColumn } from '../values/profile.ts';
import { DUCKDB } from './syntax.ts';
import type { Shortcut } from './values.ts';

/** `guess` is worked out once for each row, and the shortcuts know it by the name that they are given. */
export type Guess = Readonly<{ guess: string; shortcuts: (guess: string) => Shortcut[] }>;

/**
 * The least integer with each number of digits. Rounding, zeros in front and spaces all make a text longer than its
 * value, and so fail to reach it. From 14 characters on, hexadecimal could.
 */
const LEAST = `[0, ${Array.from({ length: 12 }, (_, i) => 10 ** (i + 1)).join(', ')}]`;

/** DuckDB's casts are fast but round and forgive, so each is paired with a cheap proof that it did neither. */
export function guessFor(text: string, { type, reading }: DescribedColumn): Guess | undefined {
  if (type === 'string' || reading.typed || reading.decimalComma) return undefined;
  if (reading.pattern) return fixedWidthGuess(text, type, reading.pattern);
  const proofs = (guess: string) => {
    const printed = as(guess, 'string');
    const printsBack = `${printed} = ${text}`;
    if (isInteger(type)) return [`${guess} >= ${LEAST}[strlen(${text})]`, printsBack];
    if (isDecimal(type)) return [`starts_with(${printed}, ${text})`];
    if (type === 'boolean') return [printsBack];
    if (type === 'date' || type === 'timestamp')
      return [`${printsBack} AND ${guess} BETWEEN '0001-01-01' AND '9999-12-31'`];
    const isNumber = `${guess} IS NOT NULL AND NOT contains(${text}, '_')`;
    if (!reading.inferred) return [isNumber];
    const startsWell = `(${text} BETWEEN '1' AND ':' OR starts_with(${text}, '0.'))`;
    return [`${isNumber} AND strlen(${text}) <= ${SAFE_DIGITS} AND ${startsWell}`, printsBack];
  };
  return { guess: tryAs(text, type), shortcuts: (guess) => proofs(guess).map((when) => ({ when, value: guess })) };
}

/** Where every part of a pattern has a fixed width, a text of the full length leaves DuckDB nothing to forgive. */
function fixedWidthGuess(text: string, type: SqlType, pattern: string): Guess | undefined {
  if (!/^(yyyy|MM|dd|HH|mm|ss|[-./: ])+$/.test(pattern) || pattern.includes('MMM')) return undefined;
  const isFull = `strlen(${text}) = ${pattern.length} AND ${text} < ':'`;
  const isUnpadded = pattern.includes(' ')
    ? `${text} LIKE '${pattern.replace(/\w/g, '_')}'`
    : `NOT contains(${text}, ' ')`;
  return {
    guess: as(DUCKDB.parseTimestamp(text, pattern), type),
    shortcuts: (guess) => [{ when: `${guess} IS NOT NULL AND ${isFull} AND ${isUnpadded}`, value: guess }],
  };
}
