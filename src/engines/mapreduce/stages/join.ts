import type { Column } from '../../../plan/expr.ts';
import type { Join } from '../../../plan/plan.ts';
import type { ReduceStage, Stage } from './job.ts';
import { isGathered, type Planner } from './planner.ts';
import { append, isKeyedBy, narrow, outputColumns, outputSize, reduceWith } from './stage.ts';

type Side = 'left' | 'right';
type Sides<T = Stage> = Readonly<Record<Side, T>>;

const other = (side: Side): Side => (side === 'left' ? 'right' : 'left');

/** Takes the first way that applies, and they are in the order of the jobs and shuffles that they add. */
export function cutJoin(join: Join, sides: Sides, planner: Planner): Stage {
  const { left, right } = sides;
  const small = copiableSides(join, sides).filter((side) => planner.canBroadcast(sides[side]));
  const smallTable = small.find((side) => sides[side].kind === 'map');
  const sharesKey = (side: Side) => join.keys.some((key) => isKeyedBy(sides[side], key[side]));
  const smallJob = small.find((side) => sides[side].kind === 'reduce' && !sharesKey(side));

  if (smallTable) return broadcastJoin(join, sides, smallTable, planner);
  if (isGathered(left) && isGathered(right)) return meet(join, { left, right });
  if (smallJob) return broadcastJoin(join, sides, smallJob, planner);
  if (join.keys.length > 0) return shuffleJoin(join, sides, planner);
  const [copied] = copiableSides(join, sides);
  if (copied) return replicatedJoin(join, sides, copied, planner);
  const reason = 'A full join with no equal columns must try every pair in one place.';
  return meet(join, { left: planner.gather(left, reason), right: planner.gather(right, reason) });
}

/** The sides that every task may hold whole, because their unmatched rows are not kept. The smaller is first. */
function copiableSides({ type }: Join, { left, right }: Sides): Side[] {
  if (type !== 'inner') return type === 'full' ? [] : ['right'];
  return outputSize(left).bytes < outputSize(right).bytes ? ['left', 'right'] : ['right', 'left'];
}

function broadcastJoin(join: Join, sides: Sides, copied: Side, planner: Planner): Stage {
  const whole = planner.broadcast(sides[copied]);
  return append(sides[other(copied)], (input) => ({ ...join, [copied]: whole, [other(copied)]: input }));
}

/** With no key to partition by, one side is spread over the reducers and each gets all of the other. */
function replicatedJoin(join: Join, sides: Sides, copied: Side, planner: Planner): Stage {
  const kept = sides[other(copied)];
  const spread = kept.kind === 'reduce' ? kept : planner.shuffle(kept, outputColumns(kept));
  const whole = planner.shuffle(sides[copied], []);
  const shuffles = [...spread.shuffles, ...whole.shuffles.map((shuffle) => ({ ...shuffle, replicated: true }))];
  return reduceWith({ ...spread, shuffles }, { ...join, [copied]: whole.plan, [other(copied)]: spread.plan });
}

/** A side whose reducers are already partitioned by some of the join's key stays in them. */
function shuffleJoin(join: Join, sides: Sides, planner: Planner): Stage {
  const usable = (side: Side) => join.keys.filter((key) => isKeyedBy(sides[side], key[side]));
  const both = usable('left').filter((key) => usable('right').includes(key));
  const keys = [both, usable('left'), usable('right')].find(({ length }) => length > 0) ?? join.keys;
  const partitioned = (side: Side) =>
    partitionedBy(
      sides[side],
      keys.map((key) => key[side]),
      planner,
    );
  return meet(join, { left: partitioned('left'), right: partitioned('right') });
}

function partitionedBy(stage: Stage, columns: readonly Column[], planner: Planner): ReduceStage {
  const stays = stage.kind === 'reduce' && columns.every((column) => isKeyedBy(stage, column));
  return stays ? narrow(stage, columns) : planner.shuffle(stage, columns);
}

/** Merges two stages that are partitioned alike. A column that an outer join pads with NULL no longer equals the key. */
function meet(join: Join, { left, right }: Sides<ReduceStage>): ReduceStage {
  const key = left.key.map((known, i) => {
    if (join.type === 'full') return [];
    return join.type === 'inner' ? [...known, ...(right.key[i] ?? [])] : known;
  });
  const shuffles = [...left.shuffles, ...right.shuffles];
  return reduceWith({ ...left, shuffles, key }, { ...join, left: left.plan, right: right.plan });
}
