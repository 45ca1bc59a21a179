import { type BigIntStats, closeSync, createReadStream, openSync, readdirSync, readSync, statSync } from 'node:fs';
import { join, resolve } from 'node:path';
import type { Readable } from 'node:stream';
import { isHdfs } from '../../core/addresses.ts';
import { InputError, messageOf } from '../../core/errors.ts';
import type { TableSource } from '../../plan/table-source.ts';

export type Entry = Readonly<{ path: string; name: string; isFolder: boolean; bytes: number; stamp?: string }>;

/** Names that Hadoop and Spark pass over, such as `_SUCCESS`. */
const isHidden = (name: string) => name.startsWith('.') || (name.startsWith('_') && !name.includes('='));

export function cannotRead(path: string, cause: unknown): InputError {
  return new InputError({ code: 'file-access', message: `Cannot read ${path}: ${messageOf(cause)}`, cause });
}

/** Local files and HDFS, behind the few operations that tables need. */
export class Storage {
  readonly signal: AbortSignal;
  readonly #cluster: TableSource['cluster'];
  #client: ReturnType<typeof openHdfs> | undefined;

  constructor(cluster: TableSource['cluster'], signal: AbortSignal) {
    this.#cluster = cluster;
    this.signal = signal;
  }

  /** The entry at `path` or, if there is none, those that match it as a glob. */
  async find(path: string): Promise<Entry[]> {
    if (isHdfs(path)) return (await (await this.#hdfs()).glob(path)).map(remoteEntry);
    const exact = localEntry(resolve(path));
    if (exact) return [exact];
    const { glob } = await import('tinyglobby');
    const matches = await glob(path, { absolute: true, onlyFiles: false, expandDirectories: false });
    return matches.sort().flatMap((match) => localEntry(resolve(match)) ?? []);
  }

  /** A folder's entries by name, without the hidden ones. */
  async list(folder: string): Promise<Entry[]> {
    if (isHdfs(folder)) {
      return (await (await this.#hdfs()).list(folder)).filter(({ name }) => !isHidden(name)).map(remoteEntry);
    }
    const names = attempt(folder, () => readdirSync(folder)).filter((name) => !isHidden(name));
    return names.sort().map((name) => {
      const path = join(folder, name);
      // A link to nothing fails only the table that it belongs to, when that is read.
      return localEntry(path) ?? { path, name, isFolder: false, bytes: 1 };
    });
  }

  async read(path: string, chunkBytes: number): Promise<Readable> {
    return isHdfs(path) ? (await this.#hdfs()).read(path) : createReadStream(path, { highWaterMark: chunkBytes });
  }

  /** A few bytes of a file. For a local one, the system calls cost less than a trip to the thread pool. */
  async readRange(path: string, offset: number, length: number): Promise<Buffer> {
    if (length <= 0) return Buffer.alloc(0);
    if (isHdfs(path)) return Buffer.concat(await (await (await this.#hdfs()).read(path, { offset, length })).toArray());
    return attempt(path, () => {
      const [descriptor, bytes] = [openSync(path, 'r'), Buffer.allocUnsafe(length)];
      try {
        return bytes.subarray(0, readSync(descriptor, bytes, 0, length, offset));
      } finally {
        closeSync(descriptor);
      }
    });
  }

  async download(address: string, localFile: string): Promise<void> {
    await (await this.#hdfs()).download(address, localFile);
  }

  #hdfs() {
    this.#client ??= openHdfs(this.#cluster, this.signal);
    return this.#client;
  }
}

async function openHdfs(cluster: TableSource['cluster'], signal: AbortSignal) {
  const { Hdfs } = await import('../../services/hdfs.ts');
  return Hdfs.open(cluster ?? {}, signal);
}

function attempt<T>(path: string, operation: () => T): T {
  try {
    return operation();
  } catch (error) {
    throw cannotRead(path, error);
  }
}

function remoteEntry({ modifiedMs, ...entry }: Entry & Readonly<{ modifiedMs: number }>): Entry {
  return { ...entry, stamp: `${entry.bytes}:${modifiedMs}` };
}

export function localEntry(path: string): Entry | undefined {
  const stats = attempt(path, () => statSync(path, { bigint: true, throwIfNoEntry: false }));
  if (!stats) return undefined;
  // A pipe has no size; giving it one keeps it from passing for an empty file.
  const bytes = stats.isFile() ? Number(stats.size) : -1;
  const name = path.slice(path.lastIndexOf('/') + 1);
  return { path, name, isFolder: stats.isDirectory(), bytes, stamp: stampOf(stats) };
}

/**
 * The change time cannot be set by a user, but it moves in ticks: of a few milliseconds, or of up to two seconds where
 * it has no fraction. A file that changed in the present tick could change again unnoticed, so it gets no stamp.
 */
function stampOf({ dev, ino, size, mtimeNs, ctimeNs, ctimeMs }: BigIntStats): string | undefined {
  const tickMs = ctimeNs % 1_000_000_000n === 0n ? 2100 : 30;
  return Date.now() - Number(ctimeMs) > tickMs ? [dev, ino, size, mtimeNs, ctimeNs].join(':') : undefined;
}
