import type { NewColumn } from '../plan/expr.ts';
import type { Plan, Query } from '../plan/plan.ts';
import { columnMakerAfter, transformUp } from '../plan/walk.ts';
import { decorrelate } from './rules/decorrelate.ts';
import { dropPlainProject } from './rules/drop-plain-project.ts';
import { extractJoinKeys } from './rules/extract-join-keys.ts';
import { mergeProjects } from './rules/merge-projects.ts';
import { narrowAggregate } from './rules/narrow-aggregate.ts';
import { orderJoins } from './rules/order-joins.ts';
import { pruneColumns } from './rules/prune-columns.ts';
import { pushFilters } from './rules/push-filters.ts';
import { pushSemiJoin } from './rules/push-semi-join.ts';
import { validate } from './validate.ts';

export { deduplicatorOf } from './deduplicator.ts';
export { estimate } from './estimate.ts';
export { pruneColumns } from './rules/prune-columns.ts';
export { type SplitAggregate, splitAggregate } from './split-aggregate.ts';

type Rule = (plan: Plan, newColumn: NewColumn) => Plan;

const atEachNode =
  (rule: Rule): Rule =>
  (plan, newColumn) =>
    transformUp(plan, (node) => rule(node, newColumn));

/** Each runs once, in this order. Until `extractJoinKeys`, a join has only a condition. */
const RULES: readonly Rule[] = [
  atEachNode(decorrelate),
  atEachNode(dropPlainProject),
  pushFilters,
  atEachNode(pushSemiJoin),
  orderJoins,
  atEachNode(narrowAggregate),
  atEachNode(extractJoinKeys),
  atEachNode(mergeProjects),
];

/** Rewrites a bound query into the plan that every engine runs. */
export function optimize({ plan, outputs }: Query): Query {
  const newColumn = columnMakerAfter(plan);
  const rewritten = RULES.reduce((current, rule) => rule(current, newColumn), plan);
  const query = {
    plan: pruneColumns(
      rewritten,
      outputs.map(({ column }) => column),
    ),
    outputs,
  };
  validate(query);
  return query;
}
