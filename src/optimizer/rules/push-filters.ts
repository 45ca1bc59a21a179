import { isFloating } from '../../core/types.ts';
import { canFail } from '../../functions/index.ts';
import { filterBy, joinOn } from '../../plan/build.ts';
import {
  allOf,
  anyOf,
  type Column,
  columnsIn,
  conjuncts,
  dependsOnlyOn,
  disjuncts,
  type Expr,
  idsOf,
  sameExpr,
  substitute,
} from '../../plan/expr.ts';
import type { Join, Plan } from '../../plan/plan.ts';
import { outputOf } from '../../plan/walk.ts';
import { inline } from '../inline.ts';
import { equalityBetween, factoredConjuncts, partition, rejectsNulls } from '../predicates.ts';

/** Drops rows as early as it is safe to, before they are joined, grouped or shuffled. */
export const pushFilters = (plan: Plan): Plan => push(plan, []);

/** Predicates keep their order, since an earlier one may guard a later one against an error. */
function push(plan: Plan, predicates: readonly Expr[]): Plan {
  const through = (node: Extract<Plan, { input: Plan }>, restate: (predicate: Expr) => Expr | undefined) => {
    const restated = predicates.map(restate);
    const input = push(
      node.input,
      restated.filter((predicate) => predicate !== undefined),
    );
    return filterBy(
      { ...node, input },
      predicates.filter((_, i) => !restated[i]),
    );
  };
  const ifOn = (columns: readonly Column[]) => (predicate: Expr) =>
    dependsOnlyOn(predicate, columns) ? predicate : undefined;
  switch (plan.kind) {
    case 'scan':
    case 'values':
      return filterBy(plan, predicates);
    case 'filter':
      return push(plan.input, [...factoredConjuncts(plan.predicate), ...predicates]);
    case 'project':
      return through(plan, (predicate) => inline(predicate, plan));
    case 'aggregate':
      // A keyless aggregate makes a row from nothing, so HAVING FALSE has to stay above it.
      return through(plan, plan.keys.length > 0 ? ifOn(plan.keys) : () => undefined);
    case 'window':
      return through(plan, ifOn(plan.partitionBy));
    case 'explode':
      return through(plan, ifOn(outputOf(plan.input)));
    case 'sort':
      return through(plan, () => undefined);
    case 'union':
      return {
        ...plan,
        branches: plan.branches.map(({ input, columns }) => {
          const own = new Map(plan.columns.map(({ id }, i) => [id, columns[i] as Column]));
          return {
            input: push(
              input,
              predicates.map((predicate) => substitute(predicate, own)),
            ),
            columns,
          };
        }),
      };
    case 'join':
      return pushIntoJoin(strengthen(plan, predicates), predicates);
  }
}

/** An outer join need not pad rows with NULLs that a predicate above it would drop. */
function strengthen(join: Join, predicates: readonly Expr[]): Join {
  const needs = (side: Plan) => predicates.some((predicate) => rejectsNulls(predicate, idsOf(outputOf(side))));
  if (join.type === 'left' && needs(join.right)) return { ...join, type: 'inner' };
  if (join.type !== 'full') return join;
  if (needs(join.left)) return strengthen({ ...join, type: 'left' }, predicates);
  return needs(join.right) ? { ...join, type: 'left', left: join.right, right: join.left } : join;
}

function pushIntoJoin({ type, left, right, condition }: Join, predicates: readonly Expr[]): Plan {
  const [leftColumns, rightColumns] = [outputOf(left), outputOf(right)];
  const on = (columns: readonly Column[]) => (test: Expr) => type !== 'full' && dependsOnlyOn(test, columns);
  // Where unmatched left rows are dropped anyway, the condition and a filter above are the same thing.
  const dropsUnmatched = type === 'inner' || type === 'semi';
  const tests = [...factoredConjuncts(condition), ...(dropsUnmatched ? predicates : [])];
  const [fromAbove, above] = partition(dropsUnmatched ? [] : predicates, on(leftColumns));
  const [fromTests, notLeft] = partition(tests, (test) => dropsUnmatched && on(leftColumns)(test));
  const [toRight, kept] = partition(notLeft, on(rightColumns));
  const toLeft = [...fromAbove, ...fromTests];

  const implied = (
    columns: readonly Column[],
    own: readonly Expr[],
    other: readonly Expr[],
    otherColumns: readonly Column[],
  ) =>
    [...impliedByBranches(kept, columns), ...impliedByKeys(kept, other, otherColumns, columns)].filter(
      (test) => !canFail(test) && !own.some((known) => sameExpr(known, test)),
    );
  const moreLeft = dropsUnmatched ? implied(leftColumns, toLeft, toRight, rightColumns) : [];
  const moreRight = type === 'full' ? [] : implied(rightColumns, toRight, toLeft, leftColumns);
  return filterBy(
    joinOn(type, push(left, [...toLeft, ...moreLeft]), push(right, [...toRight, ...moreRight]), allOf(kept)),
    above,
  );
}

/** `(a.x = 1 AND b.y = 2) OR (a.x = 3 AND b.y = 4)` implies `a.x = 1 OR a.x = 3`. */
function impliedByBranches(tests: readonly Expr[], columns: readonly Column[]): Expr[] {
  return tests.flatMap((test) => {
    const branches = disjuncts(test).map((branch) => conjuncts(branch).filter((part) => dependsOnlyOn(part, columns)));
    return branches.length > 1 && branches.every((parts) => parts.length > 0) ? [anyOf(branches.map(allOf))] : [];
  });
}

/** With `a.k = b.k`, a test of `a.k` alone holds for `b.k` too. Not for floats, where 0.0 equals -0.0. */
function impliedByKeys(
  tests: readonly Expr[],
  known: readonly Expr[],
  from: readonly Column[],
  to: readonly Column[],
): Expr[] {
  return tests.flatMap((test) => {
    const { left: source, right: target } = equalityBetween(test, from, to) ?? {};
    if (source?.kind !== 'column' || target?.kind !== 'column' || isFloating(source.type)) return [];
    return known
      .filter((predicate) => columnsIn(predicate).length > 0 && dependsOnlyOn(predicate, [source]))
      .map((predicate) => substitute(predicate, new Map([[source.id, target]])));
  });
}
