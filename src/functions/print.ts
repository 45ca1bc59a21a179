import { isInterval } from '../core/types.ts';
import { aliasOf, type Call, type Column, type Expr } from '../plan/expr.ts';
import type { Frame, FrameBound, Measure, SortKey, WindowCall } from '../plan/plan.ts';
import { asArguments, type Dialect, type Fold, type Operand } from './definition.ts';
import { as, shareAll } from './duckdb.ts';
import { duckdbLiteral, isNullLiteral, knownValue, sparkLiteral } from './literals.ts';
import { canFail } from './properties.ts';
import { aggregateOf, scalarOf } from './registry.ts';

export const operand = (expr: Expr, sql: string): Operand => ({
  expr,
  type: expr.type,
  canFail: () => canFail(expr),
  toString: () => sql,
});

const operands = (args: readonly Expr[], dialect: Dialect) =>
  asArguments(args.map((arg) => operand(arg, exprSql(arg, dialect))));

/** Prints a call for DuckDB, given its printed arguments. */
export function callSql({ name, args, type }: Call, printed: readonly Operand[]): string {
  const { duckdb, handlesNull } = scalarOf(name);
  return !handlesNull && args.some(isNullLiteral) ? as('NULL', type) : duckdb(asArguments(printed), type);
}

/** The text can stand inside any larger expression, and has exactly the expression's type. */
export function exprSql(expr: Expr, dialect: Dialect): string {
  if (expr.kind === 'column') return aliasOf(expr);
  if (expr.kind === 'literal') return dialect === 'spark' ? sparkLiteral(expr) : duckdbLiteral(expr);
  const { name, args, type } = expr;
  if (dialect === 'spark') {
    const printed = operands(args, dialect);
    return scalarOf(name).spark?.(printed, type) ?? `${name}(${printed.join(', ')})`;
  }
  const general = shareAll(
    args.map((arg) => exprSql(arg, dialect)),
    (shared) =>
      callSql(
        expr,
        args.map((arg, i) => operand(arg, `${shared[i]}`)),
      ),
    args.map((arg) => scalarOf(name).lazy === true || knownValue(arg) !== undefined),
  );
  return scalarOf(name).shortcut?.(expr, general) ?? general;
}

function foldSql({ name, args, column }: Measure | WindowCall, fold: Fold, dialect: Dialect): string {
  const { duckdb, spark } = aggregateOf(name);
  const printed = operands(args, dialect);
  return dialect === 'duckdb' ? duckdb(printed, fold, column.type) : (spark?.(printed, fold) ?? fold(name, ...printed));
}

export function measureSql(measure: Measure, dialect: Dialect): string {
  const filter = measure.filter ? ` FILTER (WHERE ${exprSql(measure.filter, dialect)})` : '';
  const fold: Fold = (name, ...args) => `${name}(${measure.distinct ? 'DISTINCT ' : ''}${args.join(', ')})${filter}`;
  return foldSql(measure, fold, dialect);
}

export const sortKeySql = ({ column, descending, nullsFirst }: SortKey) =>
  `${aliasOf(column)} ${descending ? 'DESC' : 'ASC'} NULLS ${nullsFirst ? 'FIRST' : 'LAST'}`;

export type WindowSpec = Readonly<{ partitionBy: readonly Column[]; orderBy: readonly SortKey[] }>;

function boundSql(bound: FrameBound, dialect: Dialect): string {
  if (bound === 'current') return 'CURRENT ROW';
  const { offset, direction } = bound;
  if (offset === 'unbounded') return `UNBOUNDED ${direction.toUpperCase()}`;
  const amount = exprSql(offset, dialect);
  const unit = offset.type === 'interval month' ? 'to_months' : 'to_microseconds';
  return `${dialect === 'duckdb' && isInterval(offset.type) ? `${unit}(${amount})` : amount} ${direction.toUpperCase()}`;
}

const frameSql = ({ unit, start, end }: Frame, dialect: Dialect) =>
  `${unit.toUpperCase()} BETWEEN ${boundSql(start, dialect)} AND ${boundSql(end, dialect)}`;

/** Over a frame, DuckDB has window functions that skip NULLs without collecting the frame's values. */
const VALUE_FUNCTIONS: Readonly<Record<string, string>> = {
  first: 'first_value',
  any_value: 'first_value',
  last: 'last_value',
};

export function windowSql(call: WindowCall, { partitionBy, orderBy }: WindowSpec, dialect: Dialect): string {
  const clauses = [
    partitionBy.length > 0 && `PARTITION BY ${partitionBy.map(aliasOf).join(', ')}`,
    orderBy.length > 0 && `ORDER BY ${orderBy.map(sortKeySql).join(', ')}`,
    call.frame && frameSql(call.frame, dialect),
  ];
  const over = `OVER (${clauses.filter(Boolean).join(' ')})`;
  const valueFunction = VALUE_FUNCTIONS[call.name];
  const skipsNulls =
    call.ignoreNulls || (valueFunction && call.args.slice(1).some((flag) => knownValue(flag) === 'true'));
  const nulls = skipsNulls ? ' IGNORE NULLS' : '';
  const fold: Fold = (name, ...args) =>
    dialect === 'spark' ? `${name}(${args.join(', ')})${nulls} ${over}` : `${name}(${args.join(', ')}${nulls}) ${over}`;
  return valueFunction ? fold(valueFunction, operands(call.args, dialect)[0]) : foldSql(call, fold, dialect);
}
