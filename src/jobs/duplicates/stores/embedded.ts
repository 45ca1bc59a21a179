import { rm } from 'node:fs/promises';
import { makeScratchFolder, openDatabase, Workspace } from '../../../embedded/workspace.ts';

/** A store's DuckDB only moves rows about, so a little memory is enough; the rest spills. */
const MEMORY_BYTES = 512 << 20;

/** A store's own DuckDB. */
export type Embedded = Readonly<{
  /** Closing it frees the database. */
  workspace: Workspace;
  /** Another connection, for work that runs beside the first. */
  connect(): Promise<Workspace>;
}>;

export async function openEmbedded(signal: AbortSignal | undefined): Promise<Embedded> {
  const spill = makeScratchFolder();
  const database = await openDatabase(spill, { memoryBytes: MEMORY_BYTES, threads: 2 });
  const workspace = await Workspace.open(database, signal);
  workspace.onClose(() => {
    database.closeSync();
    return rm(spill, { recursive: true, force: true });
  });
  return { workspace, connect: () => Workspace.open(database, signal) };
}
