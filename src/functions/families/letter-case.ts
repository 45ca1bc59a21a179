import type { Scalar } from '../definition.ts';
import { bind, characters, each, isAscii, joined, type Sql } from '../duckdb.ts';

/** Letters whose capital is several letters. DuckDB maps each letter to one. */
const EXPANDING = 'ßŉǰΐΰևẖ-ẚὐὒὔὖᾀ-ᾯᾲ-ᾴᾶᾷᾼῂ-ῄῆῇῌῒ-ῗῢ-ῤῦῧῲ-ῴῶῷῼﬀ-ﬆﬓ-ﬗ';

function expandingLetters(): string[] {
  const ranges = [...EXPANDING.matchAll(/(.)(?:-(.))?/g)];
  return ranges.flatMap(([, from = '', to = from]) =>
    Array.from({ length: to.charCodeAt(0) - from.charCodeAt(0) + 1 }, (_, i) =>
      String.fromCharCode(from.charCodeAt(0) + i),
    ),
  );
}

function upper(text: Sql): string {
  const letters = expandingLetters();
  const capitals = `string_split('${letters.join(' ').toUpperCase()}', ' ')`;
  const byLetter = each(
    characters(text),
    (c) => `coalesce(${capitals}[instr('${letters.join('')}', ${c})], upper(${c}))`,
  );
  return `CASE WHEN ${isAscii(text)} OR NOT regexp_matches(${text}, '[${EXPANDING}]') THEN upper(${text}) ELSE ${joined(byLetter)} END`;
}

const CASED = String.raw`\p{Lu}\p{Ll}\p{Lt}`;
const IGNORED = "\\p{Mn}\\p{Me}\\p{Cf}\\p{Lm}\\p{Sk}''.:·’";

/** A sigma that ends a word has its own small form, and a dotted capital I keeps its dot. */
function lower(text: Sql): string {
  const finalSigma = `'([${CASED}][${IGNORED}]*)Σ([${IGNORED}]*(?:[^${CASED}${IGNORED}]|$))'`;
  const prepared = `replace(regexp_replace(${text}, ${finalSigma}, '\\1ς\\2', 'g'), 'İ', 'i\u0307')`;
  return `CASE WHEN ${isAscii(text)} THEN lower(${text}) ELSE lower(${prepared}) END`;
}

function capitalised(word: string): string {
  const first = `substring(${word}, 1, 1)`;
  const title = bind(
    upper(first),
    (capital) => `translate(substring(${capital}, 1, 1), 'ǄǇǊǱ', 'ǅǈǋǲ') || lower(substring(${capital}, 2))`,
  );
  // Georgian has capitals, but does not start words with them.
  const initial = `CASE WHEN ${first} BETWEEN 'ა' AND 'ჿ' THEN ${first} ELSE ${title} END`;
  return `${initial} || substring(${lower(word)}, CASE WHEN ${first} = 'İ' THEN 3 ELSE 2 END)`;
}

function initcap(text: Sql): string {
  const words = (change: (word: string) => string) =>
    bind(each(`string_split(${text}, ' ')`, change), (list) => joined(list, ' '));
  return `CASE WHEN ${isAscii(text)} THEN ${words((word) => `upper(${word}[1]) || lower(${word}[2:])`)} ELSE ${words(capitalised)} END`;
}

const conversion = (
  name: string,
  summary: string,
  examples: Scalar['examples'],
  sql: (text: Sql) => string,
): Scalar => ({
  name,
  summary,
  examples,
  takes: { text: 'string' },
  returns: 'string',
  duckdb: ([text]) => sql(text),
});

export const letterCase: Scalar[] = [
  { ...conversion('upper', 'In capitals.', { "upper('Straße')": 'STRASSE' }, upper), aliases: ['ucase'] },
  { ...conversion('lower', 'In small letters.', { "lower('ΟΔΟΣ É')": 'οδος é' }, lower), aliases: ['lcase'] },
  conversion(
    'initcap',
    'With a capital at the start and after each space, and small letters elsewhere.',
    { "initcap('éMILE o-neil')": 'Émile O-neil' },
    initcap,
  ),
];
