import { isArray } from '../../core/types.ts';
import { narrowLiterals, unify } from '../coercion.ts';
import { infix, type Operand, type Rendering, type Scalar } from '../definition.ts';
import { share } from '../duckdb.ts';
import { unsupported } from '../faults.ts';

const comparison = (name: string, summary: string, examples: Scalar['examples']): Scalar => ({
  name,
  usage: `a ${name} b`,
  summary,
  examples,
  takes: { a: 'any', b: 'any' },
  coerce(args) {
    // DuckDB orders a NULL element last, and Spark first.
    if (isArray(args[0].type) && /^[<>]=?$/.test(name)) throw unsupported(`Comparing arrays with ${name}`);
    return unify(narrowLiterals(args));
  },
  returns: 'boolean',
  duckdb: infix(name),
  spark: infix(name),
});

/**
 * DuckDB evaluates every operand, so one that can fail is kept from the rows that earlier ones have decided.
 * Halving the operands keeps a long chain shallow.
 */
function shortCircuit(operator: 'AND' | 'OR', args: readonly Operand[]): string {
  if (!args.slice(1).some((arg) => arg.canFail())) return `(${args.join(` ${operator} `)})`;
  const [decides, decided] = operator === 'AND' ? ['NOT ', 'FALSE'] : ['', 'TRUE'];
  const half = Math.ceil(args.length / 2);
  const [earlier, later] = [shortCircuit(operator, args.slice(0, half)), shortCircuit(operator, args.slice(half))];
  const guarded = (known: string) =>
    `(${known} ${operator} CASE WHEN ${decides}${known} THEN ${decided} ELSE ${later} END)`;
  // Repeating a much shorter side, and never putting a much longer one inside a lambda, keeps deep nests from doubling.
  return earlier.length * 2 > later.length ? share(earlier, guarded) : guarded(earlier);
}

const connective = (operator: 'AND' | 'OR', summary: string, examples: Scalar['examples']): Scalar => ({
  name: operator.toLowerCase(),
  usage: `a ${operator} b`,
  summary,
  examples,
  takes: { a: 'boolean', '...others': 'boolean' },
  returns: 'boolean',
  handlesNull: true,
  lazy: true,
  duckdb: (args) => shortCircuit(operator, args),
  spark: infix(operator),
});

const nullTest = (name: string, test: string, examples: Scalar['examples']): Scalar => ({
  name,
  summary: `The same as \`value ${test}\`.`,
  examples,
  takes: { value: 'any' },
  returns: 'boolean',
  handlesNull: true,
  duckdb: ([value]) => `(${value} ${test})`,
  spark: ([value]) => `(${value} ${test})`,
});

const negation: Rendering = ([value]) => `(NOT ${value})`;
const membership: Rendering = ([value, ...list]) => `(${value} IN (${list.join(', ')}))`;

export const logic: Scalar[] = [
  {
    ...comparison('=', 'Equal. NaN equals itself, and text beside a number is read as a number.', {
      "'07' = 7": true,
      "double('NaN') = double('NaN')": true,
    }),
    aliases: ['=='],
  },
  { ...comparison('<>', 'Not equal.', { '1 <> 1.0': false, '1 != NULL': null }), aliases: ['!='] },
  comparison('<', 'Less. Text is ordered by code point.', { "'Z' < 'a'": true }),
  comparison('<=', 'Less or equal.', { "DATE '2020-01-31' <= '2020-02-01'": true }),
  comparison('>', 'Greater. NaN is greater than any other number.', { "double('NaN') > double('Infinity')": true }),
  comparison('>=', 'Greater or equal.', { '2 >= 2.5': false }),
  {
    ...comparison('<=>', 'Equal, with NULL equal to NULL.', { 'NULL <=> NULL': true, '1 <=> NULL': false }),
    aliases: ['equal_null'],
    handlesNull: true,
    duckdb: infix('IS NOT DISTINCT FROM'),
  },
  connective('AND', 'True if both are. `b` is not evaluated where `a` is false.', {
    'NULL AND false': false,
    'NULL AND true': null,
  }),
  connective('OR', 'True if either is. `b` is not evaluated where `a` is true.', { 'NULL OR true': true }),
  {
    name: 'not',
    aliases: ['!'],
    usage: 'NOT a',
    summary: 'The opposite.',
    examples: { 'NOT true': false },
    takes: { a: 'boolean' },
    returns: 'boolean',
    duckdb: negation,
    spark: negation,
  },
  nullTest('isnull', 'IS NULL', { 'isnull(NULL)': true }),
  nullTest('isnotnull', 'IS NOT NULL', { "isnotnull('')": true }),
  {
    name: 'in',
    usage: 'value IN (a, ...)',
    summary: 'Whether the value is in the list; NULL if it is not and the list holds a NULL.',
    examples: { '2 IN (1, 2.0)': true, '3 IN (1, NULL)': null },
    takes: { value: 'same', first: 'same', '...others': 'same' },
    returns: 'boolean',
    handlesNull: true,
    duckdb: membership,
    spark: membership,
  },
];
