import {
  type ArrayType,
  arrayOf,
  elementOf,
  isArray,
  isFloating,
  isInteger,
  isInterval,
  type SqlType,
} from '../../core/types.ts';
import { type Expr, literal } from '../../plan/expr.ts';
import { isDatetime, unify } from '../coercion.ts';
import { type Arguments, firstType, native, type Operand, type Rendering, type Scalar } from '../definition.ts';
import { as, bind, each, keep, raise, type Sql, share, unlessNull, withoutNulls } from '../duckdb.ts';
import { typeMismatch, unsupported } from '../faults.ts';
import { constant, isNullLiteral, MICROS_PER_DAY } from '../literals.ts';
import { joinedBy } from './string.ts';

export const elementType = ([{ type }]: readonly [Expr | Operand, ...unknown[]]) => elementOf(type as ArrayType);

/** The first of each value, in order. */
export const firstOccurrences = (list: Sql) =>
  bind(list, (items) => keep(items, (item, i) => `list_position(${items}, ${item}) = ${i}`));

/** In any order. DuckDB's own function would keep every NaN. */
export const distinctElements = (list: Sql, element: SqlType) =>
  isFloating(element) ? firstOccurrences(list) : `list_distinct(${list})`;

const outOfBounds = (array: Sql, index: Sql) =>
  raise('The index {} is out of bounds: the array has {} elements.', index, `len(${array})`);

const atPosition =
  (orNull: boolean): Rendering =>
  ([array, position]) => {
    const zero = raise('The index {} is invalid: the first element is 1.', position);
    const beyond = orNull ? '' : `WHEN abs(${position}::BIGINT) > len(${array}) THEN ${outOfBounds(array, position)} `;
    return `CASE WHEN ${position} = 0 AND ${array} IS NOT NULL THEN ${zero} ${beyond}ELSE list_extract(${array}, ${position}) END`;
  };

const lookup = (name: string, summary: string, examples: Scalar['examples'], duckdb: Rendering): Scalar => ({
  name,
  summary,
  examples,
  takes: { array: 'array', index: 'int' },
  returns: elementType,
  fails: () => name !== 'get',
  duckdb,
});

function sequenceArguments(args: Arguments<Expr>): Expr[] {
  const [start, stop, ...step] = args;
  if (args.every(({ type }) => isInteger(type))) return unify(args);
  if ([start, stop].every(({ type }) => isDatetime(type)) && step.every(({ type }) => isInterval(type))) {
    if (start.type === 'date' && step[0]?.type === 'interval second')
      throw unsupported('A sequence of dates in steps of under a day');
    return [...unify([start, stop]), ...step];
  }
  throw typeMismatch('sequence needs integers, or dates or timestamps and an interval.');
}

const sequence: Rendering = (args, type) => {
  const [start, stop] = args;
  const unit = isInteger(start.type) ? 1 : MICROS_PER_DAY;
  return share(args.at(2) ?? `CASE WHEN ${start} <= ${stop} THEN ${unit} ELSE -${unit} END`, (step) => {
    const months = each(
      `range(date_diff('month', ${start}, ${stop}) // ${step} + 1)`,
      (i) => `${start} + to_months(${as(`${i} * ${step}`, 'int')})`,
    );
    const series =
      args.at(2)?.type === 'interval month'
        ? keep(months, (moment) => `CASE WHEN ${step} > 0 THEN ${moment} <= ${stop} ELSE ${moment} >= ${stop} END`)
        : `generate_series(${start}, ${stop}, ${unit === 1 ? step : `to_microseconds(${step})`})`;
    const isWrong = `${step} = 0 OR (${step} > 0) <> (${start} < ${stop})`;
    const wrong = raise('Illegal sequence boundaries: {} to {} by {}.', start, stop, step);
    return unlessNull(
      [start, stop, step],
      `CASE WHEN ${start} = ${stop} THEN [${start}] WHEN ${isWrong} THEN ${wrong} ELSE ${as(series, type)} END`,
    );
  });
};

const slice: Rendering = ([array, start, length]) => {
  const part = share(
    `CASE WHEN ${start} < 0 THEN len(${array}) + ${start} + 1 ELSE ${start} END`,
    (from) => `CASE WHEN ${from} < 1 THEN [] ELSE list_slice(${array}, ${from}, ${from} + ${length} - 1) END`,
  );
  const wrong = raise(
    'slice needs a start other than 0 and a length that is not negative, not {} and {}.',
    start,
    length,
  );
  return unlessNull([array, start, length], `CASE WHEN ${start} = 0 OR ${length} < 0 THEN ${wrong} ELSE ${part} END`);
};

const extreme = (end: 'min' | 'max', summary: string, gives: number): Scalar => ({
  name: `array_${end}`,
  summary,
  examples: { [`array_${end}(array(2, NULL, 5))`]: gives },
  takes: { array: 'array' },
  returns: elementType,
  duckdb: native(`list_${end}`),
});

export const array: Scalar[] = [
  {
    name: 'array',
    summary: 'An array of the values.',
    examples: { 'array(1, NULL, 3)': [1, null, 3] },
    takes: { '...values': 'same' },
    returns: (args) => arrayOf(args.at(0)?.type ?? 'void'),
    handlesNull: true,
    duckdb: (args, type) => as(`[${args.join(', ')}]`, type),
  },
  {
    name: 'size',
    aliases: ['cardinality', 'array_size'],
    summary: 'The number of elements.',
    examples: { "size(split('a b', ' '))": 2 },
    takes: { array: 'array' },
    overload: ([array]) => (isNullLiteral(array) ? literal(null, 'int') : undefined),
    returns: 'int',
    duckdb: ([array]) => as(`len(${array})`, 'int'),
  },
  {
    ...lookup(
      'element',
      'The element at an index counted from 0, which must exist.',
      { 'array(5, 6)[1]': 6, 'array(5)[1]': /out of bounds/ },
      ([array, index]) =>
        `CASE WHEN ${index} < 0 OR ${index} >= len(${array}) THEN ${outOfBounds(array, index)} ELSE list_extract(${array}, ${index} + 1) END`,
    ),
    usage: 'array[index]',
    spark: ([array, index]) => `(${array})[${index}]`,
  },
  lookup(
    'get',
    'The element at an index counted from 0, or NULL.',
    { 'get(array(5), 1)': null },
    ([array, index]) => `CASE WHEN ${index} >= 0 THEN list_extract(${array}, ${index}::BIGINT + 1) END`,
  ),
  lookup(
    'element_at',
    'The element at an index counted from 1, or from the end if negative, which must exist.',
    { 'element_at(array(5, 6), -1)': 6 },
    atPosition(false),
  ),
  lookup(
    'try_element_at',
    'The same, or NULL past either end.',
    { 'try_element_at(array(5), 2)': null },
    atPosition(true),
  ),
  {
    name: 'sequence',
    summary: 'Integers, dates or timestamps from `start` to `stop`, both included.',
    examples: {
      'sequence(3, 1)': [3, 2, 1],
      "sequence(DATE '2020-01-31', DATE '2020-03-31', INTERVAL 1 MONTH)": ['2020-01-31', '2020-02-29', '2020-03-31'],
    },
    takes: { start: 'any', stop: 'any', 'step?': 'any' },
    coerce: sequenceArguments,
    returns: ([start]) => arrayOf(start.type),
    fails: (args) => args.length > 2,
    duckdb: sequence,
  },
  {
    name: 'slice',
    summary: 'Part of an array. Positions start at 1, and a negative one counts from the end.',
    examples: { 'slice(array(1, 2, 3, 4), -3, 2)': [2, 3] },
    takes: { array: 'array', start: 'int', length: 'int' },
    returns: firstType,
    fails: true,
    duckdb: slice,
  },
  {
    name: 'array_join',
    summary: 'Joins the elements with a separator. NULLs are skipped unless a text is given for them.',
    examples: { "array_join(array('a', NULL, 'c'), ',', '?')": 'a,?,c' },
    takes: { array: 'array<string>', separator: 'string', 'nullText?': 'string' },
    returns: 'string',
    duckdb(args) {
      const [array, separator, nullText] = args;
      if (args.length < 3) return joinedBy(withoutNulls(array), separator);
      return unlessNull(
        [nullText],
        joinedBy(
          each(array, (item) => `coalesce(${item}, ${nullText})`),
          separator,
        ),
      );
    },
  },
  {
    name: 'sort_array',
    summary: 'Sorts, with NULL as the smallest.',
    examples: { 'sort_array(array(2, NULL, 1))': [null, 1, 2], 'sort_array(array(1, 2), false)': [2, 1] },
    takes: { array: 'array', 'ascending?': 'boolean' },
    returns: firstType,
    duckdb: (args) =>
      `list_sort(${args[0]}, ${args.at(1) && constant(args[1], 'An order') === 'false' ? "'DESC', 'NULLS LAST'" : "'ASC', 'NULLS FIRST'"})`,
  },
  {
    name: 'array_sort',
    summary: 'Sorts, with NULL last.',
    examples: { 'array_sort(array(2, NULL, 1))': [1, 2, null] },
    takes: { array: 'array' },
    returns: firstType,
    duckdb: ([array]) => `list_sort(${array}, 'ASC', 'NULLS LAST')`,
  },
  extreme('min', 'The smallest element.', 2),
  extreme('max', 'The largest element.', 5),
  {
    name: 'array_compact',
    summary: 'Without the NULLs.',
    examples: { 'array_compact(array(1, NULL))': [1] },
    takes: { array: 'array' },
    returns: firstType,
    duckdb: ([array]) => withoutNulls(array),
  },
  {
    name: 'array_repeat',
    summary: 'An array of one value several times over.',
    examples: { "array_repeat('a', 2)": ['a', 'a'] },
    takes: { value: 'any', times: 'int' },
    returns: ([value]) => arrayOf(value.type),
    handlesNull: true,
    duckdb: ([value, times], type) =>
      as(
        bind(value, (item) => each(`range(${times})`, () => item)),
        type,
      ),
  },
  {
    name: 'flatten',
    summary: 'Joins an array of arrays into one; NULL if one of them is.',
    examples: { 'flatten(array(array(1), array(2, 3)))': [1, 2, 3] },
    takes: { arrays: 'array' },
    returns(args) {
      if (isArray(elementType(args))) return elementType(args);
      throw typeMismatch(`flatten needs an array of arrays, not ${args[0].type}.`);
    },
    duckdb: ([arrays]) => `CASE WHEN len(${withoutNulls(arrays)}) = len(${arrays}) THEN flatten(${arrays}) END`,
  },
];
