import { extend } from '../../plan/build.ts';
import { allOf, type Column, conjuncts, type Expr, type NewColumn } from '../../plan/expr.ts';
import type { JoinKey, Plan, ProjectItem } from '../../plan/plan.ts';
import { outputOf } from '../../plan/walk.ts';
import { equalityBetween } from '../predicates.ts';

/** Turns equalities between a join's sides into key columns, which engines hash and shuffle by. */
export function extractJoinKeys(plan: Plan, newColumn: NewColumn): Plan {
  if (plan.kind !== 'join') return plan;
  const [leftColumns, rightColumns] = [outputOf(plan.left), outputOf(plan.right)];
  const computed: Record<'left' | 'right', ProjectItem[]> = { left: [], right: [] };
  const asColumn = (expr: Expr, items: ProjectItem[]): Column => {
    if (expr.kind === 'column') return expr;
    const column = newColumn('key', expr.type);
    items.push({ column, expr });
    return column;
  };
  const keys: JoinKey[] = [];
  const rest: Expr[] = [];
  for (const test of conjuncts(plan.condition)) {
    const equality = equalityBetween(test, leftColumns, rightColumns);
    if (equality)
      keys.push({
        ...equality,
        left: asColumn(equality.left, computed.left),
        right: asColumn(equality.right, computed.right),
      });
    else rest.push(test);
  }
  return {
    ...plan,
    left: extend(plan.left, computed.left),
    right: extend(plan.right, computed.right),
    keys,
    condition: allOf(rest),
  };
}
