import { type Expr, literal } from '../../plan/expr.ts';
import { castTo } from '../casts/cast.ts';
import { castCanFail, convert } from '../casts/convert.ts';
import { narrowLiterals, requireCommonType, unify } from '../coercion.ts';
import { type Arguments, firstType, native, type Rendering, type Scalar, type Shorthand } from '../definition.ts';
import { as } from '../duckdb.ts';
import { typeMismatch } from '../faults.ts';

function coerceBranches(args: Arguments<Expr>): Expr[] {
  const isTest = (i: number) => i % 2 === 0 && i < args.length - 1;
  const type = requireCommonType(args.filter((_, i) => !isTest(i)).map((arg) => arg.type));
  return args.map((arg, i) => {
    if (!isTest(i)) return castTo(arg, type);
    if (arg.type === 'boolean' || arg.type === 'void') return castTo(arg, 'boolean');
    throw typeMismatch(`A condition must be boolean, not ${arg.type}.`);
  });
}

const branches: Rendering = (args) =>
  `CASE ${args.map((arg, i) => `${i % 2 === 1 ? 'THEN' : i === args.length - 1 ? 'ELSE' : 'WHEN'} ${arg}`).join(' ')} END`;

const extreme = (name: string, summary: string, examples: Scalar['examples']): Scalar => ({
  name,
  summary,
  examples,
  takes: { a: 'same', b: 'same', '...others': 'same' },
  overload(args) {
    const types = new Set(args.map(({ type }) => type).filter((type) => type !== 'void'));
    if (types.has('string') && types.size > 1) throw typeMismatch(`${name} cannot compare text with other types.`);
    return undefined;
  },
  returns: firstType,
  handlesNull: true,
  duckdb: native(name),
});

export const conditional: (Scalar | Shorthand)[] = [
  {
    name: 'case',
    usage: 'CASE WHEN test THEN value ... ELSE value END',
    summary: 'The value of the first branch whose test is true. Other branches are not evaluated.',
    examples: { 'CASE WHEN 1 > 2 THEN 1 / 0 ELSE 2 END': 2, "CASE 2 WHEN 1 THEN 'a' END": null },
    takes: { test: 'any', value: 'any', '...others': 'any' },
    coerce: coerceBranches,
    returns: ([, value]) => value.type,
    handlesNull: true,
    lazy: true,
    duckdb: branches,
    spark: branches,
  },
  {
    name: 'if',
    summary: 'One value if the test is true, and otherwise the other.',
    examples: { "if(NULL, 'a', 'b')": 'b' },
    takes: { test: 'any', value: 'any', otherwise: 'any' },
    means: (args, { call }) => call('case', ...args),
  },
  {
    name: 'coalesce',
    aliases: ['nvl', 'ifnull'],
    summary: 'The first value that is not NULL.',
    examples: { 'coalesce(NULL, 2, 3.5)': '2.0', "nvl(NULL, 'a')": 'a' },
    takes: { first: 'same', '...others': 'same' },
    returns: firstType,
    handlesNull: true,
    lazy: true,
    duckdb: native('coalesce'),
  },
  {
    name: 'nvl2',
    summary: 'One value if `test` is not NULL, and otherwise the other.',
    examples: { 'nvl2(NULL, 1, 2)': 2 },
    takes: { test: 'any', value: 'any', otherwise: 'any' },
    means: ([test, value, otherwise], { call }) => call('case', call('isnotnull', test), value, otherwise),
  },
  {
    name: 'nullif',
    summary: 'NULL if the two are equal, and otherwise `a`.',
    examples: { 'nullif(2, 2.0)': null, 'nullif(2, NULL)': 2 },
    takes: { a: 'any', b: 'any' },
    coerce: ([a, b]) => [a, ...unify(narrowLiterals([a, b])).slice(1)],
    returns: firstType,
    handlesNull: true,
    fails: ([a, b]) => castCanFail(a.type, b.type),
    duckdb: ([a, b], type) => `CASE WHEN ${convert(a, a.type, b.type)} = ${b} THEN ${as('NULL', type)} ELSE ${a} END`,
  },
  {
    name: 'nullifzero',
    summary: 'NULL for zero, and otherwise the value.',
    examples: { 'nullifzero(0)': null },
    takes: { value: 'any' },
    means: ([value], { call }) => call('nullif', value, literal(0, 'int')),
  },
  {
    name: 'zeroifnull',
    summary: 'Zero for NULL, and otherwise the value.',
    examples: { 'zeroifnull(NULL)': 0 },
    takes: { value: 'any' },
    means: ([value], { call }) => call('coalesce', value, literal(0, 'int')),
  },
  extreme('greatest', 'The largest value that is not NULL.', { 'greatest(1, NULL, 3)': 3 }),
  extreme('least', 'The smallest value that is not NULL.', { "least('b', 'a', NULL)": 'a' }),
  {
    name: 'raise_error',
    summary: 'Fails the query with this message.',
    examples: { "raise_error('no such plan')": /no such plan/ },
    takes: { message: 'string' },
    returns: 'void',
    handlesNull: true,
    fails: true,
    duckdb: ([message]) => as(`error(coalesce(${message}, 'null'))`, 'void'),
  },
  {
    name: 'assert_true',
    summary: 'NULL if the test is true, and otherwise fails the query.',
    examples: { 'assert_true(1 < 2)': null, "assert_true(1 > 2, 'too small')": /too small/ },
    takes: { test: 'boolean', 'message?': 'string' },
    means(args, { call }) {
      const message = args.at(1) ?? literal('The test of assert_true is not true.', 'string');
      return call('case', args[0], literal(null, 'void'), call('raise_error', message));
    },
  },
  {
    name: 'typeof',
    summary: "The name of the value's type.",
    examples: { 'typeof(1.5 * 2)': 'decimal(4,1)' },
    takes: { value: 'any' },
    means: ([value]) => literal(value.type, 'string'),
  },
];
