import { dependsOnlyOn } from '../../plan/expr.ts';
import type { Plan } from '../../plan/plan.ts';
import { outputOf } from '../../plan/walk.ts';
import { rowsOf } from '../estimate.ts';

/** Applies IN or EXISTS to the one table that it tests, before that table is joined, if the subquery is the smaller. */
export function pushSemiJoin(plan: Plan): Plan {
  if (plan.kind !== 'join' || plan.type !== 'semi') return plan;
  const { left: below, right, condition } = plan;
  if (below.kind !== 'join' || below.type !== 'inner') return plan;
  for (const side of ['left', 'right'] as const) {
    const target = below[side];
    if (!dependsOnlyOn(condition, [...outputOf(target), ...outputOf(right)])) continue;
    const moved = { ...plan, left: target };
    const deeper = pushSemiJoin(moved);
    const isTable = target.kind !== 'join' || target.type !== 'inner';
    if (isTable ? rowsOf(right) < rowsOf(target) : deeper !== moved) return { ...below, [side]: deeper };
  }
  return plan;
}
