import { allOf, type Column, conjuncts, type Expr, TRUE } from './expr.ts';
import type { Join, JoinType, Plan, Project, ProjectItem } from './plan.ts';
import { outputOf } from './walk.ts';

export const passThrough = (column: Column): ProjectItem => ({ column, expr: column });

export const keepColumns = (input: Plan, columns: readonly Column[]): Project => ({
  kind: 'project',
  input,
  items: columns.map(passThrough),
});

/** Adds computed columns to the input's own. */
export const extend = (input: Plan, items: readonly ProjectItem[]): Plan =>
  items.length === 0 ? input : { kind: 'project', input, items: [...outputOf(input).map(passThrough), ...items] };

export function filterBy(input: Plan, predicates: readonly Expr[]): Plan {
  const predicate = allOf(predicates);
  return conjuncts(predicate).length === 0 ? input : { kind: 'filter', input, predicate };
}

export const joinOn = (type: JoinType, left: Plan, right: Plan, condition: Expr = TRUE): Join => ({
  kind: 'join',
  type,
  left,
  right,
  keys: [],
  condition,
});

/** One row with no columns: the input of a SELECT without FROM. */
export const ONE_ROW: Plan = { kind: 'values', columns: [], rows: [[]] };
