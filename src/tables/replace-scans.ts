import type { Query, Scan } from '../plan/plan.ts';
import { scansOf, transformUp } from '../plan/walk.ts';

/** Replaces a query's scans, one after another. */
export async function replaceScans(query: Query, replace: (scan: Scan) => Promise<Scan>): Promise<Query> {
  const replacements = new Map<Scan, Scan>();
  for (const scan of new Set(scansOf(query.plan))) replacements.set(scan, await replace(scan));
  return {
    ...query,
    plan: transformUp(query.plan, (node) => (node.kind === 'scan' && replacements.get(node)) || node),
  };
}
