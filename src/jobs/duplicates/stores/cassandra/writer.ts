import cassandra from 'cassandra-driver';
import type { Slice } from '../../slice.ts';
import type { Append, Move, TopicName } from '../store.ts';
import { type Cql, int64, type Write } from './cql.ts';
import { bucketOf } from './schema.ts';

/** With the longest texts, a batch is still within Cassandra's 16 MiB for a mutation. */
const BATCH_ROWS = 500;
const MAX_IN_FLIGHT = 6;

/**
 * Writes rows at once, keyed by offset, so that writing them again changes nothing. They count only when the positions
 * pass them, and `commit` moves the positions only after every row is acknowledged.
 */
export class CassandraAppend implements Append {
  readonly #cql: Cql;
  readonly #topicId: Buffer;
  readonly #inFlight = new Set<Promise<unknown>>();
  #failure: unknown;

  constructor(cql: Cql, topic: TopicName) {
    this.#cql = cql;
    this.#topicId = cassandra.types.Uuid.fromString(topic.id).getBuffer();
  }

  async add(slice: Slice): Promise<void> {
    for (const batch of this.#eventBatches(slice)) await this.#send(batch);
    const query = `INSERT INTO ${this.#cql.table('riffle_dead_letters')}
      (topic_id, partition, bucket, offset, reason, message) VALUES (?, ?, ?, ?, ?, ?)`;
    for (const { offset, reason, message } of slice.deadLetters) {
      const key = [this.#topicId, slice.partition, int64(bucketOf(offset)), int64(offset)];
      await this.#send([{ query, params: [...key, reason, message ?? cassandra.types.unset] }]);
    }
  }

  async commit(moves: readonly Move[]): Promise<boolean> {
    await this.#waitForFewerThan(1);
    return this.#cql.write(moves.map((move) => this.#moveWrite(move)));
  }

  async close(): Promise<void> {
    await Promise.all(this.#inFlight);
  }

  /** Each batch stays within one Cassandra partition, so it is a single mutation on one replica set. */
  *#eventBatches({ partition, events }: Slice): Generator<Write[]> {
    const query = `INSERT INTO ${this.#cql.table('riffle_events')}
      (topic_id, partition, bucket, offset, record, metric, time) VALUES (?, ?, ?, ?, ?, ?, ?)`;
    const { offsets, times } = events;
    for (let row = 0; row < offsets.length;) {
      const bucket = bucketOf(offsets[row] as number);
      const bucketBytes = int64(bucket);
      const batch: Write[] = [];
      for (; batch.length < BATCH_ROWS && bucketOf(offsets[row] as number) === bucket; row++) {
        const [offset, time] = [int64(offsets[row] as number), int64(times[row] as number)];
        batch.push({
          query,
          params: [this.#topicId, partition, bucketBytes, offset, events.record(row), events.metric(row), time],
        });
      }
      yield batch;
    }
  }

  #moveWrite({ from, to }: Move): Write {
    const table = this.#cql.table('riffle_positions');
    const params = [int64(to.next), int64(to.events), this.#topicId, to.partition];
    return from
      ? {
          query: `UPDATE ${table} SET next = ?, events = ? WHERE topic_id = ? AND partition = ? IF next = ?`,
          params: [...params, int64(from.next)],
        }
      : {
          query: `INSERT INTO ${table} (next, events, topic_id, partition, topic, first) VALUES (?, ?, ?, ?, ?, ?) IF NOT EXISTS`,
          params: [...params, to.topic, int64(to.first)],
        };
  }

  async #send(batch: Write[]): Promise<void> {
    await this.#waitForFewerThan(MAX_IN_FLIGHT);
    const sent: Promise<unknown> = this.#cql
      .write(batch)
      .catch((error) => {
        this.#failure ??= error;
      })
      .finally(() => this.#inFlight.delete(sent));
    this.#inFlight.add(sent);
  }

  async #waitForFewerThan(count: number): Promise<void> {
    while (this.#inFlight.size >= count) await Promise.race(this.#inFlight);
    if (this.#failure) throw this.#failure;
  }
}
