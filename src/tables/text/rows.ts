import type { Fault } from '../../plan/table-source.ts';
import { MAX_LINE_CHARS } from '../files/contents.ts';

/** A row of a text file. `cells` holds each column's text, or null; a row with a `problem` is a bad row. */
export type TextRow = Readonly<{
  line: number;
  text: string;
  cells: readonly (string | null | undefined)[];
  problem?: Fault;
}>;

/** What reading a file has shown about it so far. */
export type Findings = Readonly<{
  irregular?: string;
  unsplittable?: string;
  blankRows?: boolean;
  longLines?: boolean;
}>;

/** Turns one file's text into rows. This is the reference for what every engine's own reader must give. */
export interface RowReader {
  /** Gives the rows that `chunk` completes. Throws an `InputError` if nothing more can be read. */
  push(chunk: string, isLast: boolean): TextRow[];
  /** Whether the text so far ended with a whole row. */
  isBetweenRows(): boolean;
  findings(): Findings;
}

export const LONG_LINE_CHARS = 2 ** 18;

export async function* rowsOf(reader: RowReader, chunks: AsyncIterable<string> | Iterable<string>) {
  // A reader starts an unfinished row again with each chunk, so the chunks grow while one goes on.
  let [held, wanted] = ['', 0];
  for await (const chunk of chunks) {
    held += chunk;
    if (held.length < wanted) continue;
    const rows = reader.push(held, false);
    [held, wanted] = ['', rows.length > 0 ? 0 : Math.min(2 * held.length, MAX_LINE_CHARS / 2)];
    yield rows;
  }
  yield reader.push(held, true);
}
