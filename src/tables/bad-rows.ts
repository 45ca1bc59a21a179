import { randomUUID } from 'node:crypto';
import { createWriteStream, existsSync, realpathSync, statSync } from 'node:fs';
import { rename, rm } from 'node:fs/promises';
import { basename, dirname, join, resolve } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { InputError, messageOf, RiffleError } from '../core/errors.ts';
import type { Table } from '../plan/table.ts';
import { isRemote } from './files/storage.ts';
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

  try {
    // A device or a pipe, such as /dev/null, is written to; a rename would replace it.
    if (statSync(path, { throwIfNoEntry: false })?.isFile() === false) await pipeline(lines, createWriteStream(path));
    else await replaceFile(outsideInputs(path, inputs), lines);
  } catch (cause) {
    signal.throwIfAborted();
    if (cause instanceof RiffleError) throw cause;
    throw new InputError({
      code: 'file-access',
      message: `Cannot save bad rows in ${path}: ${messageOf(cause)}`,
      cause,
    });
  }
}

async function replaceFile(path: string, lines: () => AsyncIterable<string>): Promise<void> {
  const draft = join(dirname(path), `.${randomUUID()}`);
  try {
    await pipeline(lines, createWriteStream(draft));
    await rename(draft, path);
  } finally {
    await rm(draft, { force: true });
  }
}

/** Gives the real path. Among the inputs, the bad rows would replace an input or be read as one. */
function outsideInputs(path: string, inputs: readonly string[]): string {
  const target = existsSync(path) ? realpathSync(path) : join(realpathSync(dirname(resolve(path))), basename(path));
  const present = inputs.filter((input) => !isRemote(input) && existsSync(input));
  const input = present.find((candidate) => `${target}/`.startsWith(`${realpathSync(candidate)}/`));
  if (input === undefined) return target;
  const message = `Bad rows cannot be saved in ${path}, because ${input} is an input.`;
  throw new InputError({ code: 'output-is-input', message, hint: 'Name a file somewhere else.' });
}
