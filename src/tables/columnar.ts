import { createHash, randomUUID } from 'node:crypto';
import { statSync, utimesSync } from 'node:fs';
import { open, rename, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { isHdfs } from '../core/addresses.ts';
import { FAST_ENCODINGS } from '../embedded/parquet.ts';
import type { Workspace } from '../embedded/workspace.ts';
import type { Scan } from '../plan/plan.ts';
import { cacheFolder, makeRoom } from './cache-folder.ts';
import { readCopy, writeCopy } from './copy.ts';
import { scanOfAll } from './description.ts';
import { localEntry, Storage } from './files/storage.ts';
import { remember } from './memory.ts';
import { stageFor } from './stage.ts';

/** Raise it whenever the same file and options could give other rows. */
const FORMAT_VERSION = 3;
/** Below this size, text is read as quickly as a copy. */
const MIN_BYTES = 2 ** 16;

/** For each copy that does not exist: the run that first read its table, or that the copy could not be made. */
const history = new Map<string, WeakRef<Workspace> | 'failed'>();
const underWay = new Set<string>();

/**
 * Gives a scan of the table's columnar copy. The copy is made the second time that a process reads the same files, so
 * a first read costs nothing more. Its name is a hash of all that its rows depend on, so it cannot be stale.
 */
export async function throughCopy(scan: Scan, workspace: Workspace): Promise<Scan | undefined> {
  const { table } = scan;
  const { files, fields } = table.source;
  const isSuitable = files.every(({ format, stamp, path }) => format !== 'parquet' && stamp && !isHdfs(path));
  if (!isSuitable || table.bytes < MIN_BYTES) return undefined;
  const hash = createHash('sha256').update(
    JSON.stringify([table.columns, files, fields, { ...table.source.options, path: undefined }]),
  );
  const path = join(cacheFolder(), `v${FORMAT_VERSION}-${hash.digest('hex')}.parquet`);
  const whole = scanOfAll(table);
  if (!(await isWhole(path, workspace))) {
    const before = history.get(path);
    if (!before) remember(history, path, new WeakRef(workspace));
    if (!before || before === 'failed' || before.deref() === workspace) return undefined;
    // Rather than wait for another run's copy, which could be cancelled, this one reads the text.
    if (underWay.has(path)) return undefined;
    underWay.add(path);
    await makeCopy(whole, path, workspace).finally(() => underWay.delete(path));
  }
  try {
    utimesSync(path, new Date(), new Date());
    return readCopy(scan, whole, path);
  } catch {
    return undefined;
  }
}

async function isWhole(path: string, { signal }: Workspace): Promise<boolean> {
  try {
    const end = await new Storage(undefined, signal).readRange(path, Math.max(0, statSync(path).size - 4), 4);
    return end.toString() === 'PAR1';
  } catch {
    return false;
  }
}

/** The query does not need the copy, so a full disk, or a bad value in a column that it does not read, is no error. */
async function makeCopy(scan: Scan, path: string, workspace: Workspace): Promise<void> {
  const draft = `${path}.${randomUUID()}.draft`;
  try {
    if (!(await makeRoom(scan.table.bytes))) return;
    const file = await open(draft, 'wx', 0o600);
    try {
      await writeCopy((await stageFor('duckdb', scan, workspace)).scan, draft, workspace, FAST_ENCODINGS);
      await file.sync();
    } finally {
      await file.close();
    }
    if (scan.table.source.files.every((source) => localEntry(source.path)?.stamp === source.stamp))
      await rename(draft, path);
  } catch {
    workspace.signal.throwIfAborted();
    remember(history, path, 'failed');
  } finally {
    await rm(draft, { force: true }).catch(() => {});
  }
}
