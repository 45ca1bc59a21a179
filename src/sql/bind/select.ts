import { keepColumns } from '../../plan/build.ts';
import {
  type Column,
  columnsIn,
  containsCall,
  dependsOnlyOn,
  type Expr,
  replaceIn,
  sameExpr,
  uniqueColumns,
} from '../../plan/expr.ts';
import type { Measure, Plan, SortKey } from '../../plan/plan.ts';
import { at, invalid, unsupported } from '../errors.ts';
import type * as ast from '../parse/ast.ts';
import { open, spanOf } from '../parse/ast.ts';
import { refuseOtherClauses } from './clauses.ts';
import { type Context, materialize, type Relation } from './context.ts';
import { bindCondition, bindExpr, type Site } from './expression.ts';
import { bindFrom } from './from.ts';
import type { Generator } from './generators.ts';
import { attachAggregate, bindGrouping, type Grouping } from './grouping.ts';
import { findColumn, sameName } from './scope.ts';
import { bindSelectList, findItem, type Item, itemAt } from './select-list.ts';
import { attachSubqueries, filterWithSubqueries } from './subqueries.ts';
import { attachWindows, directionOf } from './windows.ts';

const CLAUSES = ['distinct', 'projection', 'from', 'lateral_views', 'selection', 'group_by', 'having', 'named_window'];
/** These change nothing in the result. */
const HARMLESS = ['flavor', 'optimizer_hints', 'window_before_qualify'];

type OrderTerm = Readonly<{ expr: Expr; direction: Omit<SortKey, 'column'> }>;

/** Binds a SELECT with its ORDER BY, which may use the aliases, the input columns and new aggregates. */
export function bindSelect(select: ast.Select, orderBy: readonly ast.OrderItem[], context: Context): Relation {
  refuseOtherClauses(select, [...CLAUSES, ...HARMLESS]);
  const distinct = select.distinct && open(select.distinct).tag;
  if (distinct && distinct !== 'Distinct' && distinct !== 'All')
    throw unsupported('DISTINCT ON', spanOf(select.distinct));
  if (select.projection.length === 0)
    throw invalid('syntax', 'The SELECT list is missing.', spanOf(select), 'Write SELECT * FROM ...');

  const from = bindFrom(select, context);
  const rows: Site = { context, columns: from.columns, clause: 'WHERE' };
  let plan = select.selection
    ? filterWithSubqueries(context, from.plan, bindCondition(select.selection, rows))
    : from.plan;

  const measures: Measure[] = [];
  const groups: Site = { ...rows, clause: 'SELECT', measures, windows: select.named_window };
  const { items, generators } = bindSelectList(select.projection, groups);
  const alias = (name: ast.Ident) => findItem(items, name, rows);
  const grouping = bindGroupBy(select.group_by, items, measures, { ...rows, clause: 'GROUP BY', alias });
  const having = select.having && bindCondition(select.having, havingSite({ ...groups, alias }, grouping));
  const order = bindOrder(orderBy, items, { ...groups, clause: 'ORDER BY', alias, aliasesFirst: true });

  return at(
    () => spanOf(select.projection),
    () => {
      let exprs = [
        ...items.map(({ expr }) => expr),
        ...order.map(({ expr }) => expr),
        ...generators.map(({ array }) => array),
      ];
      const aggregates =
        grouping.keys.length > 0 || grouping.sets || measures.length > 0 || having || exprs.some(usesGrouping);
      if (aggregates) {
        const grouped = attachAggregate(context, plan, grouping, measures);
        plan = having
          ? filterWithSubqueries(context, grouped.plan, checkNoWindow(grouped.rewrite(having), 'HAVING', select.having))
          : grouped.plan;
        exprs = exprs.map(grouped.rewrite);
      }
      ({ plan, exprs } = attachSubqueries(context, plan, exprs));
      const unwindowed = plan;
      ({ plan, exprs } = attachWindows(context, plan, exprs));
      const keepsOrder = !aggregates && plan === unwindowed && generators.length === 0;
      plan = attachGenerators(plan, generators, exprs.splice(items.length + order.length));
      const lowered = {
        items: items.map(({ name }, i) => ({ name, expr: exprs[i] as Expr })),
        order: order.map((term, i) => ({ ...term, expr: exprs[items.length + i] as Expr })),
      };
      if (distinct === 'Distinct') return projectDistinct(context, plan, lowered.items, lowered.order, orderBy);
      const inherited = keepsOrder ? from.order.map(({ column, ...direction }) => ({ expr: column, direction })) : [];
      return project(context, plan, lowered.items, order.length > 0 ? lowered.order : inherited);
    },
  );
}

/** ORDER BY after a set operation, VALUES or parentheses, where only the result's columns are in reach. */
export function orderRelation(relation: Relation, orderBy: readonly ast.OrderItem[], context: Context): Relation {
  if (orderBy.length === 0) return relation;
  const items = relation.columns.map(({ name, column }) => ({ name, expr: column }));
  const order = bindOrder(orderBy, items, { context, columns: relation.columns, clause: 'ORDER BY' });
  const { plan, exprs } = attachSubqueries(
    context,
    relation.plan,
    order.map(({ expr }) => expr),
  );
  return project(
    context,
    plan,
    items,
    order.map((term, i) => ({ ...term, expr: exprs[i] as Expr })),
  );
}

const usesGrouping = (expr: Expr) => containsCall(expr, 'grouping', 'grouping_id');

function checkNoWindow(expr: Expr, clause: string, node: unknown): Expr {
  if (!containsCall(expr, 'window')) return expr;
  throw invalid(
    'misplaced-function',
    `A window function cannot be used in ${clause}.`,
    spanOf(node),
    'Compute it in a subquery.',
  );
}

function bindGroupBy(node: ast.GroupBy, items: readonly Item[], measures: readonly Measure[], site: Site): Grouping {
  const isAggregated = (expr: Expr) =>
    usesGrouping(expr) || columnsIn(expr).some(({ id }) => measures.some(({ column }) => column.id === id));
  const { tag, body } = open(node);
  if (tag === 'All') {
    const keys = items.map(({ expr }) => expr).filter((expr) => !isAggregated(expr));
    return { keys: keys.map((key) => checkNoWindow(key, 'GROUP BY', node)) };
  }
  return at(
    () => spanOf(node),
    () =>
      bindGrouping(...body, (key) => {
        const expr = itemAt(key, items, 'GROUP BY') ?? bindExpr(key, site);
        if (!isAggregated(expr)) return checkNoWindow(expr, 'GROUP BY', key);
        throw invalid(
          'misplaced-function',
          'An aggregate cannot be used in GROUP BY.',
          spanOf(key),
          'Group by the other items.',
        );
      }),
  );
}

/** In HAVING a name is a grouping column if it can be, and otherwise an alias before an input column. */
function havingSite(site: Site, { keys }: Grouping): Site {
  const isKey = (name: ast.Ident) =>
    site.columns.some((entry) => sameName(entry.name, name.value) && keys.some((key) => sameExpr(key, entry.column)));
  return {
    ...site,
    clause: 'HAVING',
    windows: undefined,
    aliasesFirst: true,
    alias: (name) => (isKey(name) ? undefined : site.alias?.(name)),
  };
}

function bindOrder(nodes: readonly ast.OrderItem[], items: readonly Item[], site: Site): OrderTerm[] {
  return nodes.flatMap((node) => {
    const direction = directionOf(node);
    const { tag, body } = open(node.expr);
    const isAll =
      nodes.length === 1 &&
      tag === 'Identifier' &&
      sameName(body.value, 'all') &&
      !site.alias?.(body) &&
      !findColumn(site.columns, body);
    if (isAll) return items.map(({ expr }) => ({ expr, direction }));
    return [{ expr: itemAt(node.expr, items, 'ORDER BY') ?? bindExpr(node.expr, site), direction }];
  });
}

const attachGenerators = (input: Plan, generators: readonly Generator['node'][], arrays: readonly Expr[]) =>
  generators.reduce<Plan>((plan, node, i) => ({ ...node, input: plan, array: arrays[i] as Expr }), input);

function project(context: Context, input: Plan, items: readonly Item[], order: readonly OrderTerm[]): Relation {
  const exprs = [...items, ...order].map(({ expr }) => expr);
  const { plan, columns } = materialize(
    context,
    input,
    exprs,
    items.map(({ name }) => name),
  );
  return {
    plan: keepColumns(plan, uniqueColumns(columns)),
    columns: items.map(({ name }, i) => ({ name, column: columns[i] as Column })),
    order: order.map(({ direction }, i) => ({ ...direction, column: columns[items.length + i] as Column })),
  };
}

function projectDistinct(
  context: Context,
  input: Plan,
  items: readonly Item[],
  order: readonly OrderTerm[],
  nodes: unknown,
): Relation {
  const projected = project(context, input, items, []);
  const keys = uniqueColumns(projected.columns.map(({ column }) => column));
  const overResult = order.map((term) => {
    const expr = replaceIn(term.expr, (part) =>
      part.kind === 'literal' ? part : projected.columns[items.findIndex((item) => sameExpr(item.expr, part))]?.column,
    );
    if (dependsOnlyOn(expr, keys)) return { ...term, expr };
    throw invalid(
      'not-selected',
      'With DISTINCT, ORDER BY can use only what is selected.',
      spanOf(nodes),
      'Add it to the SELECT list.',
    );
  });
  const results = projected.columns.map(({ name, column }) => ({ name, expr: column }));
  return project(context, { kind: 'aggregate', input: projected.plan, keys, measures: [] }, results, overResult);
}
