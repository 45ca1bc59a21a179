import { duckdbString } from '../../core/quote.ts';
import { literal } from '../../plan/expr.ts';
import type { Operand, Rendering, Scalar, Shorthand } from '../definition.ts';
import { as, bind, each, raise, type Sql } from '../duckdb.ts';
import { badArgument, unsupported } from '../faults.ts';
import { constant, knownValue } from '../literals.ts';
import { FINAL_BREAK, type Regex, translateRegex } from '../patterns/regex.ts';
import { unlessAstral, utf16Length } from '../utf16.ts';

const regexOf = (pattern: Operand) => translateRegex(constant(pattern, 'A regular expression'));
const sourceOf = (regex: Regex, options?: Parameters<Regex['source']>[0]) => duckdbString(regex.source(options));

/**
 * Where a `$` matches just before the text's final line break, the same matches are found without that break.
 * `search` finds the first match or all of them, and `restore` puts the break back into a result that keeps it.
 */
function aroundFinalBreak(
  text: Sql,
  regex: Regex,
  scope: 'first' | 'all',
  search: (text: Sql) => string,
  restore = false,
) {
  if (!regex.hasDollar) return search(text);
  const [finder, finalBreak] = [scope === 'all' ? 'regexp_extract_all' : 'regexp_extract', `'${FINAL_BREAK}\\z'`];
  const loose = sourceOf(regex, { loose: true });
  const matters = `${finder}(${text}, ${loose}) <> ${finder}(${text}, ${sourceOf(regex)})`;
  const lineBreak = `regexp_extract(${text}, ${finalBreak})`;
  const shortened = `${search(`regexp_replace(${text}, ${finalBreak}, '')`)}${restore ? ` || ${lineBreak}` : ''}`;
  const refusal = raise(
    `A "$" that matches both before and after the final line break of '{}' is not supported. Use \\z.`,
    text,
  );
  const matchesAgain = scope === 'all' ? `WHEN regexp_matches(${lineBreak}, ${loose}) THEN ${refusal} ` : '';
  return `CASE WHEN regexp_matches(${text}, ${finalBreak}) THEN CASE WHEN NOT ${matters} THEN ${search(text)} ${matchesAgain}ELSE ${shortened} END ELSE ${search(text)} END`;
}

function requireGroup(regex: Regex, group: number): number {
  if (group >= 0 && group < regex.groups.length) return group;
  throw badArgument(`The regular expression has ${regex.groups.length - 1} groups, so there is no group ${group}.`);
}

const extraction =
  (scope: 'first' | 'all'): Rendering =>
  (args) => {
    const regex = regexOf(args[1]);
    const group = requireGroup(regex, args.at(2) ? Number(constant(args[2], 'A group number')) : 1);
    const wanted = `${sourceOf(regex, { captured: [group] })}, ${Math.min(group, 1)}`;
    if (scope === 'first')
      return aroundFinalBreak(args[0], regex, scope, (text) => `regexp_extract(${text}, ${wanted})`);
    if (regex.canBeEmpty && regex.hasAssertion) throw unsupported('Finding every match of an anchor or boundary');
    const all = aroundFinalBreak(args[0], regex, scope, (text) =>
      each(`regexp_extract_all(${text}, ${wanted})`, (match) => `coalesce(${match}, '')`),
    );
    return regex.canBeEmpty ? unlessAstral(args[0], all) : all;
  };

/** Java's replacement text, as plain text and group numbers. */
function replacementParts(replacement: string, regex: Regex): (string | number)[] {
  return [...replacement.matchAll(/\\(.)|\$\{(\w+)\}|\$(\d+)|(.)/gsu)].flatMap(([, escaped, name, digits, plain]) => {
    if (plain === '$' || plain === '\\')
      throw badArgument(
        `The replacement '${replacement}' has a stray "${plain}".`,
        `Write \\${plain} for the character itself.`,
      );
    if (name) return requireGroup(regex, regex.groups.indexOf(name));
    if (!digits) return escaped ?? plain ?? [];
    let length = 1;
    while (length < digits.length && Number(digits.slice(0, length + 1)) < regex.groups.length) length++;
    return [requireGroup(regex, Number(digits.slice(0, length))), ...digits.slice(length)];
  });
}

function replacer(regex: Regex, replacement: Operand): { captured: number[]; rewrite: string; addsText: boolean } {
  const known = knownValue(replacement.expr);
  if (known === undefined) {
    const refusal = raise("A replacement that is not a literal may not hold $ or \\, as '{}' does.", replacement);
    const rewrite = `CASE WHEN regexp_matches(${replacement}, '[$\\\\]') THEN ${refusal} ELSE ${replacement} END`;
    return { captured: [], rewrite, addsText: true };
  }
  const parts = replacementParts(known, regex);
  const captured = [...new Set(parts.filter((part) => typeof part === 'number'))].filter(Boolean).sort((a, b) => a - b);
  if (captured.length > 9) throw unsupported('A replacement that uses over nine groups');
  const rewrite = parts.map((part) =>
    typeof part === 'number' ? `\\${captured.indexOf(part) + 1}` : part.replace('\\', '\\\\'),
  );
  return {
    captured,
    rewrite: duckdbString(rewrite.join('')),
    addsText: parts.some((part) => typeof part === 'string'),
  };
}

const replace: Rendering = (args) => {
  const regex = regexOf(args[1]);
  const { captured, rewrite, addsText } = replacer(regex, args[2]);
  if (addsText && regex.hasAdjacentEmptyMatch) {
    throw unsupported(
      'Replacing a pattern that can match both some text and none',
      'Use + in place of *, or start it with ^.',
    );
  }
  const replaced = (subject: Sql) =>
    aroundFinalBreak(
      subject,
      regex,
      'all',
      (text) => `regexp_replace(${text}, ${sourceOf(regex, { captured })}, ${rewrite}, 'g')`,
      true,
    );
  const start = args.at(3) ? Number(constant(args[3], 'A position')) : 1;
  if (start === 1)
    return addsText && regex.source() === '' ? unlessAstral(args[0], replaced(args[0])) : replaced(args[0]);
  if (start < 1) throw badArgument(`The position must be positive, not ${start}.`);
  const [head, tail] = [`substring(${args[0]}, 1, ${start - 1})`, `substring(${args[0]}, ${start})`];
  return unlessAstral(
    args[0],
    `CASE WHEN length(${args[0]}) < ${start} THEN ${args[0]} ELSE ${head} || ${bind(tail, replaced)} END`,
  );
};

const split: Rendering = (args) => {
  const [text, pattern] = args;
  const regex = regexOf(pattern);
  const source = regex.source();
  if (source !== '' && (regex.canBeEmpty || regex.hasAssertion)) {
    throw unsupported(
      'Splitting at an anchor, a boundary or a pattern that can match no text',
      "Use + in place of *, and '[|]' for a bar.",
    );
  }
  const isPlain = /^(?:[\p{L}\p{N} _,;/@#=%]|\\[^\w])*$/u.test(source);
  const cut = isPlain
    ? `string_split(${text}, ${duckdbString(source.replace(/\\(.)/g, '$1'))})`
    : `string_split_regex(${text}, ${duckdbString(source)})`;
  const all = source === '' ? bind(cut, (parts) => `CASE WHEN len(${parts}) = 0 THEN [''] ELSE ${parts} END`) : cut;
  const limit = args.at(2) ? Number(constant(args[2], 'A limit')) : 0;
  if (limit <= 0) return all;
  if (limit > 100) throw unsupported('A limit of over 100 parts');
  const head = duckdbString(`^${`(?s:.*?)(?:${source || '(?s:.)'})`.repeat(limit - 1)}`);
  return bind(
    all,
    (parts) =>
      `CASE WHEN len(${parts}) > ${limit} THEN list_append(${parts}[:${limit - 1}], regexp_replace(${text}, ${head}, '')) ELSE ${parts} END`,
  );
};

const usesDollar: Scalar['fails'] = ([, pattern]) => /\$|\\Z/.test(knownValue(pattern) ?? '');

export const matching: (Scalar | Shorthand)[] = [
  {
    name: 'rlike',
    aliases: ['regexp', 'regexp_like'],
    usage: 'text RLIKE regex',
    summary: 'Whether the regular expression matches somewhere in the text.',
    examples: { "'a12' RLIKE '\\\\d{2}$'": true, "regexp_like('É', '(?i)é')": false },
    takes: { text: 'string', regex: 'string' },
    returns: 'boolean',
    duckdb: ([text, pattern]) => `regexp_matches(${text}, ${sourceOf(regexOf(pattern), { loose: true })})`,
  },
  {
    name: 'regexp_extract',
    summary: 'A group of the first match, by default group 1; empty if nothing matches.',
    examples: { "regexp_extract('100-200', '(\\\\d+)-(\\\\d+)', 2)": '200', "regexp_extract('ab\\n', '.$', 0)": 'b' },
    takes: { text: 'string', regex: 'string', 'group?': 'int' },
    returns: 'string',
    duckdb: extraction('first'),
  },
  {
    name: 'regexp_extract_all',
    summary: 'That group of every match.',
    examples: { "regexp_extract_all('a1 b22', '[a-z](\\\\d+)')": ['1', '22'] },
    takes: { text: 'string', regex: 'string', 'group?': 'int' },
    returns: 'array<string>',
    fails: usesDollar,
    duckdb: extraction('all'),
  },
  {
    name: 'regexp_substr',
    summary: 'The first match, or NULL.',
    examples: { "regexp_substr('a12', '\\\\d+')": '12' },
    takes: { text: 'string', regex: 'string' },
    means: (args, { call }) =>
      call('nullif', call('regexp_extract', ...args, literal(0, 'int')), literal('', 'string')),
  },
  {
    name: 'regexp_count',
    summary: 'The number of matches.',
    examples: { "regexp_count('banana', 'an')": 2 },
    takes: { text: 'string', regex: 'string' },
    means: (args, { call }) => call('size', call('regexp_extract_all', ...args, literal(0, 'int'))),
  },
  {
    name: 'regexp_instr',
    summary: 'The position of the first match, or 0.',
    examples: { "regexp_instr('ab12', '\\\\d')": 3 },
    takes: { text: 'string', regex: 'string' },
    returns: 'int',
    duckdb([text, pattern]) {
      const source = regexOf(pattern).source({ loose: true });
      const before = `regexp_extract(${text}, ${duckdbString(`^((?s:.*?))(?:${source})`)}, 1)`;
      return as(
        `(${utf16Length(before)} + 1) * ${as(`regexp_matches(${text}, ${duckdbString(source)})`, 'int')}`,
        'int',
      );
    },
  },
  {
    name: 'regexp_replace',
    summary: 'Replaces every match. `$1` in the replacement stands for group 1.',
    examples: {
      "regexp_replace('a-b c-d', '(\\\\w)-(\\\\w)', '$2$1')": 'ba dc',
      "regexp_replace('a \\n', '\\\\s+$', '')": 'a',
    },
    takes: { text: 'string', regex: 'string', replacement: 'string', 'start?': 'int' },
    returns: 'string',
    fails: (args, type) => knownValue(args[2]) === undefined || usesDollar(args, type),
    duckdb: replace,
  },
  {
    name: 'split',
    summary: 'Cuts the text at each match, into at most `limit` parts. Empty parts are kept.',
    examples: {
      "split('a,,b,', ',')": ['a', '', 'b', ''],
      "split('a  b c', ' +', 2)": ['a', 'b c'],
      "split('ab', '')": ['a', 'b'],
    },
    takes: { text: 'string', regex: 'string', 'limit?': 'int' },
    returns: 'array<string>',
    duckdb: split,
  },
];
