import { createWriteStream } from 'node:fs';
import { pipeline } from 'node:stream/promises';
import { writeAtomically } from '../core/write-file.ts';
import type { Table } from '../plan/table.ts';
import { reread } from './text/reread.ts';

/** Saves the skipped rows of some tables as JSON Lines. The file appears whole or not at all. */
export async function saveBadRows(tables: readonly Table[], path: string, signal: AbortSignal) {
  async function* lines() {
    for (const table of tables) {
      for (const file of table.source.files.filter(({ badRows }) => badRows)) {
        for await (const rows of reread(table, file, signal)) {
          const describe = ({ line, text, problem }: (typeof rows)[number]) =>
            problem ? `${JSON.stringify({ file: file.path, line, reason: problem.message, text })}\n` : '';
          yield rows.map(describe).join('');
        }
      }
    }
  }

  await writeAtomically(path, (file) => pipeline(lines, createWriteStream(file)));
}
