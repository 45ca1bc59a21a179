import { availableParallelism } from 'node:os';
import pLimit from 'p-limit';
import type { Workspace } from '../../embedded/workspace.ts';
import { estimate } from '../../optimizer/index.ts';
import type { Plan } from '../../plan/plan.ts';
import { nodesOf } from '../../plan/walk.ts';

/**
 * From three threads on, DuckDB groups rows in partitions that fit a cache, instead of one growing hash table. With
 * eight it makes fewer partitions and moves its rows less often, which suits the narrow rows of packed keys.
 */
const THREADS = { few: 1, many: 3, packed: 8 };
export const LARGE_ROWS = 1_000_000;

/** The settings are the whole database's, and DuckDB refuses a mixture of two runs' choices. */
const inTurn = pLimit(1);

export type GroupsKind = keyof typeof THREADS;

/** Groups by several columns are taken to be many. Gives nothing if no large input is grouped. */
export function groupsIn(plan: Plan, isPacked: boolean): GroupsKind | undefined {
  const large = nodesOf(plan).flatMap((node) =>
    node.kind === 'aggregate' && estimate(node.input).rows >= LARGE_ROWS ? node : [],
  );
  if (large.length === 0) return undefined;
  if (large.every(({ keys }) => keys.length <= 1)) return 'few';
  return isPacked ? 'packed' : 'many';
}

/**
 * On a machine with few cores, chooses how DuckDB groups a large input. Partitions save a third of the time for millions
 * of groups and add a third for thousands.
 */
export async function fitThreads(groups: GroupsKind, workspace: Workspace): Promise<void> {
  const cores = availableParallelism();
  if (cores >= THREADS.many) return;
  const threads = Math.max(THREADS[groups], cores);
  // DuckDB counts external threads, but does not start them.
  const sql = `SET external_threads = 1; SET threads = ${threads}; SET external_threads = ${threads - cores + 1}`;
  await inTurn(() => workspace.rows(sql));
}
