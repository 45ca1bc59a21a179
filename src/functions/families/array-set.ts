import { arrayOf, type SqlType } from '../../core/types.ts';
import type { Expr } from '../../plan/expr.ts';
import { castTo } from '../casts/cast.ts';
import { requireCommonType, unify } from '../coercion.ts';
import { type Arguments, firstType, type Scalar } from '../definition.ts';
import { as, keep, type Sql, unlessNull } from '../duckdb.ts';
import { typeMismatch } from '../faults.ts';
import { elementType, firstOccurrences } from './array.ts';

/** Unlike a comparison, these do not read text as the other side's type. */
function requireAlike(a: SqlType, b: SqlType): void {
  const isText = (type: SqlType) => type.includes('string');
  if (isText(a) !== isText(b) && !`${a}${b}`.includes('void'))
    throw typeMismatch(`The types ${a} and ${b} do not match.`, 'Add a CAST.');
}

function arrayAndValue(args: Arguments<Expr>): Expr[] {
  const [array, value] = args;
  requireAlike(elementType(args), value.type);
  const type = requireCommonType([elementType(args), value.type]);
  return [castTo(array, arrayOf(type)), castTo(value, type)];
}

type Formula = (a: Sql, b: Sql) => string;

const withValue = (name: string, summary: string, examples: Scalar['examples'], formula: Formula): Scalar => ({
  name,
  summary,
  examples,
  takes: { array: 'array', value: 'any' },
  coerce: arrayAndValue,
  returns: firstType,
  duckdb: ([array, value]) => unlessNull([array, value], formula(array, value)),
});

const adding = (name: string, summary: string, gives: number[], formula: Formula): Scalar => ({
  ...withValue(name, summary, { [`${name}(array(1), 2)`]: gives }, formula),
  handlesNull: true,
  duckdb: ([array, value]) => `(${formula(array, `[${value}]`)})`,
});

const ofTwo = (name: string, summary: string, gives: number[] | boolean, formula: Formula): Scalar => ({
  name,
  summary,
  examples: { [`${name}(array(1, 2, 2), array(2, 3))`]: gives },
  takes: { a: 'array', b: 'array' },
  coerce(args) {
    requireAlike(args[0].type, args[1].type);
    return unify(args);
  },
  returns: firstType,
  duckdb: ([a, b]) => unlessNull([a, b], formula(a, b)),
});

/** NULL counts as a value here. */
const holds = (list: Sql, value: Sql) => `(list_position(${list}, ${value}) IS NOT NULL)`;

export const arraySet: Scalar[] = [
  {
    ...withValue(
      'array_contains',
      'Whether the value is an element; NULL if it is not and some element is NULL.',
      { 'array_contains(array(1, 2), 2)': true, 'array_contains(array(1, NULL), 2)': null },
      (array, value) => `CASE WHEN ${holds(array, value)} THEN TRUE WHEN NOT ${holds(array, 'NULL')} THEN FALSE END`,
    ),
    overload([, value]) {
      if (value.type === 'void') throw typeMismatch('array_contains cannot look for NULL.');
      return undefined;
    },
    returns: 'boolean',
  },
  {
    ...withValue(
      'array_position',
      'The position of the value, counted from 1, or 0.',
      { 'array_position(array(5, 6), 6)': 2 },
      (array, value) => as(`coalesce(list_position(${array}, ${value}), 0)`, 'bigint'),
    ),
    returns: 'bigint',
  },
  withValue(
    'array_remove',
    'Without the elements equal to the value.',
    { 'array_remove(array(1, 2, 1), 1)': [2] },
    (array, value) => keep(array, (item) => `${item} IS DISTINCT FROM ${value}`),
  ),
  adding('array_append', 'With the value added at the end.', [1, 2], (array, added) => `${array} || ${added}`),
  adding('array_prepend', 'With the value added at the start.', [2, 1], (array, added) => `${added} || ${array}`),
  {
    name: 'array_distinct',
    summary: 'The first of each value, in order.',
    examples: { 'array_distinct(array(2, NULL, 1, 2, NULL))': [2, null, 1] },
    takes: { array: 'array' },
    returns: firstType,
    duckdb: ([array]) => firstOccurrences(array),
  },
  ofTwo('array_union', 'The distinct elements of either.', [1, 2, 3], (a, b) => firstOccurrences(`${a} || ${b}`)),
  ofTwo('array_intersect', 'The distinct elements of both.', [2], (a, b) =>
    firstOccurrences(keep(a, (item) => holds(b, item))),
  ),
  ofTwo('array_except', 'The distinct elements of `a` that `b` lacks.', [1], (a, b) =>
    firstOccurrences(keep(a, (item) => `NOT ${holds(b, item)}`)),
  ),
  {
    ...ofTwo(
      'arrays_overlap',
      'Whether they share an element; NULL if only a NULL could be that element.',
      true,
      (a, b) => {
        const shared = keep(a, (item) => `${item} IS NOT NULL AND ${holds(b, item)}`);
        return `CASE WHEN len(${shared}) > 0 THEN TRUE WHEN len(${a}) = 0 OR len(${b}) = 0 OR NOT ${holds(`${a} || ${b}`, 'NULL')} THEN FALSE END`;
      },
    ),
    returns: 'boolean',
  },
];
