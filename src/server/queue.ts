import { refusal } from './failure.ts';
import type { Limits } from './limits.ts';

/** Node fires a longer timer at once. */
const MAX_TIMER_MS = 2 ** 31 - 1;

/** First come, first served, with bounds on how many work, how many wait and how long each works. */
export class Queue {
  readonly #limits: Limits;
  readonly #waiting = new Set<() => void>();
  #running = 0;

  constructor(limits: Limits) {
    this.#limits = limits;
  }

  /**
   * Does `work` in its turn, and aborts `controller` when its time is up. A full queue throws at once rather than
   * rejecting, so that a caller can refuse before it has promised anything.
   */
  add<T>(controller: AbortController, work: () => Promise<T>): Promise<T> {
    const { running, queued } = this.#limits;
    if (this.#running >= running && this.#waiting.size >= queued) {
      throw refusal(429, 'queue-full', 'Too many runs are waiting.', 'Try again in a moment.');
    }
    return this.#turn(controller.signal).then(() => this.#do(controller, work));
  }

  async #turn(signal: AbortSignal): Promise<void> {
    signal.throwIfAborted();
    if (this.#running < this.#limits.running) {
      this.#running++;
      return;
    }
    await new Promise<void>((start, reject) => {
      this.#waiting.add(start);
      signal.addEventListener('abort', () => this.#waiting.delete(start) && reject(signal.reason), { once: true });
    });
  }

  async #do<T>(controller: AbortController, work: () => Promise<T>): Promise<T> {
    const { runSeconds } = this.#limits;
    const timer = setTimeout(() => controller.abort(timeUp(runSeconds)), Math.min(runSeconds * 1000, MAX_TIMER_MS));
    try {
      return await work();
    } finally {
      clearTimeout(timer);
      this.#passOn();
    }
  }

  /** The place goes straight to the next in line, so that a newcomer cannot take it. */
  #passOn(): void {
    const [next] = this.#waiting;
    if (next) {
      this.#waiting.delete(next);
      next();
    } else this.#running--;
  }
}

const timeUp = (seconds: number) =>
  refusal(504, 'timed-out', `The run was stopped after ${seconds} s.`, 'riffle serve --timeout sets this limit.');
