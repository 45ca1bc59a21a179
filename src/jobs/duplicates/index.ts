/** The duplicates job. Stores and their drivers, and Kafka's client, are loaded only when they are used. */
import type { Result } from '../../session/result.ts';
import type { QueryOptions, Riffle } from '../../session/riffle.ts';
import type { RunOptions } from '../../session/run.ts';
import type { DuplicatesOptions, Prepared } from './from-store.ts';
import type { CollectOptions, Stored } from './options.ts';
import { duplicatesStatement, type EventFiles } from './statements.ts';

export type { CollectProgress, SaslMechanism } from './options.ts';
export type { CountOptions } from './period.ts';
export { type CollectOptions, type DuplicatesOptions, duplicatesStatement, type Prepared, type Stored };

/** The folder that the commands use when they are given no store. */
export const DEFAULT_STORE = 'riffle-store';

/** `store` is a folder, or `cassandra://HOST:PORT/KEYSPACE`. */
export type EventSource = EventFiles | Readonly<{ store: string }>;

/** Stores each message of a Kafka topic exactly once. Gives what this call stored. */
export const collect = async (options: CollectOptions): Promise<Stored> =>
  (await import('./collector/collect.ts')).collect(options);

/** The statement that gives the duplicates, to query, compare or explain. A store's results are saved before it returns. */
export async function prepareDuplicates(
  riffle: Riffle,
  source: EventSource,
  options: DuplicatesOptions,
): Promise<Prepared> {
  if ('store' in source) return (await import('./from-store.ts')).prepareCount(riffle, source.store, options);
  return { statement: duplicatesStatement(source, options, riffle.settings.tables?.events), close: async () => {} };
}

async function resultOf(riffle: Riffle, { statement, close }: Prepared, options: QueryOptions): Promise<Result> {
  let result: Result | undefined;
  try {
    result = await riffle.query(statement, options);
    // A page makes the result keep its rows, after which it needs the store's files no more.
    await result.page(0, 0);
    return result;
  } catch (error) {
    await result?.close();
    throw error;
  } finally {
    await close();
  }
}

/** (metric, duplicates), largest first; or (day, metric, duplicates) for a range. */
export const duplicates = async (riffle: Riffle, source: EventSource, options: DuplicatesOptions): Promise<Result> =>
  resultOf(riffle, await prepareDuplicates(riffle, source, options), options);

/** The bad messages in a store: (topic, partition, offset, reason, message, topic_id). */
export const deadLetters = async (riffle: Riffle, store: string, options: RunOptions = {}): Promise<Result> =>
  resultOf(riffle, await (await import('./from-store.ts')).prepareDeadLetters(store, options.signal), options);
