/**
 * Kafka's Fetch request, version 13, the first to name a topic by its id. The client's own reader makes several objects
 * of every record; this one leaves the records as bytes for `record-batches.ts`.
 */
import type { API } from '@platformatic/kafka';
import { kafka } from './library.ts';

export type AbortedTransaction = Readonly<{ producerId: bigint; firstOffset: number }>;

export type Fetched = Readonly<{
  partition: number;
  /** The offset up to which every transaction has ended. */
  end: number;
  aborted: readonly AbortedTransaction[];
  records: Buffer;
}>;

function throwOnError(code: number): void {
  if (code !== 0) throw new kafka.ProtocolError(code);
}

function readPartition(reader: kafka.Reader): Fetched {
  const partition = reader.readInt32();
  throwOnError(reader.readInt16());
  reader.readInt64(); // High watermark.
  const end = Number(reader.readInt64());
  reader.readInt64(); // Start of the log.
  const aborted = reader.readArray(() => ({ producerId: reader.readInt64(), firstOffset: Number(reader.readInt64()) }));
  reader.readInt32(); // Preferred replica.
  return { partition, end, aborted, records: reader.readBytes() };
}

function parseResponse(_id: number, _key: number, _version: number, reader: kafka.Reader): Fetched[] {
  reader.readInt32(); // Throttle time.
  throwOnError(reader.readInt16());
  reader.readInt32(); // Session.
  return reader
    .readArray(() => {
      reader.readUUID();
      return reader.readArray(readPartition);
    })
    .flat();
}

const { api, createRequest } = kafka.fetchV13;
export const fetchApi: API<Parameters<typeof kafka.fetchV13.createRequest>, Fetched[]> = kafka.createAPI(
  api.key,
  api.version,
  createRequest,
  parseResponse,
);
