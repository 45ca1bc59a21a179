import { readdir, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { InputError } from '../../core/errors.ts';

const QUERY_ENDING = /\.(sql|hql)$/i;
/** What may follow a query's stem in the name of its saved output; nothing means a folder of parts. */
const SAVED_ENDINGS = ['.out', '.tsv', '.txt', '.csv'].flatMap((ending) => [ending, `${ending}.gz`]).concat('');

const byName = (a: string, b: string) => (a < b ? -1 : 1);

/** The files under `folder`, without those that Hadoop hides, such as `_SUCCESS` and `.part-00000.crc`. */
async function filesUnder(folder: string, hidden: RegExp): Promise<string[]> {
  const files: string[] = [];
  for (const entry of await readdir(folder, { withFileTypes: true })) {
    const path = join(folder, entry.name);
    if (!hidden.test(entry.name)) files.push(...(entry.isDirectory() ? await filesUnder(path, hidden) : [path]));
  }
  return files.sort(byName);
}

/** The query files under a folder, in name order; or the one file that is named. */
export async function queryFiles(folder: string): Promise<string[]> {
  const found = await stat(folder).catch(() => undefined);
  const files = found?.isDirectory() ? await filesUnder(folder, /^(\.|node_modules$)/) : found ? [folder] : [];
  const queries = files.filter((path) => QUERY_ENDING.test(path));
  if (queries.length > 0) return queries;
  throw new InputError({
    code: 'no-queries',
    message: found ? `There is no .sql file in ${folder}.` : `There is no folder ${folder}.`,
  });
}

export type SavedOutput = Readonly<{ path: string; parts: readonly string[] }>;

/** The saved output beside a query file, if there is one. */
export async function savedOutputOf(queryFile: string): Promise<SavedOutput | undefined> {
  const outputs: SavedOutput[] = [];
  for (const path of SAVED_ENDINGS.map((ending) => queryFile.replace(QUERY_ENDING, ending))) {
    const found = await stat(path).catch(() => undefined);
    const parts = found?.isDirectory() ? await filesUnder(path, /^[._]/) : [path];
    if (found && !parts.some((part) => QUERY_ENDING.test(part))) outputs.push({ path, parts });
  }
  if (outputs.length <= 1) return outputs[0];
  const message = `${queryFile} has several saved outputs: ${outputs.map(({ path }) => path).join(', ')}.`;
  throw new InputError({ code: 'ambiguous-output', message, hint: 'Keep one of them beside it.' });
}
