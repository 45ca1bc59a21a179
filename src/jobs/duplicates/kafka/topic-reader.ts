import { setTimeout as sleep } from 'node:timers/promises';
import { EngineError, InputError, present } from '../../../core/errors.ts';
import { Unavailable } from '../errors.ts';
import type { KafkaAccess } from '../options.ts';
import { fromKafka } from './errors.ts';
import { type Fetched, fetchApi } from './fetch-api.ts';
import { clientOptions, kafka } from './library.ts';

/** The most that one broker sends at once, unless a single batch is larger. */
const FETCH_BYTES = 4 << 20;
const { READ_COMMITTED } = kafka.FetchIsolationLevels;

export type Topic = Readonly<{
  name: string;
  /** A topic that is deleted and made again has a new id. */
  id: string;
  /** By partition. */
  leaders: readonly kafka.Broker[];
}>;

/** Reads one topic at the offsets that it is given. It keeps no position and commits nothing to Kafka. */
export class TopicReader {
  readonly #client: kafka.Base;
  readonly #brokers: readonly string[];
  readonly #name: string;
  #fetches = 0;

  constructor(access: KafkaAccess, name: string) {
    if (!/^[\w.-]{1,249}$/.test(name)) {
      const hint = 'A topic has up to 249 letters, digits, dots, dashes and underscores.';
      throw new InputError({ code: 'invalid-topic', message: `"${name}" cannot be the name of a topic.`, hint });
    }
    this.#client = new kafka.Base(clientOptions(access));
    this.#brokers = access.brokers;
    this.#name = name;
  }

  /** Fails unless the broker answers and has the topic, or makes it on first use. Says whether it was there before. */
  async connect(signal: AbortSignal): Promise<boolean> {
    const apis = await this.#call(() => this.#client.listApis());
    if (!apis.some(({ apiKey, maxVersion }) => apiKey === fetchApi.key && maxVersion >= fetchApi.version)) {
      throw new EngineError({ code: 'kafka-version', message: 'The collector needs Kafka 3.1 or newer.' });
    }
    for (let attempt = 0; attempt < 40; attempt++) {
      if (await this.#find(attempt > 0)) return attempt === 0;
      await sleep(250, undefined, { signal });
    }
    const hint = 'Check --topic, or create the topic.';
    throw new InputError({ code: 'unknown-topic', message: `Kafka has no topic "${this.#name}".`, hint });
  }

  async describe(): Promise<Topic> {
    const topic = await this.#find(false);
    if (topic) return topic;
    throw new Unavailable({ code: 'kafka-unavailable', message: `The topic "${this.#name}" is not available.` });
  }

  /** By partition: the oldest offset that Kafka still has, or the offset up to which every transaction has ended. */
  async offsets(topic: Topic, which: 'EARLIEST' | 'LATEST'): Promise<number[]> {
    const timestamp = kafka.ListOffsetTimestamps[which];
    const answers = await this.#askLeaders(topic, [...topic.leaders.keys()], async (connection, led) => {
      const partitions = led.map((partitionIndex) => ({ partitionIndex, currentLeaderEpoch: -1, timestamp }));
      const request = [{ name: topic.name, partitions }];
      const { topics } = await kafka.listOffsetsV7.api.async(connection, -1, READ_COMMITTED, request);
      return topics.flatMap((answer) => answer.partitions);
    });
    return answers.sort((a, b) => a.partitionIndex - b.partitionIndex).map(({ offset }) => Number(offset));
  }

  /** Fetches each partition from its offset, waiting up to `waitMs` for a first message. */
  fetch(topic: Topic, from: ReadonlyMap<number, number>, waitMs: number): Promise<Fetched[]> {
    // A broker fills its answer in the order asked, so each partition takes its turn at the front.
    const wanted = [...from.keys()];
    wanted.push(...wanted.splice(0, this.#fetches++ % wanted.length));
    return this.#askLeaders(topic, wanted, (connection, led) => {
      const partitions = led.map((partition) => ({
        partition,
        currentLeaderEpoch: -1,
        lastFetchedEpoch: -1,
        fetchOffset: BigInt(present(from.get(partition), 'offset')),
        partitionMaxBytes: FETCH_BYTES,
      }));
      const request = [{ topicId: topic.id, partitions }];
      return fetchApi.async(connection, waitMs, 1, FETCH_BYTES, READ_COMMITTED, 0, -1, request, [], '');
    });
  }

  close(): Promise<void> {
    return this.#client.close();
  }

  #find(autocreateTopics: boolean): Promise<Topic | undefined> {
    const name = this.#name;
    return this.#call(async () => {
      const cluster = await this.#client
        .metadata({ topics: [name], forceUpdate: true, autocreateTopics })
        .catch((error) => {
          if (error.message !== `Unknown topic ${name}.`) throw error;
        });
      const topic = cluster?.topics.get(name);
      const leaders = topic?.partitions.map(({ leader }) => cluster?.brokers.get(leader));
      return topic && leaders?.every((leader) => leader !== undefined) ? { name, id: topic.id, leaders } : undefined;
    });
  }

  #askLeaders<T>(
    topic: Topic,
    partitions: number[],
    ask: (connection: kafka.Connection, led: number[]) => Promise<T[]>,
  ) {
    const leaders = [...new Set(topic.leaders)].flatMap((leader) => {
      const led = partitions.filter((partition) => topic.leaders[partition] === leader);
      return led.length > 0 ? [{ leader, led }] : [];
    });
    return this.#call(async () => {
      const answers = leaders.map(async ({ leader, led }) => ask(await this.#client.connections.get(leader), led));
      return (await Promise.all(answers)).flat();
    });
  }

  async #call<T>(request: () => Promise<T>): Promise<T> {
    try {
      return await request();
    } catch (error) {
      throw fromKafka(error, this.#brokers);
    }
  }
}
