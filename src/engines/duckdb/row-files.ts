// Rows as short-lived Parquet files.

import { duckdbString, listOrPlaceholder } from '../../core/quote.ts';
import { FAST_ENCODINGS, mayHoldNegativeZero, NO_DICTIONARY } from '../../embedded/parquet.ts';
import type { Workspace } from '../../embedded/workspace.ts';
import { aliasOf, type Column } from '../../plan/expr.ts';

/** A SELECT of `columns`, named by `aliasOf`. */
export type Fragment = Readonly<{ sql: string; columns: readonly Column[] }>;
export type Block = Readonly<{ path: string; rows: number }>;

export const selectList = (columns: readonly Column[]) => listOrPlaceholder(columns.map(aliasOf));

export const hashSql = (key: readonly Column[]) => `hash(${key.map(aliasOf).join(', ') || 'TRUE'})`;

/** Orders names that differ only in a number. */
export const byNumber = (a: string, b: string) => a.length - b.length || (a < b ? -1 : 1);

/** Bounds what the writer holds. DuckDB allows it only where insertion order is off. */
export const WIDE_ROWS = ", ROW_GROUP_SIZE_BYTES '16MB'";

/** Blocks live for seconds, so they are written for speed. */
export function blockOptions(columns: readonly Column[]): string {
  const dictionary = mayHoldNegativeZero(columns) ? NO_DICTIONARY : 'DICTIONARY_SIZE_LIMIT 2048';
  return `FORMAT parquet, ${FAST_ENCODINGS}, WRITE_BLOOM_FILTER false, ${dictionary}`;
}

/** Lists the files that have rows, in order. */
export async function writeFiles(workspace: Workspace, { sql, columns }: Fragment, to: string, options: string) {
  const all = `${blockOptions(columns)}, RETURN_STATS${options}`;
  const files = await workspace.rows(`COPY (${sql}) TO ${duckdbString(to)} (${all})`);
  const blocks = files.map(([path, rows]): Block => ({ path: String(path), rows: Number(rows) }));
  return blocks.filter(({ rows }) => rows > 0).sort((a, b) => byNumber(a.path, b.path));
}

/** Writes one file of any size, which is not listed if it has no rows. */
export const writeWhole = (workspace: Workspace, rows: Fragment, path: string) =>
  writeFiles(workspace, rows, path, WIDE_ROWS);

/** Writes files of any size for each number that `partitionSql` gives. */
export async function writePartitions(workspace: Workspace, rows: Fragment, folder: string, partitionSql: string) {
  const sql = `SELECT *, ${partitionSql} AS part FROM (${rows.sql})`;
  const blocks = await writeFiles(workspace, { ...rows, sql }, folder, `${WIDE_ROWS}, PARTITION_BY (part)`);
  return blocks.map((block) => ({ ...block, partition: Number(/=(\d+)[/\\][^/\\]*$/.exec(block.path)?.[1]) }));
}
