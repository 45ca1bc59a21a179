import { availableParallelism } from 'node:os';
import type { Workspace } from '../../embedded/workspace.ts';
import { estimate } from '../../optimizer/index.ts';
import type { Plan } from '../../plan/plan.ts';
import { nodesOf } from '../../plan/walk.ts';

/** From this many threads on, DuckDB groups rows in partitions that fit a cache, instead of one growing hash table. */
const PARTITIONING_THREADS = 3;
const LARGE_ROWS = 1_000_000;

/**
 * On a machine with few cores, chooses how DuckDB groups a large input. Partitions save a third of the time for millions
 * of groups and add a third for thousands. Groups by several columns are taken to be many.
 */
export async function fitThreads(plan: Plan, workspace: Workspace): Promise<void> {
  const cores = availableParallelism();
  const large = nodesOf(plan).filter((node) => node.kind === 'aggregate' && estimate(node.input).rows >= LARGE_ROWS);
  if (cores >= PARTITIONING_THREADS || large.length === 0) return;
  const hasManyGroups = large.some((node) => node.kind === 'aggregate' && node.keys.length > 1);
  const threads = hasManyGroups ? PARTITIONING_THREADS : cores;
  // DuckDB counts external threads, but does not start them.
  await workspace.rows(
    `SET external_threads = 1; SET threads = ${threads}; SET external_threads = ${threads - cores + 1}`,
  );
}
