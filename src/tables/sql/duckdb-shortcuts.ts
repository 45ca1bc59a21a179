import { isDecimal, isInteger } from '../../core/types.ts';
import { as, tryAs } from '../../functions/duckdb.ts';
import { tokensOf } from '../values/datetimes.ts';
import { SAFE_DIGITS } from '../values/numbers.ts';
import type { DescribedColumn } from '../values/profile.ts';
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
  if (reading.pattern)
    return type === 'date' || type === 'timestamp' ? digitsGuess(text, type, reading.pattern) : undefined;
  const proofs = (guess: string) => {
    const printed = as(guess, 'string');
    const printsBack = `${printed} = ${text}`;
    if (isInteger(type)) return [`${guess} >= ${LEAST}[strlen(${text})]`, printsBack];
    if (isDecimal(type)) return [`starts_with(${printed}, ${text})`];
    if (type === 'boolean') return [printsBack];
    if (type === 'date' || type === 'timestamp')
      return [`${printsBack} AND ${text} LIKE '____-%' AND strlen(${text}) <> 15`];
    const isNumber = `${guess} IS NOT NULL AND NOT contains(${text}, '_')`;
    if (!reading.inferred) return [isNumber];
    const startsWell = `(${text} BETWEEN '1' AND ':' OR starts_with(${text}, '0.'))`;
    return [`${isNumber} AND strlen(${text}) <= ${SAFE_DIGITS} AND ${startsWell}`, printsBack];
  };
  return { guess: tryAs(text, type), shortcuts: (guess) => proofs(guess).map((when) => ({ when, value: guess })) };
}

const DIGIT_PARTS = ['yyyy', 'MM', 'dd', 'HH', 'mm', 'ss'];

/** A pattern such as `yyyyMMddHHmm` is one integer, which is quicker to take apart than text is to parse. */
function digitsGuess(text: string, type: 'date' | 'timestamp', pattern: string): Guess | undefined {
  const tokens = tokensOf(pattern);
  if (tokens.length < 3 || tokens.some((token, i) => token !== DIGIT_PARTS[i])) return undefined;
  const shortcuts = (guess: string) => {
    const part = (i: number) =>
      i < tokens.length ? `${guess} // ${100 ** (tokens.length - 1 - i)}${i > 0 ? ' % 100' : ''}` : '0';
    const isDigits = `${guess} >= ${10 ** (pattern.length - 1)} AND strlen(${text}) = ${pattern.length} AND NOT contains(${text}, '.')`;
    return [
      {
        when: `${isDigits} AND ${part(3)} < 24 AND ${part(5)} < 60`,
        value: as(`make_timestamp(${DIGIT_PARTS.map((_, i) => part(i)).join(', ')})`, type),
      },
    ];
  };
  return { guess: tryAs(text, 'bigint'), shortcuts };
}
