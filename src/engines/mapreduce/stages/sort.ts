import type { Plan, Sort } from '../../../plan/plan.ts';
import type { ReduceStage, Stage } from './job.ts';
import { isGathered, type Planner } from './planner.ts';
import { append, isKeyedBy, narrow } from './stage.ts';

/** Up to this many rows, ORDER BY with LIMIT keeps each task's first rows and merges them in one place. */
const TOP_ROWS = 100_000;

const applying = (sort: Sort) => (input: Plan) => ({ ...sort, input });

/** What one task may do to its own rows: those that OFFSET skips can be in any task, so it keeps them. */
const perTask = (sort: Sort) =>
  applying({ ...sort, offset: 0, limit: sort.limit === undefined ? undefined : sort.limit + sort.offset });

/** Below the root only the choice of rows matters, not their order. */
export function cutLimit(sort: Sort, stage: Stage, planner: Planner): Stage {
  if (sort.limit === undefined && sort.offset === 0) return stage;
  const fewer = sort.limit === undefined || isGathered(stage) ? stage : append(stage, perTask(sort));
  return append(planner.gather(fewer, 'LIMIT and OFFSET count across all rows.'), applying(sort));
}

/** The last job, and what is left to do while its output is read. */
export type Ending = Readonly<{ stage: Stage; rest?: Sort }>;

export function cutOrder(sort: Sort, stage: Stage, planner: Planner): Ending {
  const isTop = sort.limit !== undefined && sort.limit + sort.offset <= TOP_ROWS;
  const sorted = (from: Stage): Ending => ({ stage: append(from, perTask(sort)), rest: { ...sort, keys: [] } });
  if (isGathered(stage)) return { stage: append(stage, applying(sort)) };
  if (sort.keys.length === 0) return sorted(stage);
  if (stage.kind === 'map' && isTop) return { stage: cutLimit(sort, stage, planner) };
  if (stage.kind === 'reduce') {
    const isSpread = planner.reducersFor(stage) > 1;
    if (isTop && isSpread) return { stage: append(stage, perTask(sort)), rest: sort };
    const ranged = inRanges(sort, stage);
    if (ranged) return sorted(ranged);
    const singleReducerReason = 'The job needs only one reducer, which therefore sorts the result too.';
    if (!isSpread) return { stage: append({ ...stage, singleReducerReason }, applying(sort)) };
  }
  const key = sort.keys.map(({ column }) => column);
  return sorted({ ...planner.shuffle(stage, key), order: sort.keys });
}

/** If the order starts with columns of the shuffle key, the job's own reducers can take ranges of those. */
function inRanges({ keys }: Sort, stage: ReduceStage): ReduceStage | undefined {
  const firstOther = keys.findIndex(({ column }) => !isKeyedBy(stage, column));
  const order = firstOther < 0 ? keys : keys.slice(0, firstOther);
  const key = order.map(({ column }) => column);
  return key.length > 0 ? { ...narrow(stage, key), order } : undefined;
}
