import { createReadStream, readdirSync, statSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { machineMemory } from '../../core/memory.ts';
import { packagePath } from '../../core/paths.ts';
import type { Settings } from '../../core/settings.ts';
import type { Site } from './site.ts';
import { MIB } from './stages/sizing.ts';

/** With what DuckDB and Node take beyond the limit, a task stays under 2 GB. */
const MOST_TASK_BYTES = 1024 * MIB;
const LEAST_TASK_BYTES = 256 * MIB;

/** Tasks get half of the machine's memory. */
const usableMemory = () => machineMemory() / 2;

export const localSlots = () =>
  Math.max(1, Math.min(availableParallelism(), Math.floor(usableMemory() / LEAST_TASK_BYTES)));

/** This machine. Jobs keep their files in `root`, which is in the workspace's scratch folder. */
export function localSite({ memoryBytes }: Settings, root: string): Site {
  const slots = localSlots();
  return {
    slots,
    taskMemoryBytes: memoryBytes ?? Math.min(MOST_TASK_BYTES, Math.floor(usableMemory() / slots)),
    sharesDisk: true,
    outputFolder: (name) => join(root, name),
    upload: async (path) => path,
    list: async (folder) =>
      readdirSync(folder).map((name) => ({ address: join(folder, name), bytes: statSync(join(folder, name)).size })),
    read: async (address, start) => createReadStream(address, { start, highWaterMark: MIB / 4 }),
    launch: async () => ({ properties: {}, options: [], task: [process.execPath, packagePath('dist/lib/task.cjs')] }),
    kill: async () => {},
  };
}
