import { mkdir } from 'node:fs/promises';
import { dirname } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import type { Progress } from '../core/report.ts';

/** How a caller follows and cancels slow work. */
export type Watch = Readonly<{ signal?: AbortSignal; onProgress?: (progress: Progress) => void }>;

/** Asks until the answer is yes, and says whether it came in time. */
export async function waitFor(
  condition: () => Promise<boolean>,
  seconds: number,
  signal?: AbortSignal,
): Promise<boolean> {
  const deadline = performance.now() + seconds * 1000;
  while (!(await condition())) {
    if (performance.now() > deadline) return false;
    await setTimeout(150);
    signal?.throwIfAborted();
  }
  return true;
}

/** Runs `work` while no other process does so for this path. The lock of a killed process lapses by itself. */
export async function exclusively<T>(path: string, watch: Watch, work: () => Promise<T>): Promise<T> {
  const { lock } = await import('proper-lockfile');
  await mkdir(dirname(path), { recursive: true, mode: 0o700 });
  let unlock = async () => {};
  const acquire = async () => {
    try {
      // A lock lapses while a laptop sleeps. The work then goes on, as each of its steps is atomic.
      unlock = await lock(path, { realpath: false, stale: 15_000, onCompromised: () => (unlock = async () => {}) });
      return true;
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'ELOCKED') throw error;
      watch.onProgress?.({ message: 'Waiting for another "riffle services" command' });
      return false;
    }
  };
  await waitFor(acquire, Number.POSITIVE_INFINITY, watch.signal);
  try {
    return await work();
  } finally {
    await unlock();
  }
}
