import { randomUUID } from 'node:crypto';
import { mkdir, readdir, writeFile } from 'node:fs/promises';
import { basename, join, posix } from 'node:path';
import { RiffleError } from '../../core/errors.ts';
import type { Settings } from '../../core/settings.ts';
import type { Workspace } from '../../embedded/workspace.ts';
import { Hdfs } from '../../services/hdfs.ts';
import { collect } from './collect.ts';
import { Frame } from './connect/frame.ts';
import type { SparkSession } from './connect/session.ts';

/** Storage that both this machine and the server reach. What a run puts there goes when its workspace closes. */
export interface Exchange {
  /** Puts a local file where the server can read it. Absent when the server reads our disk as it is. */
  upload?(path: string): Promise<string>;
  /** The address of a folder, not yet made, for the server to write. */
  newFolder(): Promise<string>;
  /** The local paths of the files that the server wrote in a folder, in the order of their rows. */
  fetchParts(folder: string): Promise<string[]>;
}

/** Spark's part files, by number: five digits or more. */
export const partsAmong = (names: readonly string[]) =>
  names.filter((name) => name.startsWith('part-')).sort(new Intl.Collator('en', { numeric: true }).compare);

function sharedDisk(workspace: Workspace): Exchange {
  return {
    newFolder: async () => `file:${workspace.scratchPath(`spark-${randomUUID()}`)}`,
    async fetchParts(address) {
      const folder = address.slice('file:'.length);
      return partsAmong(await readdir(folder)).map((name) => join(folder, name));
    },
  };
}

function sharedHdfs(hdfs: Hdfs, fileSystem: string, { pathconfig }: Settings, workspace: Workspace): Exchange {
  const parent = posix.join('/', (pathconfig?.parent_output_dir ?? 'tmp').replace(/^hdfs:\/\/[^/]*/, ''));
  const outer = hdfs.resolve(fileSystem, parent, `riffle-${randomUUID()}`);
  const inner = hdfs.resolve(outer, randomUUID());
  let made: Promise<void> | undefined;
  // Spark may run as another user. It can enter the inner folder because it is told the name, which nobody can list.
  const make = async () => {
    workspace.onClose(() => new Hdfs(hdfs.conf).delete(outer));
    await hdfs.makeFolder(outer, '711');
    await hdfs.makeFolder(inner, '777');
  };
  const newPath = async (name: string) => {
    made ??= make();
    await made;
    return hdfs.resolve(inner, `${randomUUID()}-${name.replace(/[^\w.]/g, '_')}`);
  };
  return {
    async upload(path) {
      const address = await newPath(basename(path).slice(-100));
      await hdfs.upload(path, address);
      return address;
    },
    newFolder: () => newPath('result'),
    async fetchParts(address) {
      const folder = workspace.scratchPath(`spark-${randomUUID()}`);
      await mkdir(folder);
      const parts = partsAmong((await hdfs.list(address)).map(({ name }) => name));
      for (const name of parts) await hdfs.download(hdfs.resolve(address, name), join(folder, name));
      return parts.map((name) => join(folder, name));
    },
  };
}

/** True if the server runs its tasks in its own process, and that process can read a file that we have just written. */
async function readsOurDisk(session: SparkSession, workspace: Workspace): Promise<boolean> {
  if (!/^local(\[|$)/.test((await session.get('spark.master', workspace.signal)) ?? '')) return false;
  const marker = workspace.scratchPath(`marker-${randomUUID()}`);
  await writeFile(marker, 'here');
  try {
    await collect(
      session,
      Frame.read({ format: 'text', paths: [`file:${marker.replace(/[\\*?[\]{}]/g, '\\$&')}`] }),
      workspace,
    );
    return true;
  } catch (error) {
    if (error instanceof RiffleError) return false;
    throw error;
  }
}

/** Undefined when we have no storage in common with the server. */
export async function findExchange(session: SparkSession, settings: Settings, workspace: Workspace) {
  if (!settings.spark?.remote || (await readsOurDisk(session, workspace))) return sharedDisk(workspace);
  const hdfs = await Hdfs.open(settings, workspace.signal);
  return hdfs.conf.fileSystem ? sharedHdfs(hdfs, hdfs.conf.fileSystem, settings, workspace) : undefined;
}
