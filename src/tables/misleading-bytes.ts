// Searches a delimited file for whatever could make DuckDB's reader take a text for an integer that it is not.
import type { TableFile } from '../plan/table-source.ts';
import { glancesAt } from './files/contents.ts';
import { remember } from './memory.ts';

/** Beside white space, DuckDB takes a lone `-` for 0. A time has no `+`. */
export const MISLEADING = ['.', '_', '+', ...' \t\v\f', '0x', '0X', '0b', '0B', 'e-', 'E-'];

const CHUNK_BYTES = 2 ** 18;

const found = new Map<string, boolean>();

/** Is told the size of each piece with nothing misleading, and says whether to go on. */
type Pace = (bytes: number) => boolean;

/** False also if the search was ended, or if the file cannot be read, which is left for the engine to report. */
export async function hasNothingMisleading(file: TableFile, isInTime: Pace): Promise<boolean> {
  const key = JSON.stringify([file.path, file.stamp, file.csv]);
  const answer = found.get(key) ?? (await search(file, isInTime).catch(() => undefined));
  if (file.stamp && answer !== undefined) remember(found, key, answer, 10_000);
  return answer === true;
}

/** Whether the file's rows have nothing misleading. Undefined if it took too long to tell. */
async function search({ path, csv }: TableFile, isInTime: Pace) {
  // Quotes could hide a line end or a delimiter, which may be white space too.
  const texts = [...MISLEADING, csv?.quote ?? ''].filter((text) => text && text !== csv?.delimiter);
  let lines = csv?.leadingLines ?? 0;
  let last = '';
  for await (let chunk of glancesAt(path, CHUNK_BYTES)) {
    for (; lines > 0; lines--) chunk = chunk.subarray(chunk.indexOf('\n') + 1);
    const seam = last + chunk.toString('latin1', 0, 1);
    if (texts.some((text) => text === seam || holds(chunk, text))) return false;
    if (!isInTime(chunk.length)) return undefined;
    last = chunk.toString('latin1', chunk.length - 1);
  }
  return true;
}

/** Node finds one byte fastest. Going backwards, it looks first for a text's last character, which is the rarer. */
const holds = (bytes: Buffer, text: string) =>
  [...text].every((one) => bytes.includes(one.charCodeAt(0))) && bytes.lastIndexOf(text) >= 0;
