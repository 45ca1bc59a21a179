import { createWriteStream } from 'node:fs';
import { pipeline } from 'node:stream/promises';
import { InputError } from '../core/errors.ts';
import type { Scan } from '../plan/plan.ts';
import type { TableFile } from '../plan/table-source.ts';
import { readColumnsOf } from './sql/rows.ts';
import { located } from './text/bad-values.ts';
import { reread } from './text/reread.ts';
import { LONG_LINE_CHARS, type TextRow } from './text/rows.ts';

/** Writes the columns that a scan reads of an irregular file as regular CSV, leaving out skipped rows. */
export async function rewrite(scan: Scan, file: TableFile, path: string, signal: AbortSignal): Promise<TableFile> {
  const fields = [...new Set(readColumnsOf(scan).flatMap(({ reading, field }) => (reading.partition ? [] : field)))];
  let [bytes, longLines] = [0, false];

  function lineOf({ cells, problem, line }: TextRow): string {
    if (problem && file.badRows) return '';
    if (problem) throw new InputError(located(file.path, line, problem));
    // The first field keeps a row of NULLs from being a blank line.
    let text = '-';
    for (const field of fields) {
      const cell = cells[field];
      text += typeof cell === 'string' ? `,"${cell.replaceAll('"', '""')}"` : ',';
    }
    bytes += text.length + 1;
    longLines ||= text.length > LONG_LINE_CHARS;
    return `${text}\n`;
  }

  async function* lines() {
    // DuckDB takes the first line end that it meets, even one in quotes, for that of the whole file.
    yield 'rows\n';
    for await (const rows of reread(scan.table, file, signal)) yield rows.map(lineOf).join('');
  }

  await pipeline(lines, createWriteStream(path));
  const positions = scan.table.columns.map((_, field) => fields.indexOf(field) + 1 || undefined);
  const width = fields.length + 1;
  const dialect = { delimiter: ',', quote: '"', escape: '"', padded: false };
  const csv = { ...dialect, leadingLines: 1, width, usedWidth: width, positions, blankRows: false };
  return { path, bytes, format: 'csv', gzip: false, partition: file.partition, csv, checked: file.checked, longLines };
}
