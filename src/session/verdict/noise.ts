// A floating sum depends on the order of its terms. Rounding, comparing or cancelling can make that visible.
import { isFloating } from '../../core/types.ts';
import { callFunction } from '../../functions/index.ts';
import { columnsIn, type Expr, literal, type NewColumn } from '../../plan/expr.ts';
import type { Measure, Plan, Query, WindowCall } from '../../plan/plan.ts';
import { columnMakerAfter, nodesOf, outputOf, transformUp } from '../../plan/walk.ts';

/** How far a sum is moved, as a share of the sum of its terms' sizes. */
const NUDGE = 1e-13;
const ADDS_UP = /^(try_)?(sum|avg)$/;
const SPREADS = /^(var|std|covar|corr|skew|kurt)/;

const callsOf = (plan: Plan): readonly (Measure | WindowCall)[] =>
  plan.kind === 'aggregate' ? plan.measures : plan.kind === 'window' ? plan.calls : [];

/** Whole numbers of up to 32 bits add up exactly, even in a double. */
const isFloatingSum = ({ name, args, column }: Measure | WindowCall) =>
  isFloating(column.type) &&
  (SPREADS.test(name) || (ADDS_UP.test(name) && args.some(({ type }) => isFloating(type) || type === 'bigint')));

/** The ids of the floating sums, and of the floating columns that are computed from them. */
export function noisyColumns({ plan }: Query): Set<number> {
  const noisy = new Set<number>();
  for (const node of nodesOf(plan).reverse()) {
    for (const { column } of callsOf(node).filter(isFloatingSum)) noisy.add(column.id);
    for (const { column, args } of derivationsOf(node)) {
      if (isFloating(column.type) && args.flatMap(columnsIn).some(({ id }) => noisy.has(id))) noisy.add(column.id);
    }
  }
  return noisy;
}

function derivationsOf(node: Plan): readonly Pick<Measure, 'column' | 'args'>[] {
  if (node.kind === 'project') return node.items.map(({ column, expr }) => ({ column, args: [expr] }));
  if (node.kind !== 'union') return callsOf(node);
  return node.columns.map((column, i) => ({ column, args: node.branches.flatMap(({ columns }) => columns[i] ?? []) }));
}

/** The query with every floating sum moved up or down by about as much as another order of its terms could. */
export function nudged(query: Query, direction: 1 | -1): Query {
  const newColumn = columnMakerAfter(query.plan);
  return { ...query, plan: transformUp(query.plan, (node) => nudgeNode(node, direction * NUDGE, newColumn)) };
}

function nudgeNode(node: Plan, share: number, newColumn: NewColumn): Plan {
  if (!callsOf(node).some(isFloatingSum)) return node;
  const moved = new Map<number, Expr>();
  const withSize = <Call extends Measure | WindowCall>(call: Call): Call[] => {
    if (!isFloatingSum(call)) return [call];
    const [value, size] = [newColumn('value', call.column.type), newColumn('size', call.column.type)];
    const args = call.args.map((arg) =>
      ADDS_UP.test(call.name) && isFloating(arg.type) ? callFunction('abs', [arg]) : arg,
    );
    moved.set(call.column.id, callFunction('+', [value, callFunction('*', [size, literal(share, 'double')])]));
    return [
      { ...call, column: value },
      { ...call, column: size, args },
    ];
  };
  const input: Plan =
    node.kind === 'aggregate'
      ? { ...node, measures: node.measures.flatMap(withSize) }
      : node.kind === 'window'
        ? { ...node, calls: node.calls.flatMap(withSize) }
        : node;
  return {
    kind: 'project',
    input,
    items: outputOf(node).map((column) => ({ column, expr: moved.get(column.id) ?? column })),
  };
}
