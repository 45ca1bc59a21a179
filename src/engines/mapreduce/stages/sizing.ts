export const MIB = 2 ** 20;
export const DEFAULT_BROADCAST_BYTES = 32 * MIB;

/** Below this, starting another task costs more than it saves. */
const LEAST_TASK_BYTES = 8 * MIB;
const REDUCER_BYTES = 256 * MIB;
const MAX_REDUCERS = 1000;

/** Enough tasks to keep each under `mostBytes`, in whole waves, but none with too little to do. */
export function tasksFor(bytes: number, mostBytes: number, slots: number): number {
  const waves = Math.ceil(bytes / mostBytes / slots);
  return Math.max(1, Math.min(waves * slots, Math.floor(bytes / LEAST_TASK_BYTES)));
}

export const reducersFor = (bytes: number, slots: number) =>
  Math.min(MAX_REDUCERS, tasksFor(bytes, REDUCER_BYTES, slots));
