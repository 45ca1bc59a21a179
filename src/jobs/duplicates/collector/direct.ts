import { setTimeout as sleep } from 'node:timers/promises';
import { slicesOf } from '../kafka/record-batches.ts';
import { Share } from '../kafka/share.ts';
import type { KafkaAccess } from '../options.ts';
import { type Feeder, hasChanged, type Round, unfinished } from './round.ts';

const IDLE_WAIT_MS = 300;
const TOPIC_CHECK_MS = 3000;

/** Fetches from Kafka in this process. */
export class DirectFeeder implements Feeder {
  readonly #share: Share;
  /** A new share starts a new round, because its last owner has moved its positions. */
  #partitions: readonly number[] | undefined;

  constructor(access: KafkaAccess, storeId: string) {
    this.#share = new Share(access, storeId);
  }

  async feed(round: Round): Promise<void> {
    const { reader, topic, loader, meter, goal, signal } = round;
    const ends = [...round.ends];
    let checkAt = performance.now() + TOPIC_CHECK_MS;
    let isIdle = false;
    while (!signal.aborted) {
      // To promise that the whole topic is stored, a collector with a goal takes no share but all of it.
      const partitions = goal ? unfinished(round) : this.#share.of(topic);
      if (goal ? partitions.length === 0 : this.#isNewShare(partitions)) return;
      if (partitions.length === 0) await sleep(IDLE_WAIT_MS);
      const from = new Map(partitions.map((partition) => [partition, loader.next(partition)]));
      // A broker with nothing to send must not hold up those that have a backlog.
      const answers = await reader.fetch(topic, from, isIdle ? IDLE_WAIT_MS : 0);
      for (const fetched of answers) {
        ends[fetched.partition] = fetched.end;
        for (const slice of slicesOf(fetched, loader.next(fetched.partition))) await loader.add(slice);
      }
      const lagOf = (partition: number) => (ends[partition] ?? 0) - loader.next(partition);
      isIdle = partitions.every((partition) => lagOf(partition) <= 0 || loader.next(partition) === from.get(partition));
      await loader.commitIfDue();
      meter.report(partitions, lagOf);
      if (performance.now() < checkAt) continue;
      if (await hasChanged(round)) return;
      checkAt = performance.now() + TOPIC_CHECK_MS;
    }
  }

  close(): Promise<void> {
    return this.#share.leave();
  }

  #isNewShare(partitions: readonly number[]): boolean {
    const before = this.#partitions ?? partitions;
    this.#partitions = partitions;
    return before.join() !== partitions.join();
  }
}
