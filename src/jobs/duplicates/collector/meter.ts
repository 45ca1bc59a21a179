import type { CollectProgress, Stored } from '../options.ts';

const REPORT_MS = 2000;
const count = (value: number) => Math.round(value).toLocaleString('en-US');

/** Adds up what is stored, and reports it now and then. */
export class Meter {
  readonly stored = { events: 0, deadLetters: 0 };
  readonly #onProgress: ((progress: CollectProgress) => void) | undefined;
  #last = { at: performance.now(), messages: 0 };

  constructor(onProgress: ((progress: CollectProgress) => void) | undefined) {
    this.#onProgress = onProgress;
  }

  add({ events, deadLetters }: Stored): void {
    this.stored.events += events;
    this.stored.deadLetters += deadLetters;
  }

  report(partitions: readonly number[], lagOf: (partition: number) => number): void {
    const { events, deadLetters } = this.stored;
    const now = { at: performance.now(), messages: events + deadLetters };
    if (now.at - this.#last.at < REPORT_MS) return;
    const rate = ((now.messages - this.#last.messages) * 1000) / (now.at - this.#last.at);
    const lag = partitions.reduce((sum, partition) => sum + Math.max(0, lagOf(partition)), 0);
    const message = `stored ${count(events)} events and ${count(deadLetters)} dead letters; rate ${count(rate)}/s; lag ${count(lag)}; partitions ${partitions.join(',') || 'none'}`;
    this.#last = now;
    this.#onProgress?.({ message, events, deadLetters, rate, lag, partitions });
  }
}
