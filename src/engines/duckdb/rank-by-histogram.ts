import { callFunction, callWindow, castTo } from '../../functions/index.ts';
import { extend, filterBy } from '../../plan/build.ts';
import {
  type Column,
  dependsOnlyOn,
  type Expr,
  literal,
  type NewColumn,
  sameExpr,
  sameExprs,
  TRUE,
  uniqueColumns,
} from '../../plan/expr.ts';
import type { Plan, ProjectItem, Sort, SortKey, Window, WindowCall } from '../../plan/plan.ts';
import { nodesOf, outputOf } from '../../plan/walk.ts';

/** Windows over one partition that only rank by a count, with the projections and the sort above them. */
type Ranking = Readonly<{ sort?: Sort; items: readonly ProjectItem[]; windows: readonly Window[]; input: Plan }>;

export type HistogramRanking = Readonly<{
  /** Used twice: counted for the histogram, and joined to it. */
  input: Plan;
  /** The histogram with its ranks alone. What is computed from them may be far wider. */
  ranks: Plan;
  histogram: Plan;
  /** How many rows of the input a row of the histogram stands for. */
  copies: Column;
  /** The ranked rows, with the node's columns among others. `histogram` may have gained columns. */
  joinedTo: (histogram: Plan) => Plan;
}>;

/**
 * Ranks rows by a count without sorting them into windows. A count takes few values, since k different ones need about
 * k²/2 rows. So the ranks, whatever is computed from them, and their place in the final order are worked out on a small
 * histogram of the counts, and joined back.
 */
export function rankByHistogram(
  node: Plan,
  isRead: (node: Plan) => boolean,
  newColumn: NewColumn,
): HistogramRanking | undefined {
  const ranking = match(node, isRead);
  if (!ranking) return undefined;
  const { sort, items, windows, input } = ranking;
  const keys = uniqueColumns(
    windows.flatMap(({ partitionBy, orderBy }) => [...partitionBy, ...orderBy.map(({ column }) => column)]),
  );
  const copies = newColumn('copies', 'bigint');
  const counted: Plan = { kind: 'aggregate', input, keys, measures: [{ column: copies, name: 'count', args: [] }] };
  const ranks = windows.reduce((plan, window) => withRanks(plan, window, copies, newColumn), counted as Plan);

  let histogram = ranks;
  const perRow: ProjectItem[] = [];
  for (const item of items) {
    if (dependsOnlyOn(item.expr, outputOf(histogram))) histogram = extend(histogram, [item]);
    else perRow.push(item);
  }
  const order = sort && numberLeadingKeys(histogram, sort.keys, newColumn);
  histogram = order?.plan ?? histogram;

  const pairs = keys.map((left) => ({ left, right: newColumn(left.name, left.type), nullSafe: true }));
  const renamed = (column: Column) => pairs.find(({ left }) => left.id === column.id)?.right;
  function joinedTo(counts: Plan): Plan {
    const right: Plan = {
      kind: 'project',
      // DuckDB takes the histogram to be half as long as its input, and would hash the input instead, but for a filter.
      input: filterBy(counts, [callFunction('>', [copies, literal(0, 'bigint')])]),
      items: outputOf(counts).map((expr) => ({ column: renamed(expr) ?? expr, expr })),
    };
    const joined: Plan = { kind: 'join', type: 'inner', left: input, right, keys: pairs, condition: TRUE };
    const rows = perRow.reduce<Plan>((plan, item) => extend(plan, [item]), joined);
    return sort && order ? { ...sort, input: rows, keys: order.keys } : rows;
  }
  return { input, ranks, histogram, copies, joinedTo };
}

function match(node: Plan, isRead: (node: Plan) => boolean): Ranking | undefined {
  const sort = node.kind === 'sort' ? node : undefined;
  const items: ProjectItem[] = [];
  const windows: Window[] = [];
  let input = sort?.input ?? node;
  for (; !isRead(input) && (input.kind === 'project' || input.kind === 'window'); input = input.input) {
    const computed = input.kind === 'project' ? input.items.filter(({ column, expr }) => !sameExpr(column, expr)) : [];
    if (input.kind === 'window' && !onlyRanks(input, windows[0] ?? input)) break;
    if (windows.length > 0 && computed.length > 0) break;
    if (input.kind === 'window') windows.push(input);
    items.unshift(...computed);
  }
  if (windows.length === 0) return undefined;
  const counts = nodesOf(input).flatMap((below) =>
    below.kind === 'aggregate' ? below.measures.filter(({ name }) => name === 'count') : [],
  );
  const [key, ...others] = windows.flatMap(({ orderBy }) => orderBy.map(({ column }) => column));
  const isByCount = key && counts.some(({ column }) => column.id === key.id) && others.every(({ id }) => id === key.id);
  return isByCount ? { sort, items, windows, input } : undefined;
}

const onlyRanks = ({ partitionBy, calls }: Window, first: Window) =>
  sameExprs(partitionBy, first.partitionBy) &&
  calls.every(({ name, args, frame }) => /^(rank|dense_rank|count)$/.test(name) && args.length === 0 && !frame);

/** Each histogram row stands for `copies` rows, so a running sum of them is a running count. */
function withRanks(input: Plan, window: Window, copies: Column, newColumn: NewColumn): Plan {
  const { name, args, type } = callWindow('sum', [copies]);
  const running: WindowCall = { column: newColumn('running', type), name, args };
  const before = callFunction('-', [running.column, copies]);
  const exprOf = (call: WindowCall): Expr =>
    call.name === 'count' ? running.column : castTo(callFunction('+', [before, literal(1, 'bigint')]), 'int');
  const dense = window.calls.filter((call) => call.name === 'dense_rank');
  const items = window.calls
    .filter((call) => !dense.includes(call))
    .map((call) => ({ column: call.column, expr: exprOf(call) }));
  return extend({ ...window, input, calls: [running, ...dense] }, items);
}

/** Replaces the sort keys that the histogram has, which may be long strings, by one number. */
function numberLeadingKeys(
  histogram: Plan,
  keys: readonly SortKey[],
  newColumn: NewColumn,
): { plan: Plan; keys: readonly SortKey[] } {
  const firstOther = keys.findIndex(({ column }) => !dependsOnlyOn(column, outputOf(histogram)));
  const orderBy = firstOther < 0 ? keys : keys.slice(0, firstOther);
  if (orderBy.length < 2) return { plan: histogram, keys };
  const column = newColumn('place', 'int');
  return {
    plan: {
      kind: 'window',
      input: histogram,
      partitionBy: [],
      orderBy,
      calls: [{ column, name: 'dense_rank', args: [] }],
    },
    keys: [{ column, descending: false, nullsFirst: true }, ...keys.slice(orderBy.length)],
  };
}
