// Rows as Parquet files, for tasks and for the client alike.

import { mkdirSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parquetSql } from '../../../core/duckdb-paths.ts';
import type { Workspace } from '../../../embedded/workspace.ts';
import type { Column } from '../../../plan/expr.ts';
import { type Block, type Fragment, selectList, writeFiles } from '../../duckdb/row-files.ts';
import { blockIn } from './wire.ts';

const BLOCK_BYTES = 2 ** 20;
const MAX_BLOCK_BYTES = 4 * BLOCK_BYTES;

/** Writes the rows in order into a new folder, as files of a few MiB at most unless one row is larger. */
export async function writeBlocks(
  workspace: Workspace,
  rows: Fragment,
  folder: string,
  options = '',
): Promise<Block[]> {
  const written = await writeFiles(workspace, rows, folder, `, FILE_SIZE_BYTES ${BLOCK_BYTES}${options}`);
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
    for (const half of await writeFiles(workspace, { sql, columns }, `${block.path}${i}`, '')) {
      blocks.push(...(await halved(workspace, half, columns)));
    }
  }
  return blocks;
}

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
