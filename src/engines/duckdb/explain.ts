import { machineMemory } from '../../core/memory.ts';
import type { Explanation } from '../../core/report.ts';
import type { Settings } from '../../core/settings.ts';
import { estimate } from '../../optimizer/index.ts';
import type { Plan, Query } from '../../plan/plan.ts';
import { nodesOf } from '../../plan/walk.ts';
import { convertLate } from './convert-late.ts';
import { groupAsText } from './group-as-text.ts';
import { printQuery } from './print.ts';

/** A hash table takes about this many times the size of its rows. */
const HASH_TABLE_GROWTH = 2;

/**
 * Aggregates that may spill and that feed another. DuckDB can run out of memory when it reads one back while it builds
 * the next, so these are stored first.
 */
function chainedLargeAggregates(plan: Plan, memoryBytes: number): Plan[] {
  const isGrouping = (node: Plan) => node.kind === 'aggregate' && node.keys.length > 0;
  return nodesOf(plan)
    .filter(isGrouping)
    .flatMap((upper) => nodesOf(upper).slice(1).filter(isGrouping))
    .filter((node) => 'input' in node && estimate(node.input).bytes * HASH_TABLE_GROWTH > memoryBytes);
}

export function explainDuckDb(query: Query, { memoryBytes = machineMemory() }: Settings): Explanation['duckdb'] {
  const { plan, partials } = groupAsText(query.plan);
  const stored = chainedLargeAggregates(plan, memoryBytes).filter((node) => !partials.has(node));
  const { read, amend } = convertLate(plan, partials);
  return { sql: printQuery({ ...query, plan }, read, { stored, amend }) };
}
