import { present } from '../../../core/errors.ts';
import type { Union } from '../../../plan/plan.ts';
import type { ReduceStage, Stage } from './job.ts';
import { isGathered, type Planner } from './planner.ts';
import { append, unite } from './stage.ts';

/** `inputs` has a stage for each branch. Those with reducers share them, each keeping its own shuffle key. */
export function cutUnion(union: Union, inputs: readonly Stage[], planner: Planner): Stage {
  const stages = union.branches.map(({ columns }, at) => {
    const items = union.columns.map((column, i) => ({ column, expr: present(columns[i], 'a column of a union') }));
    return append(present(inputs[at], 'a stage of a union'), (input) => ({ kind: 'project', input, items }));
  });
  const reducing = stages.filter((stage) => stage.kind === 'reduce');
  const parts = [
    ...stages.filter((stage) => stage.kind === 'map'),
    ...sideBySide(reducing.filter(isGathered)),
    ...sideBySide(reducing.filter((stage) => !isGathered(stage))),
  ];
  const [only] = parts;
  if (only?.kind === 'reduce' && parts.length === 1) return only;

  const branches = parts.flatMap((part) => planner.mappersOf(part).branches);
  const written = branches.filter(({ source }) => source.kind === 'values').map(({ plan }) => plan);
  const values = written.length > 0 ? [{ source: { kind: 'values' } as const, plan: unite(written) }] : [];
  return { kind: 'map', branches: [...branches.filter(({ source }) => source.kind !== 'values'), ...values] };
}

function sideBySide(stages: readonly ReduceStage[]): readonly ReduceStage[] {
  const [first] = stages;
  if (!first || stages.length === 1) return stages;
  const shuffles = stages.flatMap((stage) => stage.shuffles);
  return [{ ...first, shuffles, plan: unite(stages.map(({ plan }) => plan)), key: [] }];
}
