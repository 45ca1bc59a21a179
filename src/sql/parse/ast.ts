// The parts of the parser library's tree that the binder reads. The library's own declarations do not match its output.
import type { Span } from '../../core/errors.ts';
import type { Literal } from '../../plan/expr.ts';

/** A Rust enum: `{ Tag: body }`, or just `'Tag'`. It may hold variants besides those listed. Read it with `open`. */
export type Enum<Variants> = { readonly variants: Variants };
export type Opened<Variants> = { [Tag in keyof Variants]: { tag: Tag; body: Variants[Tag] } }[keyof Variants];

export function open<Variants>(node: Enum<Variants>): Opened<Variants> {
  const [tag, body] = typeof node === 'string' ? [node] : (Object.entries(node)[0] ?? []);
  return { tag, body } as Opened<Variants>;
}

/** A variant's name in SQL's words: `AtTimeZone` gives `AT TIME ZONE`. */
export const wordsOf = (node: Enum<unknown> | string) =>
  String(open(node as Enum<Record<string, unknown>>).tag)
    .replace(/(?<=[a-z])(?=[A-Z])|_/g, ' ')
    .toUpperCase();

/** The position of the first token under a node that has one. */
export function spanOf(node: unknown): Span | undefined {
  const pending = [node];
  let first: Span | undefined;
  for (const part of pending) {
    if (typeof part !== 'object' || part === null) continue;
    const { span } = part as { span?: Span };
    if (span && (!first || (span.line - first.line || span.column - first.column) < 0)) first = span;
    for (const child of Object.values(part)) pending.push(child);
  }
  return first;
}

export type Ident = Readonly<{ value: string; span: Span }>;
export type ObjectName = readonly Readonly<{ Identifier: Ident }>[];

/** `Text`, `Interval` and `Parameter` come from `respell`, not from the library. */
export type Value =
  | 'Null'
  | Readonly<{ Number: readonly [string] }>
  | Readonly<{ Boolean: boolean }>
  | Readonly<{ Text: string }>
  | Readonly<{ Interval: Literal }>
  | Readonly<{ Parameter: string }>;
export type ValueNode = Readonly<{ value: Value; span: Span }>;

export type DataType = Enum<{
  Decimal: Digits;
  Dec: Digits;
  Numeric: Digits;
  Array: Readonly<{ AngleBracket?: DataType }>;
  Custom: readonly [ObjectName];
  Varchar: unknown;
  Char: unknown;
}>;
type Digits = Readonly<{ Precision?: number; PrecisionAndScale?: readonly [number, number] }>;

export type Binary = Readonly<{ left: Expr; op: string; right: Expr }>;
export type Like = Readonly<{ expr: Expr; pattern: Expr; negated: boolean; any?: boolean; escape_char?: Expr }>;
export type In = Readonly<{ expr: Expr; negated: boolean; target: Enum<{ List: readonly Expr[]; Subquery: Query }> }>;
export type Case = Readonly<{
  operand?: Expr;
  conditions: readonly Readonly<{ condition: Expr; result: Expr }>[];
  else_result?: Expr;
}>;

export type Expr = Enum<{
  Identifier: Ident;
  CompoundIdentifier: readonly Ident[];
  CompoundFieldAccess: Readonly<{
    root: Expr;
    access_chain: readonly Readonly<{ Dot?: Expr; Subscript?: { Index?: { index: Expr } } }>[];
  }>;
  Value: ValueNode;
  TypedString: Readonly<{ data_type: DataType; value: ValueNode }>;
  Nested: Expr;
  Tuple: readonly Expr[];
  BinaryOp: Binary;
  UnaryOp: Readonly<{ op: string; expr: Expr }>;
  IsNull: Expr;
  IsNotNull: Expr;
  IsUnknown: Expr;
  IsNotUnknown: Expr;
  IsTrue: Expr;
  IsNotTrue: Expr;
  IsFalse: Expr;
  IsNotFalse: Expr;
  IsDistinctFrom: readonly [Expr, Expr];
  IsNotDistinctFrom: readonly [Expr, Expr];
  Between: Readonly<{ expr: Expr; negated: boolean; low: Expr; high: Expr }>;
  In: In;
  Like: Like;
  ILike: Like;
  RLike: Like;
  Case: Case;
  Cast: Readonly<{ kind: string; expr: Expr; data_type: DataType }>;
  Function: FunctionCall;
  Exists: Readonly<{ subquery: Query; negated: boolean }>;
  Subquery: Query;
  Rollup: readonly (readonly Expr[])[];
  Cube: readonly (readonly Expr[])[];
  GroupingSets: readonly (readonly Expr[])[];
}>;

export type Argument = Enum<{ Unnamed: Enum<{ Expr: Expr; Wildcard: undefined }> }>;
export type FunctionCall = Readonly<{
  name: ObjectName;
  args: Enum<{
    None: undefined;
    List: Readonly<{ duplicate_treatment?: string; args: readonly Argument[]; clauses: readonly Enum<unknown>[] }>;
  }>;
  filter?: Expr;
  null_treatment?: string;
  over?: WindowRef;
  within_group: readonly OrderItem[];
}>;

export type WindowRef = Enum<{ NamedWindow: Ident; WindowSpec: WindowSpec }>;
export type FrameBound = Enum<{ CurrentRow: undefined; Preceding: Expr | undefined; Following: Expr | undefined }>;
export type WindowSpec = Readonly<{
  window_name?: Ident;
  partition_by: readonly Expr[];
  order_by: readonly OrderItem[];
  window_frame?: Readonly<{ units: string; start_bound: FrameBound; end_bound?: FrameBound }>;
}>;

export type OrderItem = Readonly<{ expr: Expr; options: Readonly<{ sort?: string; nulls_first?: boolean }> }>;
export type Alias = Readonly<{ name: Ident; columns: readonly Readonly<{ name: Ident }>[] }>;

export type WildcardOptions = Readonly<{
  opt_except?: Readonly<{ first_element: Ident; additional_elements: readonly Ident[] }>;
}>;
export type SelectItem = Enum<{
  UnnamedExpr: Expr;
  ExprWithAlias: Readonly<{ expr: Expr; alias: Ident }>;
  ExprWithAliases: Readonly<{ expr: Expr; aliases: readonly Ident[] }>;
  Wildcard: WildcardOptions;
  QualifiedWildcard: readonly [Readonly<{ ObjectName?: ObjectName }>, WildcardOptions];
}>;

export type TableFactor = Enum<{
  Table: Readonly<{ name: ObjectName; alias?: Alias; args?: Readonly<{ args: readonly Argument[] }> }>;
  Derived: Readonly<{ lateral: boolean; subquery: Query; alias?: Alias }>;
  NestedJoin: Readonly<{ table_with_joins: TableWithJoins; alias?: Alias }>;
}>;
export type JoinConstraint = Enum<{ On: Expr; Using: readonly ObjectName[]; Natural: undefined; None: undefined }>;
export type JoinClause = Readonly<{ relation: TableFactor; join_operator: Enum<Record<string, JoinConstraint>> }>;
export type TableWithJoins = Readonly<{ relation: TableFactor; joins: readonly JoinClause[] }>;
export type LateralView = Readonly<{
  lateral_view: Expr;
  lateral_view_name: ObjectName;
  lateral_col_alias: readonly Ident[];
  outer: boolean;
}>;

export type GroupModifier = Enum<{ Rollup: undefined; Cube: undefined; GroupingSets: Expr }>;
export type GroupBy = Enum<{ All: unknown; Expressions: readonly [readonly Expr[], readonly GroupModifier[]] }>;

export type Select = Readonly<{
  distinct?: Enum<{ Distinct: undefined; All: undefined }>;
  projection: readonly SelectItem[];
  from: readonly TableWithJoins[];
  lateral_views: readonly LateralView[];
  selection?: Expr;
  group_by: GroupBy;
  having?: Expr;
  named_window: readonly (readonly [Ident, WindowRef])[];
}>;

export type SetOperation = Readonly<{ op: string; set_quantifier: string; left: QueryBody; right: QueryBody }>;
export type ValuesClause = Readonly<{ rows: readonly Readonly<{ content: readonly Expr[] }>[] }>;
export type QueryBody = Enum<{ Select: Select; Query: Query; SetOperation: SetOperation; Values: ValuesClause }>;
export type Cte = Readonly<{ alias: Alias; query: Query }>;

export type Query = Readonly<{
  with?: Readonly<{ recursive: boolean; cte_tables: readonly Cte[] }>;
  body: QueryBody;
  order_by?: Readonly<{ kind: Readonly<{ Expressions?: readonly OrderItem[] }> }>;
  limit_clause?: Enum<{ LimitOffset: Readonly<{ limit?: Expr; offset?: Readonly<{ value: Expr }> }> }>;
}>;
