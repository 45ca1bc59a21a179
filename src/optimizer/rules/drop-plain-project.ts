import { sameExpr } from '../../plan/expr.ts';
import type { Plan } from '../../plan/plan.ts';

/** Removes a projection that only picks columns, so that later rules see joins as neighbours. Ids keep columns apart. */
export function dropPlainProject(plan: Plan): Plan {
  return plan.kind === 'project' && plan.items.every(({ column, expr }) => sameExpr(column, expr)) ? plan.input : plan;
}
