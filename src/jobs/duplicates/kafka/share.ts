import type { KafkaAccess } from '../options.ts';
import { clientOptions, kafka } from './library.ts';
import type { Topic } from './topic-reader.ts';

const SESSION_MS = 10_000;

/**
 * This collector's share of a topic's partitions, which a Kafka consumer group hands out. The group only divides the
 * work: the store decides whose commit counts. So whenever the group gives no answer, the share is every partition.
 */
export class Share {
  readonly #access: KafkaAccess;
  readonly #storeId: string;
  #member: Readonly<{ consumer: kafka.Consumer; shape: string }> | undefined;
  #joinedAt = 0;
  #confirmedAt = 0;

  constructor(access: KafkaAccess, storeId: string) {
    this.#access = access;
    this.#storeId = storeId;
  }

  /** Never waits: it joins in the background, and again when the topic changes or the group falls silent. */
  of(topic: Topic): number[] {
    const shape = `${topic.id} ${topic.leaders.length}`;
    const isSilent = Date.now() - Math.max(this.#joinedAt, this.#confirmedAt) > 2 * SESSION_MS;
    if (this.#member?.shape !== shape || isSilent) this.#join(topic, shape);
    const assignments = Date.now() - this.#confirmedAt < SESSION_MS && this.#member?.consumer.assignments;
    const all = [...topic.leaders.keys()];
    return assignments ? all.filter((partition) => assignments[0]?.partitions.includes(partition)) : all;
  }

  /** The group drops a member that could not say goodbye once its session runs out. */
  async leave(): Promise<void> {
    const consumer = this.#member?.consumer;
    this.#member = undefined;
    this.#confirmedAt = 0;
    await consumer?.close(true).catch(() => kafka.Base.prototype.close.call(consumer));
  }

  #join(topic: Topic, shape: string): void {
    void this.leave();
    const consumer = new kafka.Consumer({
      ...clientOptions(this.#access),
      groupId: `riffle-${this.#storeId}-${topic.id}`,
      sessionTimeout: SESSION_MS,
      rebalanceTimeout: SESSION_MS,
      heartbeatInterval: 1000,
      retries: 10,
      retryDelay: 300,
    });
    const confirm = () => {
      if (this.#member?.consumer === consumer) this.#confirmedAt = Date.now();
    };
    // A failure shows as silence, which `of` deals with.
    const ignore = () => {};
    consumer.on('consumer:group:join', confirm).on('consumer:heartbeat:end', confirm).on('error', ignore);
    consumer.topics.track(topic.name);
    consumer.joinGroup({}).catch(ignore);
    this.#member = { consumer, shape };
    this.#joinedAt = Date.now();
  }
}
