import { gzipSync } from 'node:zlib';
import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { kafka } from '../../src/jobs/duplicates/kafka/library.ts';
import { slicesOf } from '../../src/jobs/duplicates/kafka/record-batches.ts';
import { parseMessage } from '../../src/jobs/duplicates/message.ts';
import { Slice } from '../../src/jobs/duplicates/slice.ts';
import { SEED } from './support.ts';

const message = (record = '"r"', time = '5') => `{"record":${record},"metric":"m","time":${time}}`;

describe('a message', () => {
  test.each([
    [message(), 5],
    [message('"r"', '-86400001'), -86400001],
    [message('"\\u0072"', '1.5e3'), 1500],
    [`\ufeff ${message()}\r\n`, 5],
    ['{"time":5,"more":[{}],"metric":"m","record":"r"}', 5],
  ])('%j is an event', (text, time) =>
    expect(parseMessage(Buffer.from(text))).toEqual({ record: 'r', metric: 'm', time }),
  );

  test.each([
    ['', 'empty'],
    [`${message()}x`, 'not JSON'],
    ['[]', 'not a JSON object'],
    ['null', 'not a JSON object'],
    [message('null'), '"record" is missing'],
    [message('7'), '"record" is not a string'],
    [message('"\\ud800"'), 'not valid Unicode'],
    [message(`"${'x'.repeat(4097)}"`), 'longer than 4096'],
    [message('"r"', '"5"'), 'not a whole number'],
    [message('"r"', '5.5'), 'not a whole number'],
    [message('"r"', '1493138491461000'), 'outside the years'],
    ['['.repeat(500_000), 'not JSON'],
  ])('%#: is a dead letter', (text, reason) => expect(parseMessage(Buffer.from(text))).toContain(reason));

  test('is read the same on the fast path as on the slow one', () => {
    const text = fc.oneof(fc.string(), fc.string({ unit: 'binary', maxLength: 3 }));
    const valid = fc.record(
      { record: text, metric: text, time: fc.oneof(fc.nat(), fc.maxSafeInteger()) },
      { noNullPrototype: true },
    );
    const splice = fc.tuple(
      fc.nat(70),
      fc.nat(2),
      fc.oneof(fc.uint8Array({ maxLength: 2 }), fc.constantFrom(...'0-. "\\},e')),
    );
    const property = fc.asyncProperty(
      valid,
      fc.option(splice, { freq: 3 }),
      fc.constantFrom('', '}', '1}'),
      (event, damage, after) => {
        const [whole, [at, cut, added]] = [Buffer.from(JSON.stringify(event)), damage ?? [0, 0, '']];
        const value = Buffer.concat([whole.subarray(0, at), Buffer.from(added), whole.subarray(at + cut)]);
        const bytes = Buffer.concat([Buffer.from([0xff]), value, Buffer.from(after)]);
        const slice = new Slice(0, 0);
        slice.add(3, bytes, 1, 1 + value.length);
        const { events, deadLetters } = slice;
        const fast = deadLetters[0]?.reason ?? {
          record: `${events.record(0)}`,
          metric: `${events.metric(0)}`,
          time: events.times[0],
        };
        expect(fast).toEqual(parseMessage(value));
      },
    );
    return fc.assert(property, { seed: SEED, numRuns: 5000 });
  });
});

describe('record batches', () => {
  const resealed = (batch) => {
    batch.writeUInt32BE(kafka.crc32c(batch.subarray(21)), 17);
    return batch;
  };
  function batchAt(offset, count, options = {}) {
    const messages = Array.from({ length: count }, () => ({
      topic: 't',
      value: Buffer.from(message()),
      timestamp: 0n,
    }));
    const batch = Buffer.from(kafka.createRecordsBatch(messages, options).buffer);
    batch.writeBigInt64BE(BigInt(offset));
    return batch;
  }
  const inTransaction = (offset, count, producerId) => batchAt(offset, count, { transactionalId: 't', producerId });
  const marker = (offset, producerId) => resealed(inTransaction(offset, 1, producerId).fill(0x30, 22, 23));
  function read(batches, from, aborted = []) {
    const slices = [...slicesOf({ partition: 0, end: 0, aborted, records: Buffer.concat(batches) }, from)];
    return { offsets: slices.flatMap(({ events }) => events.offsets), next: slices.at(-1)?.next };
  }

  test('start at the offset asked for, and end before a batch that is cut off', () => {
    const base = 2 ** 40;
    expect(read([batchAt(base, 3), batchAt(base + 3, 2).subarray(0, 70)], base + 1)).toEqual({
      offsets: [base + 1, base + 2],
      next: base + 3,
    });
  });

  test('leave out markers and an aborted transaction, but not its neighbours', () => {
    const batches = [
      inTransaction(0, 1, 7n),
      marker(1, 7n),
      inTransaction(2, 2, 7n),
      inTransaction(4, 1, 8n),
      marker(5, 7n),
      inTransaction(6, 1, 7n),
      marker(7, 7n),
    ];
    expect(read(batches, 0, [{ producerId: 7n, firstOffset: 2 }])).toEqual({ offsets: [0, 4, 6], next: 8 });
  });

  /** A batch of `count` records whose compressed bytes are `body`. */
  function withBody(codec, count, body) {
    const batch = Buffer.concat([batchAt(0, count).subarray(0, 61), body]);
    batch.writeUInt32BE(batch.length - 12, 8);
    return resealed(batch.fill(codec, 22, 23));
  }
  /** A zstd frame with a window of 128 KiB. A block is its type, its size when unpacked, and its bytes. */
  const zstdFrame = (blocks) =>
    Buffer.concat([
      Buffer.from('28b52ffd0038', 'hex'),
      ...blocks.flatMap(([type, size, bytes], i) => {
        const header = Buffer.alloc(3);
        header.writeUIntLE(size * 8 + type * 2 + Number(i === blocks.length - 1), 0, 3);
        return [header, bytes];
      }),
    ]);

  test('in zstd are read across its blocks', () => {
    const records = batchAt(0, 3).subarray(61);
    const blocks = [records.subarray(0, 40), records.subarray(40)].map((bytes) => [0, bytes.length, bytes]);
    expect(read([withBody(4, 3, zstdFrame(blocks))], 0)).toEqual({ offsets: [0, 1, 2], next: 3 });
  });

  test.each([
    ['gzip', 1, () => Buffer.concat(Array(600).fill(gzipSync(Buffer.alloc(2 ** 20, 1))))],
    ['zstd', 4, () => zstdFrame(Array(100_000).fill([1, 2 ** 17, Buffer.of(1)]))],
  ])('in %s are refused before they fill the memory', (_, codec, body) => {
    expect(() => read([withBody(codec, 1, body())], 0)).toThrow('more than 512 MiB');
  });

  test('that are damaged are refused; with a matching checksum they still neither crash nor hang', () => {
    const codec = fc.constantFrom('none', 'gzip', 'snappy', 'lz4');
    const property = fc.asyncProperty(codec, fc.nat(), fc.integer({ min: 1, max: 255 }), (compression, place, flip) => {
      const batch = batchAt(0, 4, { compression });
      batch[21 + (place % (batch.length - 21))] ^= flip;
      expect(() => read([batch], 0)).toThrow('checksum');
      try {
        read([resealed(batch)], 0);
      } catch (error) {
        expect(error.code).toBe('kafka-corrupt');
      }
    });
    return fc.assert(property, { seed: SEED, numRuns: 1000 });
  });
});
