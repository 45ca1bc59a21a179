import type { Column, Expr, Literal } from './expr.ts';
import type { Table } from './table.ts';

/**
 * `field` is the column's position in `table.columns`. Only the `duckdb` engine asks for a `raw` field: its unchecked
 * text, or the digits of a time such as `201307051051` as a number, which is NULL if they are spelled otherwise.
 */
export type ScanColumn = Readonly<{ column: Column; field: number; raw?: 'text' | 'digits' }>;
export type Scan = Readonly<{ kind: 'scan'; table: Table; columns: readonly ScanColumn[] }>;

/** Rows written in the query; there may be none. */
export type Values = Readonly<{ kind: 'values'; columns: readonly Column[]; rows: readonly (readonly Expr[])[] }>;

/** Keeps rows where the predicate is TRUE; FALSE and NULL both drop the row. */
export type Filter = Readonly<{ kind: 'filter'; input: Plan; predicate: Expr }>;

/** An item whose `expr` is its own `column` passes that column through. */
export type ProjectItem = Readonly<{ column: Column; expr: Expr }>;
export type Project = Readonly<{ kind: 'project'; input: Plan; items: readonly ProjectItem[] }>;

/** An aggregate function's call. `count` with no arguments counts rows. */
export type Measure = Readonly<{
  column: Column;
  name: string;
  args: readonly Expr[];
  distinct?: boolean;
  filter?: Expr;
}>;

/** Emits keys, then measures. With no keys it emits one row, even for empty input. With no measures it is DISTINCT. */
export type Aggregate = Readonly<{
  kind: 'aggregate';
  input: Plan;
  keys: readonly Column[];
  measures: readonly Measure[];
}>;

/** Both sides have the same type. NULL matches NULL only if `nullSafe`. */
export type JoinKey = Readonly<{ left: Column; right: Column; nullSafe: boolean }>;

/** A right join is a left join with its inputs swapped. `semi` and `anti` emit left columns only. */
export type JoinType = 'inner' | 'left' | 'full' | 'semi' | 'anti';

/** Rows match when all keys are equal and `condition` is TRUE. With no keys, every pair is tried. */
export type Join = Readonly<{
  kind: 'join';
  type: JoinType;
  left: Plan;
  right: Plan;
  keys: readonly JoinKey[];
  condition: Expr;
}>;

/** UNION ALL. Each branch lists the columns of its input that become `columns`, type for type. */
export type UnionBranch = Readonly<{ input: Plan; columns: readonly Column[] }>;
export type Union = Readonly<{ kind: 'union'; columns: readonly Column[]; branches: readonly UnionBranch[] }>;

export type SortKey = Readonly<{ column: Column; descending: boolean; nullsFirst: boolean }>;

/** `offset` is `unbounded`, or a literal that is not negative. */
export type FrameBound = 'current' | Readonly<{ direction: 'preceding' | 'following'; offset: 'unbounded' | Literal }>;
export type Frame = Readonly<{ unit: 'rows' | 'range'; start: FrameBound; end: FrameBound }>;

/** A ranking, offset, value or aggregate function. Without a frame, SQL's default applies. */
export type WindowCall = Readonly<{
  column: Column;
  name: string;
  args: readonly Expr[];
  frame?: Frame;
  ignoreNulls?: boolean;
}>;

/** Emits its input's columns, then one for each call. */
export type Window = Readonly<{
  kind: 'window';
  input: Plan;
  partitionBy: readonly Column[];
  orderBy: readonly SortKey[];
  calls: readonly WindowCall[];
}>;

/** Emits the input row once for each element, with `position` from 0. `outer` keeps a row with none, as NULL. */
export type Explode = Readonly<{
  kind: 'explode';
  input: Plan;
  array: Expr;
  column: Column;
  position?: Column;
  outer: boolean;
}>;

/** Orders, skips and limits. With no keys it is a plain LIMIT. Its order reaches the result only from the plan's root. */
export type Sort = Readonly<{ kind: 'sort'; input: Plan; keys: readonly SortKey[]; offset: number; limit?: number }>;

/**
 * What every engine runs. Subqueries, set operations and grouping sets have been rewritten into these nodes.
 * A node may have no columns at all, as under `count(*)`, and still has its rows.
 */
export type Plan = Scan | Values | Filter | Project | Aggregate | Join | Union | Window | Explode | Sort;

/** A whole query. `outputs` picks the result from the root's columns; it may repeat some and leave out sort keys. */
export type Query = Readonly<{ plan: Plan; outputs: readonly Readonly<{ name: string; column: Column }>[] }>;
