import { InputError } from '../../core/errors.ts';
import type { ResultPage } from '../../core/report.ts';
import type { Field, Row } from '../../core/types.ts';
import { lineSql } from '../../embedded/line.ts';
import { jsonArray } from '../../embedded/values.ts';
import type { Workspace } from '../../embedded/workspace.ts';

/** A page ends early rather than hold more text than this. */
const MAX_PAGE_CHARACTERS = 8 * 2 ** 20;

/** Reads a relation of `c0`, `c1`, ... into memory. It is cut short after the row that passes `maxCharacters` of JSON. */
async function readSome(workspace: Workspace, columns: readonly Field[], relation: string, maxCharacters: number) {
  const { connection, signal } = workspace;
  signal.throwIfAborted();
  const result = await connection.run(`SELECT ${lineSql(jsonArray(columns))} FROM (${relation})`);
  const rows: Row[] = [];
  let characters = 0;
  for (let chunk = 0; chunk < result.chunkCount; chunk++) {
    const lines = result.getChunk(chunk).getColumnVector(0);
    for (let i = 0; i < lines.itemCount; i++) {
      if (characters >= maxCharacters) return { rows, isCutShort: true };
      const line = lines.getItem(i) as string;
      characters += line.length;
      rows.push(JSON.parse(line));
    }
  }
  return { rows, isCutShort: false };
}

export const readRows = async (
  workspace: Workspace,
  columns: readonly Field[],
  relation: string,
  maxCharacters = Infinity,
) => (await readSome(workspace, columns, relation, maxCharacters)).rows;

type Stored = Readonly<{ columns: readonly Field[]; relation: string; rowCount: number }>;

export function checkPage(offset: number, limit: number): void {
  if ([offset, limit].every((count) => Number.isSafeInteger(count) && count >= 0)) return;
  throw new InputError({ code: 'bad-page', message: 'A page needs a whole offset and limit, neither below 0.' });
}

export async function readPage(
  workspace: Workspace,
  { columns, relation, rowCount }: Stored,
  offset: number,
  limit: number,
): Promise<ResultPage> {
  // Planning a LIMIT on a stored table takes longer than a small query does.
  const range = offset === 0 && rowCount <= limit ? relation : `FROM (${relation}) LIMIT ${limit} OFFSET ${offset}`;
  const rows = await readRows(workspace, columns, range, MAX_PAGE_CHARACTERS);
  return { columns, rows, rowCount, truncated: offset + rows.length < rowCount };
}

/** A whole result in one page and one statement; or nothing, if it needs more than a page. */
export async function readOnlyPage(
  workspace: Workspace,
  columns: readonly Field[],
  relation: string,
  limit: number,
): Promise<ResultPage | undefined> {
  const { rows, isCutShort } = await readSome(
    workspace,
    columns,
    `FROM (${relation}) LIMIT ${limit + 1}`,
    MAX_PAGE_CHARACTERS,
  );
  return isCutShort || rows.length > limit ? undefined : { columns, rows, rowCount: rows.length, truncated: false };
}

/** Computes a relation into a temporary table, in order, and returns the number of rows. */
export const storeRows = (workspace: Workspace, table: string, relation: string) =>
  workspace.count(`CREATE OR REPLACE TEMP TABLE ${table} AS ${relation}`);
