import { join, resolve } from 'node:path';
import type { DuckDBBlobValue } from '@duckdb/node-api';
import { parquetSql } from '../../../core/duckdb-paths.ts';
import { EngineError, messageOf } from '../../../core/errors.ts';
import { cachePath } from '../../../core/paths.ts';
import { Frame, SparkSession, SparkStream } from '../../../engines/spark/client.ts';
import { Unavailable } from '../errors.ts';
import type { CollectOptions } from '../options.ts';
import { Slice } from '../slice.ts';
import type { Store } from '../stores/store.ts';
import { type Feeder, hasChanged, type Round, unfinished } from './round.ts';
import { Checkpoint, type SparkBatch } from './spark-checkpoint.ts';
import { sourceOptions } from './spark-options.ts';

const POLL_MS = 250;
const REPORT_MS = 2000;
/** Spark's own default would hide only the login, and show a client's private key. */
const SESSION_PROPERTIES = { 'spark.sql.redaction.options.regex': '(?i)url|jaas|keystore' };
/** How Spark fails while a broker restarts, or when retention or a new topic has moved the offsets. */
const KAFKA_TROUBLE =
  /TimeoutException|Timed out waiting|Timeout of|UnknownTopicOrPartition|DATA_LOSS|OffsetOutOfRange|may have been (lost|missed)|Cannot fetch/i;

/**
 * Spark reads Kafka as a checkpointed Structured Streaming query and commits each batch's messages as Parquet files.
 * They enter the store by the same loader as those that we fetch ourselves, so both ways judge a message alike.
 */
export class SparkFeeder implements Feeder {
  readonly #options: CollectOptions;
  readonly #store: Store;
  readonly #session: SparkSession;

  private constructor(options: CollectOptions, store: Store, session: SparkSession) {
    this.#options = options;
    this.#store = store;
    this.#session = session;
  }

  static async open(options: CollectOptions, store: Store, signal: AbortSignal): Promise<SparkFeeder> {
    const session = await SparkSession.open({ spark: options.spark }, { properties: SESSION_PROPERTIES, signal });
    return new SparkFeeder(options, store, session);
  }

  async feed(round: Round): Promise<void> {
    const { topic, loader, goal } = round;
    const folder = join(resolve(this.#options.checkpoint ?? cachePath('checkpoints')), `${this.#store.id}-${topic.id}`);
    const stored = Object.fromEntries(topic.leaders.map((_, partition) => [partition, loader.next(partition)]));
    const checkpoint = await Checkpoint.open(folder, stored);
    const options = sourceOptions(this.#options, topic.name, stored);
    const messages = Frame.read({ format: 'kafka', options }, { streaming: true }).select([
      'partition',
      '`offset`',
      'value',
    ]);
    const stream = await SparkStream.start(this.#session, messages, {
      format: 'parquet',
      path: `file://${checkpoint.output}`,
      checkpoint: `file://${checkpoint.location}`,
      trigger: goal ? 'available-now' : { everyMs: 1000 },
      // Without it, Spark's log of files would list every file that it ever wrote.
      options: { retention: '1h' },
    });
    try {
      await this.#follow(stream, checkpoint, round);
    } finally {
      // A server that cannot be told drops the query with the session.
      await stream.stop().catch(() => {});
    }
  }

  close(): Promise<void> {
    return this.#session.close();
  }

  async #follow(stream: SparkStream, checkpoint: Checkpoint, round: Round): Promise<void> {
    let [hasEnded, reportAt] = [false, performance.now() + REPORT_MS];
    while (!round.signal.aborted && unfinished(round).length > 0) {
      const batch = await checkpoint.nextBatch();
      const isReportDue = performance.now() >= reportAt;
      // Spark knows a topic only by name. An id that still stands after a batch was read is that batch's.
      if ((batch || isReportDue) && (await hasChanged(round))) return;
      if (batch) await this.#load(batch, checkpoint, round);
      else if (hasEnded) throw stoppedEarly();
      else hasEnded = await this.#wait(stream, checkpoint);
      if (!isReportDue) continue;
      const ends = await round.reader.offsets(round.topic, 'LATEST');
      round.meter.report([...ends.keys()], (partition) => (ends[partition] ?? 0) - round.loader.next(partition));
      reportAt = performance.now() + REPORT_MS;
    }
  }

  /** Whether the query has ended. */
  async #wait(stream: SparkStream, checkpoint: Checkpoint): Promise<boolean> {
    const hasEnded = await stream.awaitTermination(POLL_MS).catch((error) => {
      const message = `Spark's query failed: ${messageOf(error)}`;
      if (KAFKA_TROUBLE.test(message)) throw new Unavailable({ code: 'kafka-unavailable', message });
      throw new EngineError({ code: 'spark-failed', message, hint: error.hint });
    });
    if (!checkpoint.isVisible && (await stream.lastProgress())) {
      const hint = 'Give --checkpoint a folder that Spark and Riffle both have at the same path.';
      throw new EngineError({
        code: 'checkpoint-not-shared',
        message: `Spark's files do not appear in ${checkpoint.output}.`,
        hint,
      });
    }
    return hasEnded;
  }

  async #load(batch: SparkBatch, checkpoint: Checkpoint, { topic, loader }: Round): Promise<void> {
    for (const partition of topic.leaders.keys()) {
      const end = batch.ends[partition] ?? 0;
      if (end <= loader.next(partition)) continue;
      for await (const slice of this.#slices(batch.files, partition, loader.next(partition))) await loader.add(slice);
      // Transaction markers and aborted messages take up offsets too.
      await loader.add(new Slice(partition, end));
    }
    await loader.flush();
    await checkpoint.markLoaded(batch);
  }

  async *#slices(files: readonly string[], partition: number, from: number): AsyncGenerator<Slice> {
    if (files.length === 0) return;
    const rows = await this.#store.workspace.connection.stream(
      `SELECT "offset"::DOUBLE, value FROM ${parquetSql(files)} WHERE partition = ${partition} AND "offset" >= ${from} ORDER BY 1`,
    );
    for await (const chunk of rows) {
      const [offsets, values] = chunk.getColumns() as [number[], (DuckDBBlobValue | null)[]];
      const slice = new Slice(partition, (offsets.at(-1) as number) + 1);
      for (const [row, offset] of offsets.entries()) slice.add(offset, bufferOf(values[row]));
      yield slice;
    }
  }
}

const bufferOf = (blob: DuckDBBlobValue | null | undefined) =>
  blob ? Buffer.from(blob.bytes.buffer, blob.bytes.byteOffset, blob.bytes.length) : null;

const stoppedEarly = () =>
  new EngineError({
    code: 'spark-stopped',
    message: "Spark's query was stopped from outside.",
    hint: 'A second collector with --engine spark on the same topic and store takes over from the first.',
  });
