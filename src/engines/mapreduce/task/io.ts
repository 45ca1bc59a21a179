// A task's standard streams and files. It does one thing at a time, so it reads and writes them synchronously.
import { closeSync, openSync, readFileSync, readSync, rmSync, writeFileSync } from 'node:fs';
import type { Block } from '../../duckdb/row-files.ts';
import { LINE_FEED } from './lines.ts';
import type { ByteRange, Notice } from './spec.ts';
import { blockLine, keyFor, type Message, noticeLine, recordHead } from './wire.ts';

export const [STDIN, STDOUT, STDERR] = [0, 1, 2];
const PIECE_BYTES = 2 ** 20;

/** Fills `buffer` as far as the file lasts. A null `position` goes on from the last read. */
function fill(file: number, buffer: Buffer, position: number | null): Buffer {
  let filled = 0;
  while (filled < buffer.length) {
    const read = readSync(file, buffer, filled, buffer.length - filled, position === null ? null : position + filled);
    if (read === 0) break;
    filled += read;
  }
  return buffer.subarray(0, filled);
}

export const readerOf = (file: number) => (bytes: number) => fill(file, Buffer.allocUnsafe(bytes), null);

export const readAt = (file: number, start: number, bytes: number) => fill(file, Buffer.allocUnsafe(bytes), start);

/** Each piece is overwritten by the next. */
function* piecesOf(file: number, start: number | null, bytes = Infinity): Generator<Buffer> {
  const buffer = Buffer.allocUnsafe(PIECE_BYTES);
  for (let done = 0; done < bytes;) {
    const piece = fill(
      file,
      buffer.subarray(0, Math.min(PIECE_BYTES, bytes - done)),
      start === null ? null : start + done,
    );
    if (piece.length === 0) return;
    yield piece;
    done += piece.length;
  }
}

export function withFile<T>(path: string, flags: string | number, work: (file: number) => T): T {
  const file = openSync(path, flags);
  try {
    return work(file);
  } finally {
    closeSync(file);
  }
}

/** Where the first line that starts at `offset` or later begins. */
function lineStart(file: number, offset: number): number {
  if (offset === 0) return 0;
  let at = offset - 1;
  for (const piece of piecesOf(file, at)) {
    const end = piece.indexOf(LINE_FEED);
    if (end >= 0) return at + end + 1;
    at += piece.length;
  }
  return at;
}

/** The same lines, with `start` and `end` on their edges. */
export const aligned = ({ path, start, end }: ByteRange): ByteRange =>
  withFile(path, 'r', (file) => ({ path, start: lineStart(file, start), end: lineStart(file, end) }));

export function copyRange({ path, start, end }: ByteRange, to: number): void {
  withFile(path, 'r', (file) => {
    for (const piece of piecesOf(file, start, end - start)) writeFileSync(to, piece);
  });
}

/** Hadoop fails a task that leaves any input unread, so without `to` it is read and dropped. */
export function copyInput(to?: number): void {
  for (const piece of piecesOf(STDIN, null)) if (to !== undefined) writeFileSync(to, piece);
}

export function send(reducer: number, reducers: number, message: Message, payload?: Buffer): void {
  writeFileSync(STDOUT, recordHead(keyFor(reducer, reducers), message, payload?.length ?? 0));
  if (payload) writeFileSync(STDOUT, payload);
}

/** Calls `each` with the pieces of a file, then removes it. */
export function inPieces(path: string, each: (piece: Buffer, offset: number) => void): void {
  withFile(path, 'r', (file) => {
    let offset = 0;
    for (const piece of piecesOf(file, 0)) {
      each(piece, offset);
      offset += piece.length;
    }
  });
  rmSync(path);
}

/** Writes a task's part of the job's output. */
export function writeOutput(notices: readonly Notice[], blocks: readonly Block[]): void {
  for (const notice of notices) writeFileSync(STDOUT, noticeLine(notice));
  for (const { path } of blocks) {
    writeFileSync(STDOUT, blockLine(readFileSync(path)));
    rmSync(path);
  }
}
