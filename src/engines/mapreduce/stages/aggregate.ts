import { type SplitAggregate, splitAggregate } from '../../../optimizer/index.ts';
import { keepColumns } from '../../../plan/build.ts';
import { type Column, sameExpr, uniqueColumns } from '../../../plan/expr.ts';
import type { Aggregate, Measure, Plan } from '../../../plan/plan.ts';
import { readsOf } from '../../../plan/walk.ts';
import type { Stage } from './job.ts';
import type { Planner } from './planner.ts';
import { append, sharing } from './stage.ts';

const group =
  (keys: readonly Column[], measures: readonly Measure[]) =>
  (input: Plan): Plan => ({ kind: 'aggregate', input, keys, measures });

export function cutAggregate(node: Aggregate, stage: Stage, planner: Planner): Stage {
  const whole = group(node.keys, node.measures);
  const shared = sharing(stage, node.keys);
  if (shared) return append(shared, whole);

  const halves = splitAggregate(node, planner.newColumn);
  if (halves) return inTwoSteps(node, stage, halves, planner);
  const spread = node.keys.length === 0 && planner.reducersFor(stage) > 1 && byDistinctValue(node, stage, planner);
  return spread || append(exchange(node, thinned(node, stage), planner), whole);
}

const exchange = ({ keys }: Aggregate, stage: Stage, planner: Planner) =>
  keys.length > 0 ? planner.shuffle(stage, keys) : planner.gather(stage, 'An aggregate with no GROUP BY is one group.');

function inTwoSteps(
  node: Aggregate,
  stage: Stage,
  { partial, merge, finish }: SplitAggregate,
  planner: Planner,
): Stage {
  return append(append(exchange(node, append(stage, partial), planner), merge), finish);
}

/** Where the rows themselves must be shuffled, drops the columns and repeats that make no difference. */
function thinned(node: Aggregate, stage: Stage): Stage {
  const needed = uniqueColumns(readsOf(node));
  const ignoresRepeats = node.measures.every(({ name, distinct }) => distinct || name === 'min' || name === 'max');
  return append(stage, ignoresRepeats && needed.length > 0 ? group(needed, []) : (input) => keepColumns(input, needed));
}

/** `count(DISTINCT x)` of a whole table: many reducers each count some values of `x`, and one adds their counts. */
function byDistinctValue(node: Aggregate, stage: Stage, planner: Planner): Stage | undefined {
  const distincts = node.measures.filter(({ distinct }) => distinct);
  const key = (distincts[0]?.args ?? [])
    .filter((arg) => arg.kind === 'column')
    .filter((column) => distincts.every(({ name, args }) => name === 'count' && args.some((a) => sameExpr(a, column))));
  const halves = splitAggregate(node, planner.newColumn, true);
  if (key.length === 0 || !halves) return undefined;
  return inTwoSteps(node, sharing(stage, key) ?? planner.shuffle(thinned(node, stage), key), halves, planner);
}
