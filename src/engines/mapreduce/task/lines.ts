import type { Readable } from 'node:stream';
import { createGunzip } from 'node:zlib';

export const LINE_FEED = 0x0a;

/** A stream's lines, without their line feeds. Leaving early closes the stream. */
export async function* linesOf(stream: Readable): AsyncGenerator<Buffer> {
  let pending: Buffer[] = [];
  for await (const chunk of stream as AsyncIterable<Buffer>) {
    let from = 0;
    for (let end = chunk.indexOf(LINE_FEED); end >= 0; end = chunk.indexOf(LINE_FEED, from)) {
      const piece = chunk.subarray(from, end);
      yield pending.length > 0 ? Buffer.concat([...pending, piece]) : piece;
      pending = [];
      from = end + 1;
    }
    if (from < chunk.length) pending.push(chunk.subarray(from));
  }
  if (pending.length > 0) yield Buffer.concat(pending);
}

export type Excerpt = Readonly<{ gzip: boolean; skip: number; lines: number; bytes: number }>;

/** The lines after the first `skip`, until there are `lines` of them or they pass `bytes`. */
export async function excerptOf(stream: Readable, { gzip, skip, lines, bytes }: Excerpt): Promise<Buffer[]> {
  const taken: Buffer[] = [];
  let [seen, size] = [0, 0];
  const text = gzip ? stream.pipe(createGunzip()) : stream;
  stream.on('error', (error) => text.destroy(error));
  try {
    for await (const line of linesOf(text)) {
      if (++seen <= skip) continue;
      size += line.length;
      if (taken.push(line) >= lines || size >= bytes) break;
    }
  } finally {
    stream.destroy();
  }
  return taken;
}

export const joinLines = (lines: readonly Buffer[]) => Buffer.concat(lines.flatMap((line) => [line, NEW_LINE]));

const NEW_LINE = Buffer.of(LINE_FEED);
