// Rows as Parquet files, for tasks and for the client alike.

import { mkdirSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parquetSql } from '../../../core/duckdb-paths.ts';
import { duckdbString } from '../../../core/quote.ts';
import type { Workspace } from '../../../embedded/workspace.ts';
import { aliasOf, type Column } from '../../../plan/expr.ts';
import { type Fragment, REDUCER } from './spec.ts';
import { blockIn } from './wire.ts';

const BLOCK_BYTES = 2 ** 20;
const MAX_BLOCK_BYTES = 4 * BLOCK_BYTES;

export type Block = Readonly<{ path: string; rows: number }>;

export const selectList = (columns: readonly Column[]) => columns.map(aliasOf).join(', ') || 'TRUE AS present';

/** Blocks live for seconds, so they are written for speed. A dictionary would turn -0.0 into 0.0. */
export function blockOptions(columns: readonly Column[]): string {
  const dictionary = columns.some(({ type }) => /float|double/.test(type)) ? 0 : 2048;
  return `FORMAT parquet, PARQUET_VERSION v2, COMPRESSION lz4, WRITE_BLOOM_FILTER false, DICTIONARY_SIZE_LIMIT ${dictionary}`;
}

async function copy(workspace: Workspace, { sql, columns }: Fragment, to: string, options: string): Promise<Block[]> {
  const all = `${blockOptions(columns)}, RETURN_STATS${options}`;
  const files = await workspace.rows(`COPY (${sql}) TO ${duckdbString(to)} (${all})`);
  const blocks = files.map(([path, rows]) => ({ path: String(path), rows: Number(rows) }));
  return blocks.filter(({ rows }) => rows > 0).sort((a, b) => byNumber(a.path, b.path));
}

/** Orders names that differ only in a number. */
export const byNumber = (a: string, b: string) => a.length - b.length || (a < b ? -1 : 1);

/** Writes the rows in order into a new folder, as files of a few MiB at most unless one row is larger. */
export async function writeBlocks(
  workspace: Workspace,
  rows: Fragment,
  folder: string,
  options = '',
): Promise<Block[]> {
  const written = await copy(workspace, rows, folder, `, FILE_SIZE_BYTES ${BLOCK_BYTES}${options}`);
  const blocks: Block[] = [];
  for (const block of written) blocks.push(...(await halved(workspace, block, rows.columns)));
  return blocks;
}

/** DuckDB starts a new file only between row groups, which are large when rows are. */
async function halved(workspace: Workspace, block: Block, columns: readonly Column[]): Promise<Block[]> {
  if (block.rows === 1 || statSync(block.path).size <= MAX_BLOCK_BYTES) return [block];
  const blocks: Block[] = [];
  for (const [i, test] of ['<', '>='].entries()) {
    const from = parquetSql([block.path], ', file_row_number = true');
    const sql = `SELECT ${selectList(columns)} FROM ${from} WHERE file_row_number ${test} ${block.rows >> 1}`;
    for (const half of await copy(workspace, { sql, columns }, `${block.path}${i}`, '')) {
      blocks.push(...(await halved(workspace, half, columns)));
    }
  }
  return blocks;
}

/** Writes one file of any size, which is not listed if it has no rows. */
export const writeWhole = (workspace: Workspace, rows: Fragment, path: string) =>
  copy(workspace, rows, path, WIDE_ROWS);

/** Writes files of any size for each reducer. */
export async function writeShuffle(
  workspace: Workspace,
  rows: Fragment,
  folder: string,
  reducerSql: string,
): Promise<(Block & Readonly<{ reducer: number }>)[]> {
  const sql = `SELECT *, ${reducerSql} AS ${REDUCER} FROM (${rows.sql})`;
  const blocks = await copy(workspace, { ...rows, sql }, folder, `${WIDE_ROWS}, PARTITION_BY (${REDUCER})`);
  return blocks.map((block) => ({ ...block, reducer: Number(/=(\d+)/.exec(block.path)?.[1]) }));
}

/** Bounds what the writer holds. DuckDB allows it only where insertion order is off, as it is in tasks. */
export const WIDE_ROWS = ", ROW_GROUP_SIZE_BYTES '16MB'";

/** Saves the blocks among a job's lines in a new folder, and returns their paths in order. */
export async function unpackBlocks(lines: AsyncIterable<Buffer> | Iterable<Buffer>, folder: string): Promise<string[]> {
  mkdirSync(folder, { recursive: true });
  const paths: string[] = [];
  for await (const line of lines) {
    const parquet = blockIn(line);
    if (!parquet) continue;
    const path = join(folder, `${paths.length}.parquet`);
    writeFileSync(path, parquet);
    paths.push(path);
  }
  return paths;
}
