import { setTimeout as sleep } from 'node:timers/promises';
import { InputError } from '../../../core/errors.ts';
import { storeFailure, Unavailable } from '../errors.ts';
import { TopicReader } from '../kafka/topic-reader.ts';
import type { CollectOptions, Stored } from '../options.ts';
import { openStore } from '../stores/open.ts';
import type { Store } from '../stores/store.ts';
import { DirectFeeder } from './direct.ts';
import { Loader, Overtaken } from './loader.ts';
import { Meter } from './meter.ts';
import { type Feeder, unfinished } from './round.ts';
import { findStart } from './start.ts';

/** How long a run that is meant to end waits for a server. One that follows the topic waits for ever. */
const PATIENCE_MS = 300_000;
const MAX_PAUSE_MS = 2000;
const NOTICE_MS = 30_000;

class Collector {
  readonly #options: CollectOptions;
  readonly #reader: TopicReader;
  readonly #store: Store;
  readonly #feeder: Feeder;
  readonly #signal: AbortSignal;
  readonly #meter: Meter;
  #goal: Readonly<{ topicId: string; ends: readonly number[] }> | undefined;
  #acceptGap: boolean | undefined;
  #outage: { since: number; noticeAt: number } | undefined;

  constructor(options: CollectOptions, reader: TopicReader, store: Store, feeder: Feeder, signal: AbortSignal) {
    this.#options = options;
    this.#reader = reader;
    this.#store = store;
    this.#feeder = feeder;
    this.#signal = signal;
    this.#acceptGap = options.acceptGap;
    this.#meter = new Meter(options.onProgress);
  }

  /** Whatever goes wrong, the cure is the same: a new round from the positions that the store has. */
  async run(): Promise<Stored> {
    while (!this.#signal.aborted) {
      const began = performance.now();
      try {
        if (await this.#round()) return this.#meter.stored;
      } catch (error) {
        if (performance.now() - began > NOTICE_MS * 2) this.#outage = undefined;
        if (error instanceof Unavailable) await this.#waitOut(error);
        else if (!(error instanceof Overtaken)) throw error;
      }
    }
    if (this.#options.untilCaughtUp) throw this.#signal.reason;
    return this.#meter.stored;
  }

  /** Whether the goal is reached. */
  async #round(): Promise<boolean> {
    const { untilCaughtUp, onNotice } = this.#options;
    const [reader, meter] = [this.#reader, this.#meter];
    const { topic, positions, ends } = await findStart(reader, this.#store, { acceptGap: this.#acceptGap, onNotice });
    this.#acceptGap = false;
    if (untilCaughtUp && this.#goal?.topicId !== topic.id) this.#goal = { topicId: topic.id, ends };
    const loader = new Loader(this.#store, topic, positions, (stored) => {
      meter.add(stored);
      this.#outage = undefined;
    });
    const round = { reader, topic, loader, meter, ends, goal: this.#goal?.ends, signal: this.#signal };
    try {
      if (unfinished(round).length > 0) await this.#feeder.feed(round);
    } finally {
      await loader.flush();
    }
    return unfinished(round).length === 0;
  }

  async #waitOut(error: Unavailable): Promise<void> {
    const now = performance.now();
    // A first failure is often a leader that moved, or a gap that the next round explains. It needs no notice.
    this.#outage ??= { since: now, noticeAt: now + 50 };
    const lasted = now - this.#outage.since;
    if (this.#options.untilCaughtUp && lasted > PATIENCE_MS) throw error;
    if (now >= this.#outage.noticeAt) {
      this.#outage.noticeAt = now + NOTICE_MS;
      this.#options.onNotice?.(`${error.message.replace(/\.?$/, '.')} Trying again.`);
    }
    await sleep(Math.min(100 + lasted / 4, MAX_PAUSE_MS), undefined, { signal: this.#signal }).catch(() => {});
  }
}

async function feederFor(options: CollectOptions, store: Store, signal: AbortSignal): Promise<Feeder> {
  if (options.engine !== 'spark') return new DirectFeeder(options, store.id);
  return (await import('./spark.ts')).SparkFeeder.open(options, store, signal);
}

export async function collect(options: CollectOptions): Promise<Stored> {
  const { engine = 'duckdb', topic, signal = new AbortController().signal } = options;
  if (engine !== 'duckdb' && engine !== 'spark') {
    const message = `The collector runs on duckdb or spark. "${engine}" has no streaming.`;
    throw new InputError({ code: 'usage', message });
  }
  signal.throwIfAborted();
  const reader = new TopicReader(options, topic);
  let store: Store | undefined;
  let feeder: Feeder | undefined;
  try {
    if (!(await reader.connect(signal))) options.onNotice?.(`Kafka had no topic "${topic}", and has created it.`);
    store = await openStore(options.store, { create: true });
    feeder = await feederFor(options, store, signal);
    return await new Collector(options, reader, store, feeder, signal).run();
  } catch (error) {
    throw signal.aborted && options.untilCaughtUp ? signal.reason : storeFailure(error);
  } finally {
    await Promise.allSettled([feeder?.close(), reader.close(), store?.close()]);
  }
}
