import { passThrough } from '../../../plan/build.ts';
import { type Column, isAmong } from '../../../plan/expr.ts';
import type { Plan } from '../../../plan/plan.ts';
import { mapInputs, outputOf } from '../../../plan/walk.ts';

export const emits = (plan: Plan, column: Column) => isAmong(column, outputOf(plan));

/** Passes a column up through the projections that drop it. An aggregate or a union may still lose it. */
export function carry(plan: Plan, column: Column): Plan {
  if (emits(plan, column) || plan.kind === 'aggregate' || plan.kind === 'union') return plan;
  const deeper = mapInputs(plan, (input) => carry(input, column));
  const passes = deeper.kind === 'project' && emits(deeper.input, column);
  return passes ? { ...deeper, items: [...deeper.items, passThrough(column)] } : deeper;
}
