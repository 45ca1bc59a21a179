import { columnsIn, idsOf, sameExpr } from '../../plan/expr.ts';
import type { Plan } from '../../plan/plan.ts';
import { madeBy } from '../../plan/walk.ts';

/** Makes one projection of two, where the upper computes nothing from what the lower computes. */
export function mergeProjects(plan: Plan): Plan {
  if (plan.kind !== 'project' || plan.input.kind !== 'project') return plan;
  const lower = new Map(plan.input.items.map((item) => [item.column.id, item]));
  const computed = idsOf(madeBy(plan.input));
  const builds = plan.items.some(
    ({ column, expr }) => !sameExpr(column, expr) && columnsIn(expr).some(({ id }) => computed.has(id)),
  );
  return builds ? plan : { ...plan.input, items: plan.items.map((item) => lower.get(item.column.id) ?? item) };
}
