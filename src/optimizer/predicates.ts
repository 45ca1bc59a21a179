import { callFunction, isNullPropagating } from '../functions/index.ts';
import {
  allOf,
  anyOf,
  type Column,
  columnsIn,
  conjuncts,
  dependsOnlyOn,
  disjuncts,
  type Expr,
  isCall,
  sameExpr,
} from '../plan/expr.ts';

export function partition<T>(items: readonly T[], test: (item: T) => boolean): [passed: T[], failed: T[]] {
  const results = items.map(test);
  return [items.filter((_, i) => results[i]), items.filter((_, i) => !results[i])];
}

export const equals = (a: Expr, b: Expr, nullSafe = false) => callFunction(nullSafe ? '<=>' : '=', [a, b]);

export type Equality = Readonly<{ left: Expr; right: Expr; nullSafe: boolean }>;

/** Reads a predicate as an equality between something of `left` and something of `right`, in either order. */
export function equalityBetween(
  predicate: Expr,
  left: readonly Column[],
  right: readonly Column[],
): Equality | undefined {
  if (!isCall(predicate, '=') && !isCall(predicate, '<=>')) return undefined;
  const [a, b] = predicate.args as [Expr, Expr];
  const isOf = (expr: Expr, side: readonly Column[]) => columnsIn(expr).length > 0 && dependsOnlyOn(expr, side);
  const nullSafe = predicate.name === '<=>';
  if (a.type !== b.type) return undefined;
  if (isOf(a, left) && isOf(b, right)) return { left: a, right: b, nullSafe };
  return isOf(b, left) && isOf(a, right) ? { left: b, right: a, nullSafe } : undefined;
}

/** The conjuncts of a predicate, where `(a AND b) OR (a AND c)` counts as `a AND (b OR c)`. */
export function factoredConjuncts(predicate: Expr): Expr[] {
  return conjuncts(predicate).flatMap((part) => {
    const [first = [], ...others] = disjuncts(part).map(conjuncts);
    const common = first.filter((test) => others.every((branch) => branch.some((other) => sameExpr(other, test))));
    if (others.length === 0 || common.length === 0) return [part];
    const rests = [first, ...others].map((branch) =>
      branch.filter((test) => !common.some((other) => sameExpr(other, test))),
    );
    return rests.some((rest) => rest.length === 0) ? common : [...common, anyOf(rests.map(allOf))];
  });
}

/** Whether the expression is NULL whenever all of `ids` are. */
function isNullWith(expr: Expr, ids: ReadonlySet<number>): boolean {
  if (expr.kind !== 'call') return expr.kind === 'column' && ids.has(expr.id);
  if (expr.name === 'in') return isNullWith(expr.args[0] as Expr, ids);
  return isNullPropagating(expr.name) && expr.args.some((arg) => isNullWith(arg, ids));
}

/** Whether the predicate drops a row in which all of `ids` are NULL. */
export function rejectsNulls(predicate: Expr, ids: ReadonlySet<number>): boolean {
  if (isCall(predicate, 'and')) return predicate.args.some((arg) => rejectsNulls(arg, ids));
  if (isCall(predicate, 'or')) return predicate.args.every((arg) => rejectsNulls(arg, ids));
  return isNullWith(isCall(predicate, 'isnotnull') ? (predicate.args[0] as Expr) : predicate, ids);
}
