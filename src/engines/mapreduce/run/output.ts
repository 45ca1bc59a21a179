// Reads what a job has written.

import { mkdtempSync } from 'node:fs';
import { basename, join } from 'node:path';
import { parquetSql } from '../../../core/duckdb-paths.ts';
import { EngineError, InternalError } from '../../../core/errors.ts';
import { fromDuckDb } from '../../../embedded/errors.ts';
import type { Column } from '../../../plan/expr.ts';
import { byNumber, selectList } from '../../duckdb/row-files.ts';
import type { SiteFile } from '../site.ts';
import { noRowsSql } from '../stages/print.ts';
import { unpackBlocks } from '../task/blocks.ts';
import { linesOf } from '../task/lines.ts';
import type { TaskReport } from '../task/spec.ts';
import { noticeIn } from '../task/wire.ts';
import type { Run } from './run.ts';

/** The error for a task that failed with this message. */
export function taskError(message: string): Error {
  const isFull = /^(ENOSPC|EDQUOT)/.test(message);
  const error = fromDuckDb(new Error(isFull ? `IO Error: No space left on device (${message})` : message));
  if (!(error instanceof InternalError) || /^[A-Za-z ]+ Error: /.test(message)) return error;
  return new EngineError({ code: 'task-failed', message: `A task failed: ${message}` });
}

export async function partsIn(folder: string, { site }: Run): Promise<SiteFile[]> {
  const parts = (await site.list(folder)).filter(({ address }) => basename(address).startsWith('part-'));
  return parts.filter(({ bytes }) => bytes > 0).sort((a, b) => byNumber(a.address, b.address));
}

/** The tasks' reports, which stand at the start of each part. Throws the cause if a task failed. */
export async function reportsIn(parts: readonly SiteFile[], { site }: Run): Promise<TaskReport[]> {
  const reports: TaskReport[] = [];
  for (const { address } of parts) {
    for await (const line of linesOf(await site.read(address, 0))) {
      const notice = noticeIn(line);
      if (!notice) break;
      if (notice.kind === 'failure') throw taskError(notice.message);
      reports.push(notice);
    }
  }
  return reports;
}

/** Saves the blocks among `lines` on this machine's disk, and returns a SELECT of their rows in order. */
export async function blocksAsSql(lines: AsyncIterable<Buffer>, columns: readonly Column[], run: Run): Promise<string> {
  const paths = await unpackBlocks(lines, mkdtempSync(join(run.folder, 'rows-')));
  return paths.length > 0 ? `SELECT ${selectList(columns)} FROM ${parquetSql(paths)}` : noRowsSql(columns);
}

export function fetchRows(parts: readonly SiteFile[], columns: readonly Column[], run: Run): Promise<string> {
  async function* lines() {
    for (const { address } of parts) {
      for await (const line of linesOf(await run.site.read(address, 0))) {
        run.workspace.signal.throwIfAborted();
        yield line;
      }
    }
  }
  return blocksAsSql(lines(), columns, run);
}
