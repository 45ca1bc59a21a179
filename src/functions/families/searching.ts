import { native, type Rendering, type Scalar, type Shorthand } from '../definition.ts';
import { as, bind, characters, each, isAscii, joined, keep, raise, type Sql, unlessNull } from '../duckdb.ts';
import { knownNumber } from '../literals.ts';
import { onlyType } from '../signature.ts';

const test = (name: string, duckdb: string, summary: string, examples: Scalar['examples']): Scalar => ({
  name,
  summary,
  examples,
  takes: { text: 'string', part: 'string' },
  returns: 'boolean',
  duckdb: native(duckdb),
});

const locate: Rendering = (args) => {
  const [part, text, start] = args;
  if (args.length < 3) return as(`instr(${text}, ${part})`, 'int');
  const found = bind(
    `instr(substring(${text}, ${start}), ${part})`,
    (at) => `CASE WHEN ${at} > 0 THEN ${at} + ${start} - 1 ELSE 0 END`,
  );
  const position = `CASE WHEN ${start} < 1 THEN 0 WHEN ${part} = '' THEN 1 ELSE ${found} END`;
  return as(`CASE WHEN ${start} IS NULL THEN 0 ELSE ${unlessNull([part, text], position)} END`, 'int');
};

/** Occurrences may overlap, as they do for Spark. */
const substringIndex: Rendering = ([text, delimiter, count]) => {
  const starts = keep(
    `range(1, length(${text}) + 1)`,
    (i) => `substring(${text}, ${i}, length(${delimiter})) = ${delimiter}`,
  );
  const cut = (at: string) =>
    `CASE WHEN ${at} IS NULL THEN ${text} WHEN ${count} > 0 THEN substring(${text}, 1, ${at} - 1) ELSE substring(${text}, ${at} + length(${delimiter})) END`;
  // One character cannot overlap itself, so the lengths of the parts give its positions.
  const byParts = bind(`string_split(${text}, ${delimiter})`, (parts) => {
    const before = `CASE WHEN ${count} > 0 THEN ${count} ELSE len(${parts}) + ${count} END`;
    const lengths = each(`${parts}[:${before}]`, (part) => `length(${part}) + 1`);
    return `CASE WHEN abs(${count}::BIGINT) < len(${parts}) THEN ${as(`list_sum(${lengths})`, 'bigint')} END`;
  });
  const position = `CASE WHEN length(${delimiter}) = 1 THEN ${byParts} ELSE ${starts}[${count}] END`;
  return unlessNull(
    [text, delimiter, count],
    `CASE WHEN ${delimiter} = '' OR ${count} = 0 THEN '' ELSE ${bind(position, cut)} END`,
  );
};

/** DuckDB compares bytes, so each distinct character is first given a one-byte stand-in. */
function editDistance(a: Sql, b: Sql): string {
  const mapped = bind(joined(`list_distinct(${characters(`${a} || ${b}`)})`), (alphabet) => {
    const narrow = (text: Sql) =>
      `translate(${text}, ${alphabet}, ${joined(each('range(1, 128)', (i) => `chr(${i}::INTEGER)`))})`;
    const refusal = raise('levenshtein is not supported on over 127 distinct characters, as in {}.', a);
    return `CASE WHEN length(${alphabet}) > 127 THEN ${refusal} ELSE levenshtein(${narrow(a)}, ${narrow(b)}) END`;
  });
  return `CASE WHEN ${isAscii(a)} AND ${isAscii(b)} THEN levenshtein(${a}, ${b}) ELSE ${mapped} END`;
}

const soundex: Rendering = ([text]) => {
  const letters = 'ABCDEFGHIJKLMNOPQRSTUVWXYZ';
  const plain = `upper(regexp_replace(${text}, '[^a-zA-Z]', 'A', 'g'))`;
  // H and W, coded 7, do not part equal codes; vowels, coded 0, do.
  const codes = bind(
    `translate(${plain}, '${letters}', '01230127022455012623017202')`,
    (all) => `${all}[1] || replace(${all}[2:], '7', '')`,
  );
  const runs = bind(characters(codes), (list) =>
    keep(list, (code, i) => `${i} > 1 AND ${code} <> '0' AND ${code} <> ${list}[${i} - 1]`),
  );
  return `CASE WHEN regexp_matches(${text}, '^[a-zA-Z]') THEN upper(${text}[1]) || rpad(${joined(runs)}, 3, '0') ELSE ${text} END`;
};

export const searching: (Scalar | Shorthand)[] = [
  test('contains', 'contains', 'Whether the part occurs in the text.', { "contains('Spark', 'par')": true }),
  test('startswith', 'starts_with', 'Whether the text starts with the part.', { "startswith('Spark', 'sp')": false }),
  test('endswith', 'ends_with', 'Whether the text ends with the part.', { "endswith('Spark', '')": true }),
  {
    name: 'locate',
    aliases: ['position'],
    summary: 'The position of the first occurrence at or after `start`, or 0. Also `position(part IN text)`.',
    examples: { "locate('a', 'banana', 3)": 4, "position('x' IN 'abc')": 0 },
    takes: { part: 'string', text: 'string', 'start?': 'int' },
    returns: 'int',
    handlesNull: true,
    duckdb: locate,
  },
  {
    name: 'instr',
    summary: 'The position of the first occurrence, or 0.',
    examples: { "instr('née', 'e')": 3 },
    takes: { text: 'string', part: 'string' },
    returns: 'int',
    duckdb: ([text, part]) => as(`instr(${text}, ${part})`, 'int'),
  },
  {
    name: 'find_in_set',
    summary: 'The position of an item in a comma-separated list, or 0.',
    examples: { "find_in_set('b', 'a,b,c')": 2 },
    takes: { item: 'string', list: 'string' },
    returns: 'int',
    duckdb: ([item, list]) =>
      unlessNull([item, list], `coalesce(list_position(string_split(${list}, ','), ${item}), 0)`),
  },
  {
    name: 'split_part',
    summary: 'The `n`th part between delimiters, from the end if `n` is negative; empty if there is none.',
    examples: { "split_part('a.b.c', '.', -1)": 'c' },
    takes: { text: 'string', delimiter: 'string', n: 'int' },
    returns: 'string',
    fails: ([, , n]) => !knownNumber(n),
    duckdb([text, delimiter, n]) {
      const parts = `CASE WHEN ${delimiter} = '' THEN [${text}] ELSE string_split(${text}, ${delimiter}) END`;
      const part = `coalesce((${parts})[${n}], '')`;
      const checked = `CASE WHEN ${n} = 0 THEN ${raise('The index 0 is invalid: the first part is 1.')} ELSE ${part} END`;
      return unlessNull([text, delimiter, n], knownNumber(n) ? part : checked);
    },
  },
  {
    name: 'substring_index',
    summary: 'The text before the `count`th delimiter, or after it counting from the end if `count` is negative.',
    examples: {
      "substring_index('www.apache.org', '.', 2)": 'www.apache',
      "substring_index('a::b::c', '::', -1)": 'c',
    },
    takes: { text: 'string', delimiter: 'string', count: 'int' },
    returns: 'string',
    duckdb: substringIndex,
  },
  {
    name: 'levenshtein',
    summary: 'The number of single-character edits from one string to the other.',
    examples: { "levenshtein('kitten', 'sitting')": 3, "levenshtein('né', 'ne')": 1 },
    takes: { a: 'string', b: 'string' },
    returns: 'int',
    fails: true,
    duckdb: ([a, b]) => as(editDistance(a, b), 'int'),
  },
  {
    name: 'soundex',
    summary: 'A code for how an English name sounds.',
    examples: { "soundex('Ashcraft')": 'A261' },
    takes: { text: 'string' },
    overload: onlyType('string'),
    returns: 'string',
    duckdb: soundex,
  },
];
