import { duckdbString } from '../../core/quote.ts';
import { literal } from '../../plan/expr.ts';
import type { Rendering, Scalar, Shorthand } from '../definition.ts';
import { raise } from '../duckdb.ts';
import { badArgument } from '../faults.ts';
import { constant, knownValue } from '../literals.ts';
import { plainText } from '../patterns/regex-characters.ts';

const likeSql: Rendering = (args) => {
  const [text, pattern] = args;
  const mark = args.at(2) ? constant(args[2], 'An ESCAPE') : '\\';
  if (mark.length !== 1) throw badArgument(`ESCAPE takes one character, not '${mark}'.`);
  const escaped = `(${text} LIKE ${pattern} ESCAPE ${duckdbString(mark)})`;
  const wellFormed = `^(?:[^${plainText(mark)}]|${plainText(mark)}[_%${plainText(mark)}])*$`;
  const complaint = "The pattern '{}' is invalid: its escape character may only come before %, _ or itself.";
  const known = knownValue(pattern.expr);
  if (known === undefined) {
    return `CASE WHEN regexp_matches(${pattern}, ${duckdbString(wellFormed)}) THEN ${escaped} WHEN ${text} IS NOT NULL THEN ${raise(complaint, pattern)} END`;
  }
  const escapes = known.split(mark + mark).flatMap((part) => part.split(mark).slice(1));
  if (escapes.some((after) => !/^[%_]/.test(after))) throw badArgument(complaint.replace('{}', () => known));
  return known.includes(mark) ? escaped : `(${text} LIKE ${pattern})`;
};

const LIKE_PARAMETERS = { text: 'string', pattern: 'string', 'escape?': 'string' } as const;

export const like: (Scalar | Shorthand)[] = [
  {
    name: 'like',
    usage: "text LIKE pattern [ESCAPE 'c']",
    summary: 'Whether all the text fits: `%` is any run of characters, `_` any one, and `\\` escapes them.',
    examples: { "'50%' LIKE '_0\\\\%'": true, "'a_b' LIKE 'a!_%' ESCAPE '!'": true },
    takes: LIKE_PARAMETERS,
    returns: 'boolean',
    fails: ([, pattern]) => knownValue(pattern) === undefined,
    duckdb: likeSql,
    spark: (args) => `(${args[0]} LIKE ${args[1]}${args.at(2) ? ` ESCAPE ${args[2]}` : ''})`,
  },
  {
    name: 'ilike',
    usage: "text ILIKE pattern [ESCAPE 'c']",
    summary: 'LIKE in any letter case.',
    examples: { "'Émile' ILIKE 'éM%'": true },
    takes: LIKE_PARAMETERS,
    means([text, pattern, ...mark], { call }) {
      const known = knownValue(pattern)?.toLowerCase();
      return call(
        'like',
        call('lower', text),
        known === undefined ? call('lower', pattern) : literal(known, 'string'),
        ...mark,
      );
    },
  },
];
