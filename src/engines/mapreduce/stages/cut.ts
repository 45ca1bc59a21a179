import type { Tuning } from '../../../core/settings.ts';
import type { Plan, Query, Window } from '../../../plan/plan.ts';
import { columnMakerAfter, inputsOf } from '../../../plan/walk.ts';
import { SPLIT } from '../task/spec.ts';
import { cutAggregate } from './aggregate.ts';
import { type Chain, lastPlansOf, type Stage } from './job.ts';
import { cutJoin } from './join.ts';
import { Planner } from './planner.ts';
import { cutLimit, cutOrder, type Ending } from './sort.ts';
import { append, renamed, sharing, standIn } from './stage.ts';
import { cutUnion } from './union.ts';

/**
 * Cuts a plan into jobs, from its leaves up. An operator joins the stage of its input if it can work on that stage's
 * partitions; otherwise the rows are shuffled, which ends a job if they have been shuffled before.
 */
export function cutIntoJobs({ plan }: Query, tuning: Tuning, slots: number): Chain {
  const planner = new Planner(columnMakerAfter(plan), tuning, slots);
  const { stage, rest }: Ending =
    plan.kind === 'sort' ? cutOrder(plan, cut(plan.input, planner), planner) : { stage: cut(plan, planner) };
  planner.close(stage);
  const input = standIn('result', lastPlansOf(stage));
  return { jobs: planner.jobs, finish: rest ? { ...rest, input } : input };
}

function cut(plan: Plan, planner: Planner): Stage {
  switch (plan.kind) {
    case 'scan':
      return { kind: 'map', branches: [{ source: { kind: 'table', scan: plan }, plan: renamed(plan, SPLIT) }] };
    case 'values':
      return { kind: 'map', branches: [{ source: { kind: 'values' }, plan }] };
    case 'filter':
    case 'project':
    case 'explode':
      return append(cut(plan.input, planner), (input) => ({ ...plan, input }));
    case 'aggregate':
      return cutAggregate(plan, cut(plan.input, planner), planner);
    case 'window':
      return cutWindow(plan, cut(plan.input, planner), planner);
    case 'sort':
      return cutLimit(plan, cut(plan.input, planner), planner);
    case 'join':
      return cutJoin(plan, { left: cut(plan.left, planner), right: cut(plan.right, planner) }, planner);
    case 'union': {
      const inputs = inputsOf(plan).map((input) => cut(input, planner));
      return cutUnion(plan, inputs, planner);
    }
  }
}

function cutWindow(window: Window, stage: Stage, planner: Planner): Stage {
  const partitioned =
    window.partitionBy.length === 0
      ? planner.gather(stage, 'A window with no PARTITION BY needs all rows in order.')
      : (sharing(stage, window.partitionBy) ?? planner.shuffle(stage, window.partitionBy));
  return append(partitioned, (input) => ({ ...window, input }));
}
