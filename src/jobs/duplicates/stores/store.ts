import { z } from 'zod';
import type { Workspace } from '../../../embedded/workspace.ts';
import type { Slice } from '../slice.ts';

/** The version of everything that a store holds. */
export const STORE_VERSION = 1;

const count = z.int().nonnegative();

/** How far one Kafka partition is stored: all of `[first, next)`, which held `events` events. */
export const Position = z.object({
  topic: z.string(),
  topicId: z.string(),
  partition: count,
  first: count,
  next: count,
  events: count,
});
export type Position = z.infer<typeof Position>;
export const samePartition = (a: Position, b: Position) => a.topicId === b.topicId && a.partition === b.partition;

/** A Parquet file that never changes. Its name starts with the number of the commit or revision that adds it. */
export const Segment = z.object({ name: z.string().regex(/^\d+-[\da-f-]{36}\.parquet$/), rows: count, bytes: count });
export type Segment = z.infer<typeof Segment>;

/** What lets the daily run read only new events. */
export const State = z.object({
  /** The events up to here are in the ledger. */
  counted: z.array(Position),
  /** (record, metric, first_day). A late event adds a row with an earlier day. */
  seen: z.array(Segment),
  /** (metric, day, added). */
  ledger: Segment,
  /** The days whose results are kept up to date. */
  days: z.array(z.int()),
});
export type State = z.infer<typeof State>;

export type TopicName = Readonly<{ id: string; name: string }>;

/** `from` is missing for a partition that the store has not seen. */
export type Move = Readonly<{ from: Position | undefined; to: Position }>;

/** Messages on their way into a store. Readers see none of them before the commit. */
export interface Append {
  /** Waits while the store is behind. */
  add(slice: Slice): Promise<void>;
  /** Moves all the positions, or none and returns false if another collector has moved one. */
  commit(moves: readonly Move[]): Promise<boolean>;
  /** Frees what it holds, whether it was committed or not. */
  close(): Promise<void>;
}

export type StoredEvents = Readonly<{ paths: string[]; rows: number; reached: Position[] }>;

export interface Store {
  /** The same under every path or address. A copy has another, or its collectors would share partitions with ours. */
  readonly id: string;
  /** Holds the files that the methods below make, until the store is closed. */
  readonly workspace: Workspace;

  positions(): Promise<Position[]>;
  append(topic: TopicName): Promise<Append>;

  /** Local Parquet files, at least one, with the committed events past `after`; and the positions that they reach. */
  events(after: readonly Position[]): Promise<StoredEvents>;
  /** Local Parquet files, at least one. */
  deadLetters(): Promise<string[]>;

  /** Revision 0 has no state. */
  state(): Promise<{ revision: number; state?: State }>;
  /** A local path of a file that the state names. */
  stateFile(segment: Segment): Promise<string>;
  /** Stores `state` and its new `files` (name to local path), or returns false if `revision` is taken. */
  putState(revision: number, state: State, files: ReadonlyMap<string, string>): Promise<boolean>;
  /** Saves the (day, metric, dup) that the DuckDB query `results` gives. */
  saveResults(results: string): Promise<void>;

  close(): Promise<void>;
}
