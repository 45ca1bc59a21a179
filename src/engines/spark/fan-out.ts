import { type Column, isAmong } from '../../plan/expr.ts';
import type { Join, Plan } from '../../plan/plan.ts';
import { originOf, outputOf } from '../../plan/walk.ts';
import { readingOf } from '../../tables/index.ts';

/** Whether a join may put out more rows than its larger side has. A table's key is known from its sample. */
export const fansOut = (join: Join) =>
  join.type !== 'semi' && join.type !== 'anti' && !matchesOnce(join, 'left') && !matchesOnce(join, 'right');

const known = { left: new WeakMap<Join, boolean>(), right: new WeakMap<Join, boolean>() };

/** Whether a row of the other side meets one row of `side` at most. */
function matchesOnce(join: Join, side: 'left' | 'right'): boolean {
  const keys = join.keys.map((key) => key[side]);
  const answer = known[side].get(join) ?? isUnique(join[side], keys);
  known[side].set(join, answer);
  return answer;
}

/** Whether no two rows are equal in all of `columns`. With none, whether there is one row at most. */
function isUnique(plan: Plan, columns: readonly Column[]): boolean {
  switch (plan.kind) {
    case 'scan':
      return columns.some((column) => readingOf(plan, column)?.unique);
    case 'aggregate':
      return plan.keys.every((key) => isAmong(key, columns));
    case 'filter':
    case 'project':
      return isUnique(
        plan.input,
        columns.flatMap((column) => originOf(plan, column) ?? []),
      );
    case 'join': {
      const staysUnique = (side: Plan) =>
        isUnique(
          side,
          columns.filter((column) => isAmong(column, outputOf(side))),
        );
      if (plan.type === 'semi' || plan.type === 'anti') return staysUnique(plan.left);
      if (plan.type !== 'inner') return false;
      return (
        (matchesOnce(plan, 'right') && staysUnique(plan.left)) || (matchesOnce(plan, 'left') && staysUnique(plan.right))
      );
    }
    default:
      return false;
  }
}
