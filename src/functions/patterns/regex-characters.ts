import { unsupported } from '../faults.ts';

export const LINE_BREAKS = String.raw`\n\r\x{85}\x{2028}\x{2029}`;

/** Java's shorthands, as they are written between RE2's brackets. */
export const CLASS_ESCAPES: Readonly<Record<string, string>> = {
  d: '\\d',
  D: '\\D',
  w: '\\w',
  W: '\\W',
  s: '[:space:]',
  S: '[:^space:]',
  h: String.raw` \t\x{a0}\x{1680}\x{180e}\x{2000}-\x{200a}\x{202f}\x{205f}\x{3000}`,
  v: String.raw`\x0b\f${LINE_BREAKS}`,
};

export const CONTROL_ESCAPES: Readonly<Record<string, number>> = { t: 9, n: 10, f: 12, r: 13, a: 7, e: 27 };

const POSIX = /^(Lower|Upper|ASCII|Alpha|Digit|Alnum|Punct|Graph|Print|Blank|Cntrl|XDigit|Space)$/;
const CATEGORY = /^(?:Is|gc=)?(L[lmotu]?|M[cen]?|N[dlo]?|P[cdefios]?|S[ckmo]?|Z[lps]?|C[cfo])$/;
const SCRIPT = /^(?:Is|sc=|script=)(Latin|Greek|Cyrillic|Han|Hiragana|Katakana|Hangul|Arabic|Hebrew|Thai|Devanagari)$/;

/** `\p{name}`, as it is written between RE2's brackets. */
export function propertyClass(name: string, negated: boolean, ignoresCase: boolean): string {
  if (ignoresCase && /^(Lower|Upper|(Is|gc=)?L[ltu])$/.test(name)) throw unsupported(`\\p{${name}} under (?i)`);
  if (POSIX.test(name)) return `[:${negated ? '^' : ''}${name.toLowerCase()}:]`;
  const known = (CATEGORY.exec(name) ?? SCRIPT.exec(name))?.[1];
  if (!known) throw unsupported(`The character class \\p{${name}}`);
  return `\\${negated ? 'P' : 'p'}{${known}}`;
}

/** One character that stands for itself, inside or outside brackets. */
export function plainCharacter(codePoint: number): string {
  const character = String.fromCodePoint(codePoint);
  if (/[\p{L}\p{N} _,;/@#=%]/u.test(character)) return character;
  return /[!-~]/.test(character) ? `\\${character}` : `\\x{${codePoint.toString(16)}}`;
}

export const plainText = (text: string) => [...text].map((c) => plainCharacter(c.codePointAt(0) ?? 0)).join('');

/** A range between brackets. Java's (?i) folds ASCII letters only, so their other case is spelled out. */
export function characterRange(from: number, to: number, ignoresCase: boolean): string {
  const range = (a: number, b: number) =>
    a > b ? '' : a === b ? plainCharacter(a) : `${plainCharacter(a)}-${plainCharacter(b)}`;
  const shifted = (first: number, by: number) => range(Math.max(from, first) + by, Math.min(to, first + 25) + by);
  return range(from, to) + (ignoresCase ? shifted(65, 32) + shifted(97, -32) : '');
}
