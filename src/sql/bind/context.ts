import type { Span } from '../../core/errors.ts';
import { extend } from '../../plan/build.ts';
import {
  type Call,
  type Column,
  type Expr,
  idsOf,
  type Literal,
  literal,
  type NewColumn,
  sameExpr,
} from '../../plan/expr.ts';
import type { Plan, ProjectItem, SortKey, WindowCall } from '../../plan/plan.ts';
import type { Table } from '../../plan/table.ts';
import { outputOf } from '../../plan/walk.ts';
import type * as ast from '../parse/ast.ts';
import type { NamedColumn, Scope } from './scope.ts';

export type Parameters = Readonly<Record<string, Literal>>;

/** A bound table or query. `order` is not applied yet: it matters only under a LIMIT and at the root. */
export type Relation = Readonly<{ plan: Plan; columns: readonly NamedColumn[]; order: readonly SortKey[] }>;

/** `bind` gives a copy with fresh columns each time. The call's first `operands` arguments are the left side of IN. */
export type DeferredSubquery = Readonly<{
  kind: 'subquery';
  form: 'scalar' | 'exists' | 'in';
  operands: number;
  bind: () => Relation;
}>;

/** The call's arguments are the function's own, then `partitions` partition keys, then one for each of `order`. */
export type DeferredWindow = Readonly<{
  kind: 'window';
  call: Omit<WindowCall, 'column' | 'args'>;
  partitions: number;
  order: readonly Omit<SortKey, 'column'>[];
}>;

/** Something in an expression that becomes a plan node, once its clause is bound and grouping has been applied. */
export type Deferred = DeferredSubquery | DeferredWindow;

export type Context = Readonly<{
  tables: ReadonlyMap<string, Table | Error | undefined>;
  catalogNames: readonly string[];
  parameters: Parameters;
  /** What `current_timestamp` means everywhere in this query, on every engine. */
  now: Date;
  newColumn: NewColumn;
  /** Each binds its query anew, so that every reference has columns of its own. */
  ctes: ReadonlyMap<string, () => Relation>;
  /** The enclosing query, for correlated references. */
  outer?: Scope;
  bindQuery: (query: ast.Query, context: Context) => Relation;
  deferred: Deferred[];
  /** Where column references and deferred calls stand in the text. */
  spans: WeakMap<Expr, Span>;
  counts: { relations: number; depth: number; parts: number };
}>;

/** Stands for a deferred thing as a call, whose `args` are all that it reads from the row. */
export function defer(context: Context, deferred: Deferred, args: readonly Expr[], type: Expr['type']): Call {
  return {
    kind: 'call',
    name: deferred.kind,
    args: [literal(context.deferred.push(deferred) - 1, 'int'), ...args],
    type,
  };
}

export function deferredIn<Kind extends Deferred['kind']>(context: Context, expr: Expr, kind: Kind) {
  if (expr.kind !== 'call' || expr.name !== kind) return undefined;
  const [index, ...args] = expr.args;
  const deferred = context.deferred[Number(index?.kind === 'literal' && index.value)];
  return { ...(deferred as Extract<Deferred, { kind: Kind }>), args };
}

/** Gives each expression a column in the plan, computing those that are not there yet. */
export function materialize(context: Context, input: Plan, exprs: readonly Expr[], names: readonly string[] = []) {
  const available = idsOf(outputOf(input));
  const items: ProjectItem[] = [];
  const columns = exprs.map((expr, i): Column => {
    if (expr.kind === 'column' && available.has(expr.id)) return expr;
    const known = items.find((item) => sameExpr(item.expr, expr));
    if (known) return known.column;
    const column = context.newColumn(names[i] ?? (expr.kind === 'literal' ? 'value' : expr.name), expr.type);
    items.push({ column, expr });
    return column;
  });
  return { plan: extend(input, items), columns };
}
