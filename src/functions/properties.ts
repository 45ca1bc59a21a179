import { type Expr, literal } from '../plan/expr.ts';
import type { Measure } from '../plan/plan.ts';
import { asArguments } from './definition.ts';
import { aggregateOf, aggregates, scalarOf, scalars } from './registry.ts';

/** Whether the function gives NULL whenever an argument is NULL. */
export const isNullPropagating = (name: string) => scalars.has(name) && !scalarOf(name).handlesNull;

/** Whether some row could make the expression raise an error. */
export function canFail(expr: Expr): boolean {
  if (expr.kind !== 'call') return false;
  const { fails } = scalarOf(expr.name);
  return fails === true || fails?.(asArguments(expr.args), expr.type) || expr.args.some(canFail);
}

/** Whether an aggregate or window function has several right answers, depending on the order of rows or of ties. */
export const dependsOnRowOrder = (name: string) => aggregates.get(name)?.orderDependent === true;

/** The aggregate's value over no rows. */
export const emptyValue = ({ name, column }: Measure): Expr =>
  aggregateOf(name).empty?.(column.type) ?? literal(null, column.type);
