import { arrayOf, isArray } from '../../core/types.ts';
import { type Expr, literal } from '../../plan/expr.ts';
import { castTo } from '../casts/cast.ts';
import { unify } from '../coercion.ts';
import { firstType, infix, native, type Operand, type Scalar, type Shorthand } from '../definition.ts';
import {
  as,
  bind,
  characters,
  each,
  isAscii,
  joined,
  raise,
  type Sql,
  share,
  unlessNull,
  withoutNulls,
} from '../duckdb.ts';
import { typeMismatch } from '../faults.ts';
import { knownNumber, knownValue } from '../literals.ts';

const SPACE = literal(' ', 'string');

function asText(arg: Expr): Expr {
  if (isArray(arg.type)) throw typeMismatch(`Text cannot be joined with a value of type ${arg.type}.`);
  return castTo(arg, 'string');
}

/** Spark counts a negative start from the end, and takes the length from there even if that is before the text. */
function substring(text: Sql, start: Sql, length?: Sql): string {
  const offset = `(CASE WHEN ${start} > 0 THEN ${start} - 1 WHEN ${start} < 0 THEN length(${text}) + ${start} ELSE 0 END)::BIGINT`;
  const cut = share(offset, (from) => {
    const count = `greatest(least(${from}, 0) + ${length ?? 2 ** 31 - 1}, 0)`;
    return `substring(${text}, greatest(${from}, 0) + 1, ${count})`;
  });
  return unlessNull([start, ...(length ? [length] : [])], cut);
}

/** Joins strings that are not NULL. DuckDB's own way needs a constant separator. */
export function joinedBy(list: Sql, separator: Operand): string {
  const known = knownValue(separator.expr);
  if (known !== undefined) return joined(list, known);
  return `substring(${joined(each(list, (item) => `${separator} || ${item}`))}, length(${separator}) + 1)`;
}

const trimming = (name: string, side: string, duckdb: string, examples: Scalar['examples']): Scalar => ({
  name,
  summary: `Removes spaces, or any of the given characters, from ${side}.`,
  examples,
  takes: { text: 'string', 'characters?': 'string' },
  returns: 'string',
  // DuckDB's default also removes other kinds of space.
  duckdb: (args) => `${duckdb}(${args[0]}, ${args.at(1) ?? "' '"})`,
});

const oneSided = (name: string, side: 'LEADING' | 'TRAILING', duckdb: string): Scalar => ({
  ...trimming(name, '', duckdb, undefined),
  summary: undefined,
  spark: (args) => (args.at(1) ? `TRIM(${side} ${args[1]} FROM ${args[0]})` : `${duckdb}(${args[0]})`),
});

/** With two arguments, these take the characters first. */
const trimCall = (name: string, target: string, summary: string, examples: Scalar['examples']): Shorthand => ({
  name,
  usage: `${name}([characters, ]text)`,
  summary,
  examples,
  takes: { first: 'string', 'second?': 'string' },
  means: (args, { call }) => call(target, ...args.toReversed()),
});

const padding = (name: 'lpad' | 'rpad', side: string, gives: string): Scalar => ({
  name,
  summary: `Pads on the ${side} to a length, or cuts longer text to it.`,
  examples: { [`${name}('ab', 5, 'xy')`]: gives, [`${name}('abc', 2)`]: 'ab' },
  takes: { text: 'string', length: 'int', 'padding?': 'string' },
  coerce: (args) => [args[0], args[1], args.at(2) ?? SPACE],
  returns: 'string',
  duckdb([text, length, pad]) {
    const padded = `${name}(${text}, ${length}, ${pad})`;
    return knownValue(pad.expr)
      ? padded
      : `CASE WHEN ${pad} = '' THEN ${substring(text, '1', length)} ELSE ${padded} END`;
  },
});

const measure = (name: string, summary: string, gives: number, sql: (text: Sql) => string): Scalar => ({
  name,
  summary,
  examples: { [`${name}('né')`]: gives },
  takes: { text: 'string' },
  returns: 'int',
  duckdb: ([text]) => as(sql(text), 'int'),
});

export const string: (Scalar | Shorthand)[] = [
  {
    name: 'concat',
    summary: 'Joins strings, or arrays, end to end, as `a || b` does. NULL if any is NULL.',
    examples: { "concat('a', 1, 2.50)": 'a12.50', "'a' || NULL": null, 'concat(array(1), array(2))': [1, 2] },
    takes: { '...values': 'any' },
    overload: (args) => (args.length === 0 ? literal('', 'string') : undefined),
    coerce: (args) => (args.every(({ type }) => isArray(type)) ? unify(args) : args.map(asText)),
    returns: firstType,
    duckdb: infix('||'),
  },
  {
    name: 'concat_ws',
    summary: 'Joins strings, and arrays of them, with a separator. NULLs are skipped.',
    examples: { "concat_ws('/', 'a', NULL, array('b', 'c'))": 'a/b/c' },
    takes: { separator: 'string', '...values': 'any' },
    coerce: (args) => args.map((arg) => castTo(arg, isArray(arg.type) ? arrayOf('string') : 'string')),
    returns: 'string',
    handlesNull: true,
    duckdb([separator, ...values]) {
      if (!values.some(({ type }) => isArray(type))) return `concat_ws(${separator}, ${values.join(', ') || "''"})`;
      const lists = values.map((value) => (isArray(value.type) ? value : `[${value}]`));
      return joinedBy(withoutNulls(`list_concat([]::VARCHAR[], ${lists.join(', ')})`), separator);
    },
  },
  {
    ...measure('length', 'The number of code points.', 2, (text) => `length(${text})`),
    aliases: ['len', 'char_length', 'character_length'],
  },
  measure('octet_length', 'The number of bytes in UTF-8.', 3, (text) => `strlen(${text})`),
  measure('bit_length', 'The number of bits in UTF-8.', 24, (text) => `strlen(${text}) * 8`),
  {
    name: 'substring',
    aliases: ['substr'],
    summary: 'Part of the text. Positions start at 1, and a negative one counts from the end.',
    examples: { "substr('Spark', 2, 3)": 'par', "substr('Spark', -2)": 'rk', "substr('Spark', 0, 2)": 'Sp' },
    takes: { text: 'string', start: 'int', 'length?': 'int' },
    returns: 'string',
    duckdb(args, type) {
      const isPlain = args.slice(1).every((arg) => knownNumber(arg) > 0);
      return isPlain ? native('substring')(args, type) : substring(args[0], args[1], args.at(2));
    },
  },
  {
    name: 'left',
    summary: 'The first characters.',
    examples: { "left('Spark', 2)": 'Sp', "left('Spark', -1)": '' },
    takes: { text: 'string', length: 'int' },
    means: ([text, length], { call }) => call('substring', text, literal(1, 'int'), length),
  },
  {
    name: 'right',
    summary: 'The last characters.',
    examples: { "right('Spark', 2)": 'rk' },
    takes: { text: 'string', length: 'int' },
    returns: 'string',
    duckdb: ([text, length]) =>
      unlessNull([length], `substring(${text}, greatest(length(${text}) - ${length}, 0) + 1)`),
  },
  trimming('btrim', 'both ends', 'trim', { "btrim('xxaxx', 'x')": 'a' }),
  oneSided('trim_leading', 'LEADING', 'ltrim'),
  oneSided('trim_trailing', 'TRAILING', 'rtrim'),
  trimCall('trim', 'btrim', 'Removes spaces from both ends. Also `TRIM(BOTH characters FROM text)`.', {
    "trim(' a\\t ')": 'a\t',
  }),
  trimCall('ltrim', 'trim_leading', 'Removes spaces from the start.', {
    "ltrim(' a ')": 'a ',
    "TRIM(LEADING '0' FROM '0070')": '70',
  }),
  trimCall('rtrim', 'trim_trailing', 'Removes spaces from the end.', { "rtrim(' a ')": ' a' }),
  padding('lpad', 'left', 'xyxab'),
  padding('rpad', 'right', 'abxyx'),
  {
    name: 'repeat',
    summary: 'The text several times over.',
    examples: { "repeat('ab', 2)": 'abab' },
    takes: { text: 'string', times: 'int' },
    returns: 'string',
    duckdb: native('repeat'),
  },
  {
    name: 'space',
    summary: 'A run of spaces.',
    examples: { 'space(2)': '  ' },
    takes: { length: 'int' },
    means: ([length], { call }) => call('repeat', SPACE, length),
  },
  {
    name: 'reverse',
    summary: 'The code points of a string, or the elements of an array, backwards.',
    examples: { "reverse('née')": 'eén', 'reverse(array(1, 2))': [2, 1] },
    takes: { value: 'any' },
    coerce: ([value]) => [isArray(value.type) ? value : asText(value)],
    returns: firstType,
    // DuckDB's own reverse keeps combining marks, and CR LF, together.
    duckdb: ([value], type) =>
      isArray(type)
        ? `list_reverse(${value})`
        : `CASE WHEN ${isAscii(value)} THEN reverse(${value}) ELSE ${bind(`list_reverse(${characters(value)})`, joined)} END`,
  },
  {
    name: 'replace',
    summary: 'Replaces every occurrence, by default with nothing.',
    examples: { "replace('a.b.c', '.', '-')": 'a-b-c' },
    takes: { text: 'string', search: 'string', 'replacement?': 'string' },
    returns: 'string',
    duckdb: (args) => `replace(${args[0]}, ${args[1]}, ${args.at(2) ?? "''"})`,
  },
  {
    name: 'translate',
    summary: 'Replaces each character of `from` by the one at its position in `to`, or drops it.',
    examples: { "translate('a-b.c', 'ab.', 'AB')": 'A-Bc' },
    takes: { text: 'string', from: 'string', to: 'string' },
    returns: 'string',
    duckdb: native('translate'),
  },
  {
    name: 'overlay',
    usage: 'overlay(text PLACING other FROM start [FOR length])',
    summary: 'Writes one string over part of another.',
    examples: { "overlay('Spark SQL' PLACING '_' FROM 6)": 'Spark_SQL' },
    takes: { text: 'string', other: 'string', start: 'int', 'length?': 'int' },
    returns: 'string',
    duckdb(args) {
      const [text, other, start] = args;
      const length = args.at(3)
        ? `CASE WHEN ${args[3]} < 0 THEN length(${other}) ELSE ${args[3]} END`
        : `length(${other})`;
      const tail = share(`(${start} + ${length})`, (from) => substring(text, from));
      return `(${substring(text, '1', `(${start}::BIGINT - 1)`)} || ${other} || ${tail})`;
    },
  },
  {
    name: 'mask',
    summary: 'Hides capitals as `X`, small letters as `x` and digits as `n`.',
    examples: { "mask('Ab-12')": 'Xx-nn' },
    takes: { text: 'string' },
    returns: 'string',
    duckdb([text]) {
      const hide = (sql: Sql, kind: string, by: string) => `regexp_replace(${sql}, '\\p{${kind}}', '${by}', 'g')`;
      return hide(hide(hide(text, 'Ll', 'x'), 'Lu', 'X'), 'Nd', 'n');
    },
  },
  {
    name: 'elt',
    summary: 'The `n`th of the values, as text.',
    examples: { "elt(2, 'a', 'b')": 'b' },
    takes: { n: 'int', first: 'string', '...others': 'string' },
    returns: 'string',
    handlesNull: true,
    fails: true,
    duckdb: ([n, ...values]) =>
      `CASE ${values.map((value, i) => `WHEN ${n} = ${i + 1} THEN ${value}`).join(' ')} ELSE ${raise(`The index {} is out of bounds for ${values.length} values.`, n)} END`,
  },
];
