import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { openDatabase, Workspace } from '../src/embedded/workspace.ts';

/** Lends a DuckDB for untimed work, and frees its memory before anything is timed. */
export async function withDuckDb<T>(work: (workspace: Workspace) => Promise<T>): Promise<T> {
  const database = await openDatabase(join(tmpdir(), `riffle-bench-spill-${process.pid}`));
  const workspace = await Workspace.open(database);
  try {
    return await work(workspace);
  } finally {
    await workspace.close();
    database.closeSync();
  }
}
