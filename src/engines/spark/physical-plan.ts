import type { SparkOperator } from '../../core/report.ts';
import type { Message } from './connect/protocol.ts';

/** Nodes that say how Spark schedules and compiles the plan, and do nothing to its rows. */
const WRAPPER = /^(WholeStageCodegen|InputAdapter|AdaptiveSparkPlan|ColumnarToRow)|QueryStage$/;

/** Builds the tree of operators from the list that Spark sends with a result: root first, each naming its parent. */
export function physicalPlanOf({ metrics = [] }: Message<'Metrics'>): SparkOperator | undefined {
  const root: SparkOperator[] = [];
  const childrenOf = new Map<number | undefined, SparkOperator[]>();
  for (const { name = '', planId, parent, executionMetrics = {} } of metrics) {
    const siblings = childrenOf.get(parent) ?? root;
    if (WRAPPER.test(name)) {
      childrenOf.set(planId, siblings);
      continue;
    }
    const counted = executionMetrics.numOutputRows ?? executionMetrics.shuffleRecordsWritten;
    const children: SparkOperator[] = [];
    siblings.push({ name: name.trim(), ...(counted && { rows: counted.value ?? 0 }), children });
    childrenOf.set(planId, children);
  }
  return root[0];
}
