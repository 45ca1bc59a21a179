import { duckdbString } from '../core/quote.ts';
import { elementOf, isArray, type SqlType } from '../core/types.ts';
import type { Operand } from './definition.ts';

export type Sql = Operand | string;

/** Intervals are held as their count of months or microseconds. */
const STORED_AS: Partial<Record<SqlType, string>> = {
  void: 'INTEGER',
  int: 'INTEGER',
  string: 'VARCHAR',
  'interval month': 'INTEGER',
  'interval day': 'BIGINT',
  'interval second': 'BIGINT',
};

export const duckdbType = (type: SqlType): string =>
  isArray(type) ? `${duckdbType(elementOf(type))}[]` : (STORED_AS[type] ?? type.toUpperCase());

/** DuckDB's own cast, for values that it is known to convert exactly. */
export const as = (value: Sql, type: SqlType) => `CAST(${value} AS ${duckdbType(type)})`;

export const tryAs = (value: Sql, type: SqlType) => `TRY_CAST(${value} AS ${duckdbType(type)})`;

/** Raises an error whose message has a value in place of each `{}`. If one of them is NULL, it gives NULL instead. */
export function raise(message: string, ...values: Sql[]): string {
  const parts = message.split('{}').flatMap((text, i) => [duckdbString(text), values[i] ?? []].flat());
  return `error(${parts.join(' || ')})`;
}

/** Up to this length, repeating SQL costs less than binding it to a name. */
const SHORT_SQL = 120;
let namesInScope = 0;

/**
 * Lets `body` use values many times without the SQL growing with each use: a long value that is repeated is evaluated
 * once, as the argument of a lambda. So is one that `body` would put inside a lambda of its own, because DuckDB's
 * planning time doubles with each lambda around an expression. `fixed` marks values that must stay in place.
 */
export function shareAll(values: readonly string[], body: (values: string[]) => string, fixed?: boolean[]): string {
  const isLong = values.map((value, i) => value.length > SHORT_SQL && !fixed?.[i]);
  if (!isLong.includes(true)) return body([...values]);
  return withNames(1, ([name]) => {
    const fields = values.map((_, i) => `${name}.a${i}`);
    const draft = body(fields);
    const uses = new Map<string, number>();
    for (const [field] of draft.matchAll(/\bv\d+\.a\d+/g)) uses.set(field, (uses.get(field) ?? 0) + 1);
    const needsLambda = draft.includes('lambda ') || fields.some((field, i) => isLong[i] && (uses.get(field) ?? 0) > 1);
    if (!needsLambda) return body([...values]);
    const members = values.flatMap((value, i) => (isLong[i] ? `a${i}: ${value}` : []));
    return lambda(
      `{${members.join(', ')}}`,
      `${name}`,
      body(values.map((value, i) => (isLong[i] ? `${fields[i]}` : value))),
    );
  });
}

export const share = (value: Sql, body: (value: string) => string) =>
  `${value}`.length > SHORT_SQL ? bind(value, body) : body(`${value}`);

/** Evaluates a costly value exactly once, however often `body` uses it. */
export const bind = (value: Sql, body: (name: string) => string) =>
  /^[\w.]+$/.test(`${value}`) ? body(`${value}`) : withNames(1, ([name]) => lambda(value, `${name}`, body(`${name}`)));

/** Applies `body` to each element of a list. */
export const each = (list: Sql, body: (element: string) => string) =>
  withNames(1, ([name]) => `list_transform(${list}, lambda ${name}: ${body(`${name}`)})`);

/** Keeps the elements, numbered from 1, that pass `test`. */
export const keep = (list: Sql, test: (element: string, position: string) => string) =>
  withNames(2, ([name, i]) => `list_filter(${list}, lambda ${name}, ${i}: ${test(`${name}`, `${i}`)})`);

/** Folds a list from the left. The state has the type of the elements. */
export const reduce = (list: Sql, initial: Sql, step: (state: string, element: string) => string) =>
  withNames(
    2,
    ([state, name]) =>
      `list_reduce(list_concat([${initial}], ${list}), lambda ${state}, ${name}: ${step(`${state}`, `${name}`)})`,
  );

const lambda = (value: Sql, name: string, body: string) => `list_transform([${value}], lambda ${name}: ${body})[1]`;

/** Names by depth of nesting, so that equal expressions print alike and an inner name never hides an outer one. */
function withNames(count: number, use: (names: string[]) => string): string {
  const names = Array.from({ length: count }, (_, i) => `v${namesInScope + i}`);
  namesInScope += count;
  try {
    return use(names);
  } finally {
    namesInScope -= count;
  }
}

/** For SQL that would otherwise give a value when an argument is NULL. */
export const unlessNull = (args: readonly Sql[], sql: string) =>
  `CASE WHEN ${args.map((arg) => `${arg} IS NOT NULL`).join(' AND ')} THEN ${sql} END`;

/** Division that rounds down, where DuckDB's rounds toward zero. `divisor` is positive. */
export const floorDivide = (value: Sql, divisor: number) =>
  share(value, (n) => `(${n} // ${divisor} - CAST(${n} % ${divisor} < 0 AS INTEGER))`);

export const withoutNulls = (list: Sql) => keep(list, (element) => `${element} IS NOT NULL`);

/** Joins a list of strings that holds no NULL. */
export const joined = (list: Sql, separator = '') =>
  share(
    list,
    (items) =>
      `CASE WHEN len(${items}) = 0 THEN '' ELSE list_aggr(${items}, 'string_agg', ${duckdbString(separator)}) END`,
  );

/** The code points of a string. */
export const characters = (text: Sql) => `string_split(${text}, '')`;

export const isAscii = (text: Sql) => `strlen(${text}) = length(${text})`;
