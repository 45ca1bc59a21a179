import { randomUUID } from 'node:crypto';
import { duckdbString } from '../../../core/quote.ts';
import type { Workspace } from '../../../embedded/workspace.ts';

/** Ids seldom repeat within a file, and giving up on their dictionary early halves the time to write it. */
const OPTIONS = 'PARQUET_VERSION V2, DICTIONARY_SIZE_LIMIT 2048, WRITE_BLOOM_FILTER false, USE_TMP_FILE false';

export const scratchFile = (workspace: Workspace) => workspace.scratchPath(`${randomUUID()}.parquet`);

/** Returns the number of rows. */
export function writeParquet(workspace: Workspace, select: string, path: string): Promise<number> {
  return workspace.count(`COPY (${select}) TO ${duckdbString(path)} (FORMAT parquet, ${OPTIONS})`);
}
