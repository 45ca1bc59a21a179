import type { Settings } from '../../core/settings.ts';
import { deduplicatorOf, estimate } from '../../optimizer/index.ts';
import type { Column } from '../../plan/expr.ts';
import type { Plan, Query } from '../../plan/plan.ts';
import { inputBytes, nodesOf } from '../../plan/walk.ts';
import type { Properties } from './connect/properties.ts';
import { fansOut } from './fan-out.ts';

const MIB = 2 ** 20;
/** Below this much input, scheduling tasks takes longer than running them. */
const SMALL_INPUT = 8 * MIB;
const BYTES_PER_PARTITION = 16 * MIB;
const PARTITIONS = { min: 8, max: 2000 };
const BROADCAST_BYTES = 16 * MIB;
/** Estimates can be far off, so a side is broadcast on our word only if even all its tables' rows would fit. */
const BROADCAST_RISK = 256 * MIB;
const ONE_TASK_SORT_ROWS = 500_000;

/** Whether a plan can put out many more rows than it reads. */
const multiplies = (plan: Plan) =>
  nodesOf(plan).some(
    (node) => node.kind === 'explode' || (node.kind === 'join' && node.keys.length === 0 && fansOut(node)),
  );

const isSmall = (plan: Plan) => Math.max(inputBytes(plan), estimate(plan).bytes) < SMALL_INPUT;

/** Whether one task is quicker than any shuffle, and the user has asked for none. */
export const fitsOneTask = (plan: Plan, { reducers, splitBytes }: Settings) =>
  reducers === undefined && splitBytes === undefined && isSmall(plan) && !multiplies(plan);

/** The session settings that fit a query's input. */
export function propertiesFor({ plan }: Query, { reducers, splitBytes, broadcastBytes }: Settings): Properties {
  const bytes = inputBytes(plan);
  const fitting = Math.min(Math.max(Math.ceil(bytes / BYTES_PER_PARTITION), PARTITIONS.min), PARTITIONS.max);
  const properties = {
    'spark.sql.shuffle.partitions': reducers ?? (isSmall(plan) ? 1 : fitting),
    'spark.sql.adaptive.enabled': !isSmall(plan),
    'spark.sql.adaptive.coalescePartitions.enabled': reducers === undefined,
    // Joins by hashing instead of sorting, once the shuffle has shown that every partition of a side is small.
    'spark.sql.adaptive.maxShuffledHashJoinLocalMapThreshold': 64 * MIB,
    'spark.sql.autoBroadcastJoinThreshold': (broadcastBytes ?? BROADCAST_BYTES) || -1,
    ...(splitBytes ? { 'spark.sql.files.maxPartitionBytes': splitBytes } : {}),
  };
  return Object.fromEntries(Object.entries(properties).map(([name, value]) => [name, String(value)]));
}

/** Spark sizes a text table without regard to its filters, so it shuffles sides that we know to be small. */
export function shouldBroadcast(side: Plan, { broadcastBytes = BROADCAST_BYTES }: Settings): boolean {
  const mayGrow = nodesOf(side).some((node) => node.kind === 'explode' || (node.kind === 'join' && fansOut(node)));
  const isBounded = !mayGrow && inputBytes(side) <= Math.max(broadcastBytes, BROADCAST_RISK);
  return broadcastBytes > 0 && isBounded && estimate(side).bytes <= broadcastBytes;
}

/** To split a sort, Spark first computes its input once more for a sample. For few rows one task is quicker. */
export function shouldSortInOneTask(input: Plan, { reducers }: Settings): boolean {
  return reducers === undefined && !multiplies(input) && estimate(input).rows <= ONE_TASK_SORT_ROWS;
}

/**
 * To count distinct values in groups, Spark shuffles twice and aggregates before each. With small groups that saves
 * few rows, and one shuffle by the groups' key serves both steps. Gives the aggregates whose input is shuffled so.
 */
export function earlyShuffles(plan: Plan): Map<Plan, readonly Column[]> {
  const shuffles = new Map<Plan, readonly Column[]>();
  for (const node of nodesOf(plan)) {
    if (node.kind !== 'aggregate') continue;
    const first = deduplicatorOf(node);
    if (first) shuffles.set(first, node.keys);
  }
  return shuffles;
}
