import { badArgument, unsupported } from '../faults.ts';

/** A run of one pattern letter such as `yyyy`, literal text, or a bracket of an optional section. */
export type Token = Readonly<{ kind: 'field' | 'text' | 'bracket'; text: string }>;

/** Cuts one of Spark's datetime patterns into tokens. */
export function tokenize(pattern: string): Token[] {
  let depth = 0;
  return [...pattern.matchAll(/([a-zA-Z])\1*|'((?:[^']|'')*)'|./gsu)].map(([text, letter, quoted]): Token => {
    if (letter) return { kind: 'field', text };
    if (quoted !== undefined) return { kind: 'text', text: quoted.replaceAll("''", "'") || "'" };
    depth += text === '[' ? 1 : text === ']' ? -1 : 0;
    if (depth < 0 || /['{}#]/.test(text)) throw badArgument(`The datetime pattern '${pattern}' has a stray ${text}.`);
    return { kind: text === '[' || text === ']' ? 'bracket' : 'text', text };
  });
}

export const unsupportedField = (field: string, pattern: string) =>
  unsupported(
    `"${field}" in the datetime pattern '${pattern}'`,
    "Patterns look like 'yyyy-MM-dd HH:mm:ss.SSS'. Put other letters in single quotes.",
  );

export const MONTHS = 'january february march april may june july august september october november december'.split(
  ' ',
);

/** Fields that DuckDB's strftime and strptime treat as Java does. */
export const DIRECTIVES: Readonly<Record<string, string>> = {
  yyyy: '%Y',
  MM: '%m',
  dd: '%d',
  HH: '%H',
  mm: '%M',
  ss: '%S',
};
