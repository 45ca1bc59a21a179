import { present } from '../../../core/errors.ts';
import { estimate } from '../../../optimizer/index.ts';
import { type Column, isAmong } from '../../../plan/expr.ts';
import type { Plan, Scan } from '../../../plan/plan.ts';
import { outputOf } from '../../../plan/walk.ts';
import { lastPlansOf, type ReduceStage, type Stage } from './job.ts';

export type Size = Readonly<{ rows: number; bytes: number }>;

export function sizeOf(plans: readonly Plan[]): Size {
  const add = (a: Size, b: Size) => ({ rows: a.rows + b.rows, bytes: a.bytes + b.bytes });
  return plans.map((plan) => estimate(plan)).reduce(add, { rows: 0, bytes: 0 });
}

export const outputSize = (stage: Stage) => sizeOf(lastPlansOf(stage));
export const outputColumns = (stage: Stage) => outputOf(present(lastPlansOf(stage)[0], 'a plan of the stage'));

/** A scan of a relation that the task provides under `name`, holding the rows of these plans. */
export function standIn(name: string, plans: readonly Plan[]): Scan {
  const columns = outputOf(present(plans[0], 'a plan to stand in for'));
  return {
    kind: 'scan',
    table: { name, columns, ...sizeOf(plans), source: { files: [] } },
    columns: columns.map((column, field) => ({ column, field })),
  };
}

export const renamed = (scan: Scan, name: string): Scan => ({ ...scan, table: { ...scan.table, name } });

/** One plan with the rows of several that have the same columns. */
export function unite(plans: readonly Plan[]): Plan {
  const first = present(plans[0], 'a plan to unite');
  const columns = outputOf(first);
  return plans.length === 1 ? first : { kind: 'union', columns, branches: plans.map((input) => ({ input, columns })) };
}

/** Has every last task of the stage apply one more operator to its own rows. */
export function append(stage: Stage, operator: (input: Plan) => Plan): Stage {
  if (stage.kind === 'reduce') return reduceWith(stage, operator(stage.plan));
  return { ...stage, branches: stage.branches.map((branch) => ({ ...branch, plan: operator(branch.plan) })) };
}

/** Gives the reducers a plan that has one more operator, and notes the new names that it gives the key. */
export function reduceWith(stage: ReduceStage, plan: Plan): ReduceStage {
  const pairs = equalColumns(plan);
  const key = stage.key.map((known) => [
    ...known,
    ...pairs.filter(([a, b]) => isAmong(a, known) && !isAmong(b, known)).map(([, b]) => b),
  ]);
  return { ...stage, plan, key };
}

function equalColumns(plan: Plan): (readonly [Column, Column])[] {
  if (plan.kind === 'project') {
    return plan.items.flatMap(({ column, expr }) => (expr.kind === 'column' ? [[expr, column] as const] : []));
  }
  if (plan.kind !== 'join' || plan.type !== 'inner') return [];
  return plan.keys.flatMap(({ left, right }) => [[left, right] as const, [right, left] as const]);
}

/** Whether the stage's rows are partitioned by a key that has this column in it. */
export const isKeyedBy = (stage: Stage, column: Column) =>
  stage.kind === 'reduce' && stage.key.some((known) => isAmong(column, known));

/**
 * Shuffles by these columns of the key alone. Rows that shared a reducer before still do, so the operators already
 * in the stage stay right, and an operator on the smaller key can join them.
 */
export function narrow(stage: ReduceStage, columns: readonly Column[]): ReduceStage {
  const positions = columns.map((column) => stage.key.findIndex((known) => isAmong(column, known)));
  const pick = <T>(items: readonly T[]) => positions.map((at) => present(items[at], 'a position of the key'));
  const shuffles = stage.shuffles.map((shuffle) =>
    shuffle.replicated ? shuffle : { ...shuffle, key: pick(shuffle.key) },
  );
  return { ...stage, shuffles, key: pick(stage.key) };
}

/** The stage itself, if its reducers can be made to hold all rows with equal `columns` together. */
export function sharing(stage: Stage, columns: readonly Column[]): ReduceStage | undefined {
  if (stage.kind === 'map') return undefined;
  if (stage.singleReducerReason) return stage;
  const shared = columns.filter((column) => isKeyedBy(stage, column));
  return shared.length > 0 ? narrow(stage, shared) : undefined;
}
