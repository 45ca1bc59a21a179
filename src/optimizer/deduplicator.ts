import { dependsOnlyOn } from '../plan/expr.ts';
import type { Aggregate } from '../plan/plan.ts';

/** Groups by this many columns are taken to be many and small. */
const FINE_KEY_COLUMNS = 3;

/**
 * For an aggregate with many small groups, the one that drops repeated rows on its behalf: itself, or a DISTINCT below
 * it that keeps its keys. One partitioning by those keys serves both.
 */
export function deduplicatorOf(aggregate: Aggregate): Aggregate | undefined {
  if (aggregate.keys.length < FINE_KEY_COLUMNS) return undefined;
  if (aggregate.measures.some(({ distinct }) => distinct)) return aggregate;
  let below = aggregate.input;
  while (below.kind === 'project') below = below.input;
  if (below.kind !== 'aggregate' || below.measures.length > 0) return undefined;
  const { keys } = below;
  return aggregate.keys.every((key) => dependsOnlyOn(key, keys)) ? below : undefined;
}
