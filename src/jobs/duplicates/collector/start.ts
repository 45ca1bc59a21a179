import { EngineError, present } from '../../../core/errors.ts';
import { Unavailable } from '../errors.ts';
import type { Topic, TopicReader } from '../kafka/topic-reader.ts';
import type { Move, Position, Store } from '../stores/store.ts';
import { commit } from './loader.ts';

/** `positions` and `ends` are by partition. */
export type Start = Readonly<{ topic: Topic; positions: readonly Position[]; ends: readonly number[] }>;
type StartOptions = Readonly<{ acceptGap?: boolean; onNotice?: (text: string) => void }>;

const describeGap = ({ topic, partition, next }: Position, oldest: number) =>
  `Kafka deleted offsets ${next} to ${oldest - 1} of partition ${partition} of "${topic}" before they were collected.`;

function retentionGap(gaps: readonly string[]): EngineError {
  const more = gaps.length > 1 ? ` ${gaps.length} partitions have such a gap.` : '';
  const hint =
    "Those messages are lost, so counts may be too low. Raise the topic's retention, and run once with --accept-gap to go on without them.";
  return new EngineError({ code: 'retention-gap', message: `Retention gap: ${gaps[0]}${more}`, hint });
}

function truncated({ topic, partition, next }: Position, end: number): EngineError {
  return new EngineError({
    code: 'topic-truncated',
    message: `Partition ${partition} of "${topic}" ends at offset ${end}, but the store has it up to ${next}: Kafka has lost messages.`,
    hint: 'New messages would reuse offsets that are stored. Restore the partition, or delete the topic and create it again.',
  });
}

/**
 * Finds where to go on from, and checks that Kafka still has it. A partition gets a position before its first message,
 * so that a gap shows even if the message comes and goes while no collector runs.
 */
export async function findStart(
  reader: TopicReader,
  store: Store,
  { acceptGap, onNotice }: StartOptions,
): Promise<Start> {
  const topic = await reader.describe();
  const stored = await store.positions();
  const [oldests, ends] = [await reader.offsets(topic, 'EARLIEST'), await reader.offsets(topic, 'LATEST')];
  // Offsets are asked for by the topic's name, which may have changed hands meanwhile.
  if ((await reader.describe()).id !== topic.id) {
    throw new Unavailable({ code: 'kafka-unavailable', message: `The topic "${topic.name}" is being created again.` });
  }
  const own = new Map(stored.filter(({ topicId }) => topicId === topic.id).map((at) => [at.partition, at]));
  const isKnownName = stored.some((at) => at.topic === topic.name);
  const gaps: string[] = [];
  const moves = oldests.map((oldest, partition): Move => {
    const from = own.get(partition);
    // Only a collector that is new to the topic starts at the oldest message. Later partitions are owed from 0.
    const first = isKnownName ? 0 : oldest;
    const at = from ?? { topic: topic.name, topicId: topic.id, partition, first, next: first, events: 0 };
    const end = present(ends[partition], 'end of a partition');
    if (at.next > end) throw truncated(at, end);
    if (at.next >= oldest) return { from, to: at };
    gaps.push(describeGap(at, oldest));
    return { from, to: { ...at, next: oldest } };
  });
  if (gaps.length > 0 && !acceptGap) throw retentionGap(gaps);
  const changes = moves.filter(({ from, to }) => from !== to);
  if (changes.length > 0) await commit(await store.append(topic), changes);
  for (const gap of gaps) onNotice?.(`${gap} Going on without them.`);
  if (isKnownName && own.size === 0) {
    onNotice?.(`"${topic.name}" is a new topic under an old name. Its messages are added to those stored before.`);
  }
  return { topic, positions: moves.map(({ to }) => to), ends };
}
