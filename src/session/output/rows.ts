import { resolve } from 'node:path';
import { duckdbString } from '../../core/quote.ts';
import type { Field, Row } from '../../core/types.ts';
import { jsonRowSql } from '../../embedded/values.ts';
import type { Workspace } from '../../embedded/workspace.ts';

/** Reads a relation of `c0`, `c1`, ... into memory. It stops after the row that passes `maxBytes`. */
export async function readRows(
  workspace: Workspace,
  columns: readonly Field[],
  relation: string,
  maxBytes?: number,
): Promise<Row[]> {
  const all = `SELECT ${jsonRowSql(columns)} AS line FROM (${relation})`;
  const bytesBefore = 'sum(strlen(line)) OVER (ROWS UNBOUNDED PRECEDING) - strlen(line)';
  const lines = await workspace.rows(maxBytes ? `FROM (${all}) QUALIFY ${bytesBefore} < ${maxBytes}` : all);
  return lines.map(([line]) => JSON.parse(line as string));
}

/** Reads the one number that a statement gives. */
export async function readCount(workspace: Workspace, sql: string): Promise<number> {
  const [[count] = []] = await workspace.rows(sql);
  return Number(count);
}

/** Computes a relation into a temporary table, in order, and returns the number of rows. */
export const storeRows = (workspace: Workspace, table: string, relation: string) =>
  readCount(workspace, `CREATE OR REPLACE TEMP TABLE ${table} AS ${relation}`);

/** A path for one of DuckDB's readers, which would take some characters as a pattern. */
export const duckdbPath = (path: string) => duckdbString(resolve(path).replace(/[[*?]/g, '[$&]'));
