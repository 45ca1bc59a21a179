import type { Topic, TopicReader } from '../kafka/topic-reader.ts';
import type { Loader } from './loader.ts';
import type { Meter } from './meter.ts';

/** A stretch of collecting during which the topic, its partitions and this collector's share of them stay the same. */
export type Round = Readonly<{
  reader: TopicReader;
  topic: Topic;
  loader: Loader;
  meter: Meter;
  /** By partition, where the topic ended when the round began. */
  ends: readonly number[];
  /** By partition, where to stop. Without it, the collector follows the topic. */
  goal: readonly number[] | undefined;
  signal: AbortSignal;
}>;

/** A way of getting a topic's messages to the loader. */
export interface Feeder {
  /** Returns at the goal, on the signal, or when a new round is needed. */
  feed(round: Round): Promise<void>;
  close(): Promise<void>;
}

/** The partitions that are short of the goal. */
export const unfinished = ({ topic, loader, goal }: Round) =>
  [...topic.leaders.keys()].filter((partition) => !goal || loader.next(partition) < (goal[partition] ?? 0));

export async function hasChanged({ reader, topic }: Round): Promise<boolean> {
  const now = await reader.describe();
  return now.id !== topic.id || now.leaders.length !== topic.leaders.length;
}
