import { createWriteStream } from 'node:fs';
import { pipeline } from 'node:stream/promises';
import { isHdfs } from '../core/addresses.ts';
import { InputError } from '../core/errors.ts';
import { realPlaceOf, writeAtomically } from '../core/write-file.ts';
import type { Table } from '../plan/table.ts';
import { reread } from './text/reread.ts';

/** Saves the skipped rows of some tables as JSON Lines. The file appears whole or not at all. */
export async function saveBadRows(
  tables: readonly Table[],
  path: string,
  inputs: readonly string[],
  signal: AbortSignal,
) {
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

  await refuseInputs(path, inputs);
  await writeAtomically(path, (file) => pipeline(lines, createWriteStream(file)));
}

/** Saved there, the bad rows would replace an input or be read as one. */
async function refuseInputs(path: string, inputs: readonly string[]): Promise<void> {
  const target = `${await realPlaceOf(path)}/`;
  for (const input of inputs.filter((candidate) => !isHdfs(candidate))) {
    if (!target.startsWith(`${await realPlaceOf(input)}/`)) continue;
    const message = `Bad rows cannot be saved in ${path}, because ${input} is an input.`;
    throw new InputError({ code: 'output-is-input', message, hint: 'Name a file somewhere else.' });
  }
}
