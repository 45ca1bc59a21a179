/** Reads Kafka's record batches (message format 2), as a consumer with `isolation.level=read_committed` does. */
import { EngineError, messageOf } from '../../../core/errors.ts';
import { Slice } from '../slice.ts';
import { DECOMPRESSORS } from './codecs.ts';
import type { Fetched } from './fetch-api.ts';
import { kafka } from './library.ts';

/** Where the fields of a batch's header start. */
const AT = { length: 8, leaderEpoch: 12, magic: 16, crc: 17, attributes: 21, lastDelta: 23, producer: 43, count: 57 };
const HEADER_BYTES = 61;

class Cursor {
  at = 0;
  readonly #bytes: Buffer;

  constructor(bytes: Buffer) {
    this.#bytes = bytes;
  }

  /** A zigzag integer of 32 bits. A longer one is passed over whole, but its value is wrong. */
  varint(): number {
    let value = 0;
    for (let shift = 0; ; shift += 7) {
      const byte = this.#bytes[this.at++];
      if (byte === undefined) throw new Error('a record is cut short');
      value |= (byte & 0x7f) << shift;
      if (byte < 0x80) return (value >>> 1) ^ -(value & 1);
    }
  }
}

function addRecords(slice: Slice, batch: Buffer, base: number): void {
  const decompress = DECOMPRESSORS[batch.readInt16BE(AT.attributes) & kafka.IS_COMPRESSED];
  if (!decompress) throw new Error('its compression is unknown');
  const bytes = decompress(batch.subarray(HEADER_BYTES));
  const cursor = new Cursor(bytes);
  for (let left = batch.readInt32BE(AT.count); left > 0; left--) {
    const end = cursor.varint() + cursor.at;
    cursor.at++; // Attributes.
    cursor.varint(); // Timestamp.
    const offset = base + cursor.varint();
    const keyLength = cursor.varint();
    cursor.at += Math.max(keyLength, 0);
    const length = cursor.varint();
    if (cursor.at + Math.max(length, 0) > end || end > bytes.length) throw new Error('a record is cut short');
    // The broker sends whole batches, so the first may start before the offset asked for.
    if (offset >= slice.next) {
      if (length < 0) slice.add(offset, null);
      else slice.add(offset, bytes, cursor.at, cursor.at + length);
    }
    cursor.at = end;
  }
}

/** The whole batches in `records`. The broker cuts the last one off at its size limit. */
function* batchesIn(records: Buffer): Generator<Buffer> {
  for (let start = 0; start + AT.leaderEpoch <= records.length;) {
    const end = start + AT.leaderEpoch + records.readUInt32BE(start + AT.length);
    if (end > records.length) return;
    const batch = records.subarray(start, end);
    if (batch[AT.magic] !== kafka.CURRENT_RECORD_VERSION) throw new Error('its format is older than Kafka 0.11');
    if (kafka.crc32c(batch.subarray(AT.attributes)) !== batch.readUInt32BE(AT.crc)) {
      throw new Error('its checksum is wrong');
    }
    yield batch;
    start = end;
  }
}

/** The committed messages from offset `from` on. */
export function* slicesOf({ partition, records, aborted }: Fetched, from: number): Generator<Slice> {
  const toAbort = aborted.toSorted((a, b) => b.firstOffset - a.firstOffset);
  const aborting = new Set<bigint>();
  let slice = new Slice(partition, from);
  let start = from;
  try {
    for (const batch of batchesIn(records)) {
      const base = Number(batch.readBigInt64BE(0));
      const next = base + batch.readInt32BE(AT.lastDelta) + 1;
      const attributes = batch.readInt16BE(AT.attributes);
      const producer = batch.readBigInt64BE(AT.producer);
      for (let last = toAbort.at(-1); last && last.firstOffset < next; last = toAbort.at(-1)) {
        aborting.add(last.producerId);
        toAbort.pop();
      }
      if (attributes & kafka.IS_CONTROL) aborting.delete(producer);
      else if (!(attributes & kafka.IS_TRANSACTIONAL && aborting.has(producer))) addRecords(slice, batch, base);
      slice.next = Math.max(slice.next, next);
      if (slice.isFull) {
        yield slice;
        start = slice.next;
        slice = new Slice(partition, start);
      }
    }
  } catch (cause) {
    const message = `Cannot read the batch at offset ${slice.next} of partition ${partition}: ${messageOf(cause)}.`;
    const hint = "Check the broker's disk, or move the partition's leader to a sound replica.";
    throw new EngineError({ code: 'kafka-corrupt', message, hint, cause });
  }
  if (slice.next > start) yield slice;
}
