// Evaluates a correlated subquery for all outer rows at once, after Neumann and Kemper's "Unnesting Arbitrary Queries".
import { isFloating } from '../core/types.ts';
import { callFunction } from '../functions/index.ts';
import { extend, filterBy, joinOn, passThrough } from '../plan/build.ts';
import {
  allOf,
  type Column,
  conjuncts,
  type Expr,
  idsOf,
  literal,
  type NewColumn,
  sameExpr,
  substitute,
} from '../plan/expr.ts';
import type { Aggregate, Filter, Join, Plan, ProjectItem, Sort } from '../plan/plan.ts';
import { copyOf, freeColumns, outputOf, renameColumns } from '../plan/walk.ts';
import { equalityBetween, equals } from './predicates.ts';

export type Correlation = Readonly<{
  /** The columns of `source` that the subquery reads. */
  outer: readonly Column[];
  source: Plan;
  newColumn: NewColumn;
  decorrelate: (join: Join) => Plan;
}>;

/** A stand-in for an outer column. It is not `nullable` where the subquery has no rows for a NULL. */
type Carrier = Readonly<{ column: Column; nullable: boolean }>;

/** The subquery's rows for given outer values are those of `plan` whose carriers, one for each, hold those values. */
export type Unnested = Readonly<{ plan: Plan; carriers: readonly Carrier[] }>;

const columnsOf = ({ carriers }: Unnested) => carriers.map(({ column }) => column);

export const matches = (columns: readonly Column[], { carriers }: Unnested) =>
  carriers.map(({ column, nullable }, i) => equals(columns[i] as Column, column, nullable));

const carriersById = ({ outer }: Correlation, below: Unnested) =>
  new Map(columnsOf(below).map((column, i) => [(outer[i] as Column).id, column]));

function isCorrelated(plan: Plan, { outer }: Correlation): boolean {
  const ids = idsOf(outer);
  return freeColumns(plan).some(({ id }) => ids.has(id));
}

export function unnest(plan: Plan, correlation: Correlation): Unnested {
  if (!isCorrelated(plan, correlation)) {
    const values = domain(correlation.outer, correlation);
    return { ...values, plan: joinOn('inner', plan, values.plan) };
  }
  switch (plan.kind) {
    case 'scan':
    case 'values':
      throw new TypeError('A leaf reads no outer column.');
    case 'filter':
      return isCorrelated(plan.input, correlation)
        ? above(plan, correlation, (node) => node)
        : unnestFilter(plan, correlation);
    case 'project':
      return above(plan, correlation, (node, columns) => ({
        ...node,
        items: [...node.items, ...columns.map(passThrough)],
      }));
    case 'explode':
      return above(plan, correlation, (node) => node);
    case 'window':
      return above(plan, correlation, (node, columns) => ({ ...node, partitionBy: [...node.partitionBy, ...columns] }));
    case 'sort':
      return above(plan, correlation, (node, columns) => limitEach(node, columns, correlation.newColumn));
    case 'aggregate': {
      if (plan.keys.length > 0) return unnestGroups(plan, correlation);
      const values = domain(correlation.outer, correlation);
      const lateral = renameColumns(plan, carriersById(correlation, values));
      return { ...values, plan: correlation.decorrelate(joinOn('inner', values.plan, lateral)) };
    }
    case 'union': {
      const carriers = correlation.outer.map(({ name, type }) => ({
        column: correlation.newColumn(name, type),
        nullable: true,
      }));
      const branches = plan.branches.map(({ input, columns }) => {
        const branch = unnest(input, correlation);
        return { input: branch.plan, columns: [...columns, ...columnsOf(branch)] };
      });
      return {
        plan: { ...plan, columns: [...plan.columns, ...carriers.map(({ column }) => column)], branches },
        carriers,
      };
    }
    case 'join':
      return unnestJoin(plan, correlation);
  }
}

/** Unnests a node's input, and lets the node read the carriers in place of the outer columns. */
function above<Node extends Extract<Plan, { input: Plan }>>(
  node: Node,
  correlation: Correlation,
  carry: (node: Node, columns: readonly Column[]) => Plan,
): Unnested {
  const below = unnest(node.input, correlation);
  const renamed = renameColumns({ ...node, input: below.plan }, carriersById(correlation, below));
  return { ...below, plan: carry(renamed, columnsOf(below)) };
}

/** Adds the carriers to the keys, so outer values without rows get no group. */
export const unnestGroups = (aggregate: Aggregate, correlation: Correlation) =>
  above(aggregate, correlation, (node, columns) => ({ ...node, keys: [...node.keys, ...columns] }));

/** The distinct values of some outer columns, from a copy of the outer query. */
function domain(columns: readonly Column[], { source, newColumn }: Correlation): Unnested {
  const copy = copyOf(source, newColumn);
  const keys = columns.map(copy.columnFor);
  return {
    plan: { kind: 'aggregate', input: copy.plan, keys, measures: [] },
    carriers: keys.map((column) => ({ column, nullable: true })),
  };
}

/** Where the filter equates an outer column with an inner value, that value is the carrier and no domain is needed. */
function unnestFilter({ input, predicate }: Filter, correlation: Correlation): Unnested {
  const { outer, newColumn } = correlation;
  const tests: Expr[] = conjuncts(predicate);
  const items: ProjectItem[] = [];
  const equated = outer.map((column): Carrier | undefined => {
    const equalities = tests.map((test) => equalityBetween(test, [column], outputOf(input)));
    const at = equalities.findIndex((equality) => equality && sameExpr(equality.left, column));
    const equality = equalities[at];
    if (!equality || isFloating(column.type)) return undefined;
    const carrier = newColumn(column.name, column.type);
    items.push({ column: carrier, expr: equality.right });
    tests.splice(at, 1, ...(equality.nullSafe ? [] : [callFunction('isnotnull', [carrier])]));
    return { column: carrier, nullable: equality.nullSafe };
  });
  const others = outer.filter((_, i) => !equated[i]);
  const values = others.length > 0 ? domain(others, correlation) : undefined;
  const carriers = outer.map((column, i) => equated[i] ?? (values?.carriers[others.indexOf(column)] as Carrier));
  const rows = values ? joinOn('inner', extend(input, items), values.plan) : extend(input, items);
  const byId = carriersById(correlation, { plan: rows, carriers });
  return {
    plan: filterBy(
      rows,
      tests.map((test) => substitute(test, byId)),
    ),
    carriers,
  };
}

/** LIMIT and OFFSET apply to each outer value's rows. */
function limitEach({ input, keys, offset, limit }: Sort, partitionBy: readonly Column[], newColumn: NewColumn): Plan {
  const column = newColumn('row_number', 'int');
  // Spark numbers only ordered windows.
  const orderBy =
    keys.length > 0 ? keys : partitionBy.map((key) => ({ column: key, descending: false, nullsFirst: true }));
  const numbered: Plan = {
    kind: 'window',
    input,
    partitionBy,
    orderBy,
    calls: [{ column, name: 'row_number', args: [] }],
  };
  const bound = (operator: string, count: number) => callFunction(operator, [column, literal(count, 'bigint')]);
  return filterBy(numbered, [bound('>', offset), ...(limit === undefined ? [] : [bound('<=', offset + limit)])]);
}

function unnestJoin(join: Join, correlation: Correlation): Unnested {
  const finish = (carrying: Unnested, left: Plan, right: Plan, extra: readonly Expr[] = []) => {
    const condition = allOf([...extra, substitute(join.condition, carriersById(correlation, carrying))]);
    return { ...carrying, plan: joinOn(join.type, left, right, condition) };
  };
  if (join.type === 'inner' && !isCorrelated(join.left, correlation)) {
    const right = unnest(join.right, correlation);
    return finish(right, join.left, right.plan);
  }
  const left = unnest(join.left, correlation);
  if (join.type !== 'full' && !isCorrelated(join.right, correlation)) return finish(left, left.plan, join.right);
  const right = unnest(join.right, correlation);
  const joined = finish(left, left.plan, right.plan, matches(columnsOf(left), right));
  if (join.type !== 'full') return joined;
  const items = columnsOf(left).map((column, i) => ({
    column: correlation.newColumn(column.name, column.type),
    expr: callFunction('coalesce', [column, columnsOf(right)[i] as Column]),
  }));
  return { plan: extend(joined.plan, items), carriers: items.map(({ column }) => ({ column, nullable: true })) };
}
