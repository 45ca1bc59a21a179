import type { TableFile } from '../../plan/table-source.ts';
import { type Head, type Reading, textOf } from '../files/contents.ts';
import { type RowReader, rowsOf, type TextRow } from './rows.ts';

const TAIL_BYTES = 2048;

/** `inTail` rows come from the end of a file, so their line numbers are not real. */
export type Batch = Readonly<{ rows: readonly TextRow[]; inTail?: boolean }>;

/** All rows of a file if `whole`, or else those of its head and its last lines, where footers and late values are. */
export async function* batchesOf(
  file: TableFile,
  reader: RowReader,
  { head, whole, reading }: Readonly<{ head: Head; whole: boolean; reading: Reading }>,
): AsyncGenerator<Batch> {
  if (whole) {
    for await (const rows of rowsOf(reader, head.whole ? [head.text] : textOf(file, reading))) yield { rows };
    return;
  }
  const lines = head.text.slice(0, head.text.lastIndexOf('\n') + 1 || undefined);
  yield { rows: reader.push(lines, false) };
  const { irregular, unsplittable } = reader.findings();
  if (file.gzip || file.irregular || irregular || unsplittable || !reader.isBetweenRows()) return;
  const offset = Math.max(file.bytes - TAIL_BYTES, Buffer.byteLength(lines) + 3);
  const tail = await reading.storage.readRange(file.path, offset, file.bytes - offset);
  const start = tail.indexOf('\n') + 1;
  if (start > 0) yield { rows: reader.push(tail.toString('utf8', start), true), inTail: true };
}
