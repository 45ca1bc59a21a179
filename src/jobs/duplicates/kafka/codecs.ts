import zlib from 'node:zlib';
import { kafka } from './library.ts';

/** A megabyte of gzip or zstd can hold gigabytes. Snappy and lz4 cannot grow more than 255 times. */
const MAX_BATCH_BYTES = 512 * 2 ** 20;

const tooLarge = () => new Error(`it holds more than ${MAX_BATCH_BYTES / 2 ** 20} MiB`);

type Unzip = (data: Buffer, options: { maxOutputLength: number }) => Buffer;

const bounded = (unzip: Unzip) => (data: Buffer) => {
  try {
    return unzip(data, { maxOutputLength: MAX_BATCH_BYTES });
  } catch (error) {
    throw (error as NodeJS.ErrnoException).code === 'ERR_BUFFER_TOO_LARGE' ? tooLarge() : error;
  }
};

const { none, snappy, lz4 } = kafka.compressionsAlgorithms;

/** By the number that a record batch gives its codec. */
export const DECOMPRESSORS: readonly ((data: Buffer) => Buffer)[] = [
  none.decompressSync,
  bounded(zlib.gunzipSync),
  snappy.decompressSync,
  lz4.decompressSync,
  bounded(zlib.zstdDecompressSync),
];
