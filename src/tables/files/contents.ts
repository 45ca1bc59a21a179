import { readSync } from 'node:fs';
import { open } from 'node:fs/promises';
import { pipeline } from 'node:stream';
import { setImmediate } from 'node:timers/promises';
import { InputError, RiffleError } from '../../core/errors.ts';
import type { TableOptions } from '../../core/settings.ts';
import type { TableFile } from '../../plan/table-source.ts';
import { setOption } from '../faults.ts';
import { cannotRead, type Storage } from './storage.ts';

/** The table whose files are being read. */
export type Reading = Readonly<{ name: string; options: TableOptions; storage: Storage }>;
type Stored = Pick<TableFile, 'path' | 'gzip'>;

/** The start of a file. `whole` says that there is no more. */
export type Head = Readonly<{ text: string; whole: boolean; bytesPerStoredByte: number }>;

export const MAX_LINE_CHARS = 2 ** 24;
const CHUNK_BYTES = 2 ** 20;
/** The rows of a chunk this small die young, which halves the time of reading a file whole. */
const TEXT_CHUNK_BYTES = 2 ** 16;
const MIN_HEAD_LINES = 40;

/** A file's bytes, uncompressed. `onStored` is told how many stored bytes have been used up. */
export async function* bytesOf(file: Stored, storage: Storage, size = CHUNK_BYTES, onStored?: (bytes: number) => void) {
  const stored = await storage.read(file.path, size);
  const unzip = file.gzip ? (await import('node:zlib')).createGunzip({ chunkSize: size }) : undefined;
  try {
    for await (const chunk of unzip ? pipeline(stored, unzip, () => {}) : stored) {
      storage.signal.throwIfAborted();
      if (unzip) onStored?.(unzip.bytesWritten);
      yield chunk as Buffer;
    }
  } catch (error) {
    storage.signal.throwIfAborted();
    throw error instanceof RiffleError ? error : cannotRead(file.path, error);
  }
}

export async function* textOf(
  file: Stored,
  reading: Reading,
  size = TEXT_CHUNK_BYTES,
  onStored?: (bytes: number) => void,
) {
  const { encoding = 'utf-8' } = reading.options;
  const decoder = new TextDecoder(encoding, { fatal: true });
  const decode = (bytes?: Buffer) => {
    try {
      return decoder.decode(bytes, { stream: bytes !== undefined });
    } catch (cause) {
      throw wrongEncoding(file.path, reading, cause);
    }
  };
  for await (const chunk of bytesOf(file, reading.storage, size, onStored)) yield decode(chunk);
  yield decode();
}

function wrongEncoding(path: string, { name, options }: Reading, cause?: unknown): InputError {
  const message = `${path} is not text in the ${options.encoding ?? 'UTF-8'} encoding.`;
  const hint = `Name its encoding, such as latin1, windows-1251 or utf-16le: ${setOption(name, 'encoding', 'latin1')}.`;
  return new InputError({ code: 'bad-encoding', message, hint, cause });
}

/** Reads at least `chars` characters, and enough lines to tell a title from a header. */
export async function headOf(file: Stored, reading: Reading, chars: number): Promise<Head> {
  const wantedLines = MIN_HEAD_LINES + (reading.options.skip ?? 0);
  let [text, lines, stored] = ['', 0, 0];
  const onStored = (bytes: number) => {
    stored = bytes;
  };
  for await (const chunk of textOf(file, reading, chars, onStored)) {
    const isEnough = text.length >= MAX_LINE_CHARS || (text.length >= chars && lines >= wantedLines);
    if (isEnough && chunk) {
      return { text, whole: false, bytesPerStoredByte: stored ? (text.length + chunk.length) / stored : 1 };
    }
    text += chunk;
    if (lines < wantedLines) lines += chunk.split(/\r\n?|\n/, wantedLines + 1).length - 1;
  }
  return { text, whole: true, bytesPerStoredByte: stored ? text.length / stored : 1 };
}

/**
 * A local file's bytes, several times faster than from a stream, since they are in this core's cache. A chunk is
 * overwritten when the next is asked for.
 */
export async function* glancesAt(path: string, size: number): AsyncGenerator<Buffer> {
  const file = await open(path);
  const buffer = Buffer.allocUnsafe(size);
  try {
    for (let bytes = readSync(file.fd, buffer); bytes > 0; bytes = readSync(file.fd, buffer)) {
      yield buffer.subarray(0, bytes);
      await setImmediate();
    }
  } finally {
    await file.close();
  }
}
