import { statSync } from 'node:fs';
import { messageOf } from '../core/errors.ts';
import { duckdbString } from '../core/quote.ts';
import { isFloating } from '../core/types.ts';
import { mayHoldNegativeZero, NO_DICTIONARY } from '../embedded/parquet.ts';
import type { Workspace } from '../embedded/workspace.ts';
import { aliasOf, type Column } from '../plan/expr.ts';
import type { Scan } from '../plan/plan.ts';
import { outputOf } from '../plan/walk.ts';
import { scanSql } from './read-sql.ts';

const NEGATIVE_ZERO = 'riffle-negative-zero';

/** Writes a scan's rows as Parquet, with its columns named by `aliasOf`. `options` are added to those of the COPY. */
export async function writeCopy(scan: Scan, path: string, workspace: Workspace, ...options: string[]): Promise<void> {
  const write = (select: string, ...more: string[]) =>
    workspace.rows(
      `COPY (${select}) TO ${duckdbString(path)} (${['FORMAT parquet', 'USE_TMP_FILE false', ...options, ...more]})`,
    );
  // Dictionaries make a copy much faster to read, so they are given up only for a table that does have -0.0.
  const tests = outputOf(scan).flatMap((column) => (mayHoldNegativeZero([column]) ? negativeZeroSql(column) : []));
  const guard =
    tests.length > 0 ? `CASE WHEN ${tests.join(' OR ')} THEN error('${NEGATIVE_ZERO}') ELSE TRUE END` : 'TRUE';
  await write(`FROM (${scanSql(scan)}) WHERE ${guard}`).catch((error) =>
    messageOf(error).endsWith(NEGATIVE_ZERO) ? write(scanSql(scan), NO_DICTIONARY) : Promise.reject(error),
  );
}

const negativeZeroSql = (column: Column) =>
  isFloating(column.type) ? `${aliasOf(column)} = 0 AND signbit(${aliasOf(column)})` : 'TRUE';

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
