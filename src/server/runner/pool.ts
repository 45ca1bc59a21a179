import { join } from 'node:path';
import type { Setup, TaskInput, TaskName, TaskOutput } from './protocol.ts';
import { type CallOptions, Runner } from './runner.ts';

/** How often the idle runners, all but one, are ended. */
const TRIM_MS = 5 * 60_000;

/** Warm runners, made as they are needed. The queues bound how many work at once. */
export class Pool {
  readonly #setup: Setup;
  readonly #folder: string;
  readonly #all = new Set<Runner>();
  /** The latest used is last, and is used next: it has the warmest caches. */
  readonly #idle: Runner[] = [];
  readonly #trim = setInterval(() => this.#endSpares(), TRIM_MS).unref();
  #made = 0;

  constructor(setup: Setup, folder: string) {
    this.#setup = setup;
    this.#folder = folder;
  }

  async call<Name extends TaskName>(name: Name, input: TaskInput<Name>, options: CallOptions) {
    options.signal.throwIfAborted();
    const runner = this.#take();
    try {
      return (await runner.call(name, input, options)) as TaskOutput<Name>;
    } finally {
      if (runner.usable) this.#idle.push(runner);
    }
  }

  async close(): Promise<void> {
    clearInterval(this.#trim);
    for (const runner of this.#all) runner.kill();
    await Promise.all([...this.#all].map((runner) => runner.ended));
  }

  #take(): Runner {
    for (let runner = this.#idle.pop(); runner; runner = this.#idle.pop()) if (runner.usable) return runner;
    const runner = new Runner(this.#setup, join(this.#folder, `runner-${this.#made++}`));
    this.#all.add(runner);
    void runner.ended.then(() => this.#all.delete(runner));
    return runner;
  }

  #endSpares(): void {
    for (const runner of this.#idle.splice(0, this.#idle.length - 1)) runner.kill();
  }
}
