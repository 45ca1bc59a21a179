import { statSync } from 'node:fs';
import { duckdbString } from '../core/quote.ts';
import type { Workspace } from '../embedded/workspace.ts';
import { aliasOf } from '../plan/expr.ts';
import type { Scan } from '../plan/plan.ts';
import { scanSql } from './read-sql.ts';

/** Writes a scan's rows as Parquet, with its columns named by `aliasOf`. */
export async function writeCopy(scan: Scan, path: string, workspace: Workspace): Promise<void> {
  await workspace.rows(`COPY (${scanSql(scan)}) TO ${duckdbString(path)} (FORMAT parquet, USE_TMP_FILE false)`);
}

/** Points `scan` at the copy that `writeCopy` made of `copied`, which read all of its columns and perhaps more. */
export function readCopy(scan: Scan, copied: Scan, path: string): Scan {
  const columns = copied.columns.map(({ column }) => ({ name: aliasOf(column), type: column.type }));
  const files = [{ path, bytes: statSync(path).size, format: 'parquet', gzip: false } as const];
  const placeOf = (field: number) => copied.columns.findIndex((candidate) => candidate.field === field);
  return {
    ...scan,
    table: { ...scan.table, columns, source: { files } },
    columns: scan.columns.map(({ column, field }) => ({ column, field: placeOf(field) })),
  };
}
