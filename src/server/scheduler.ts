import type { EngineName } from '../core/settings.ts';
import { refusal } from './failure.ts';
import { DEFAULT_LIMITS, type Limits } from './limits.ts';
import { Queue } from './queue.ts';
import type { Pool } from './runner/pool.ts';
import type { TaskContext, TaskInput, TaskName, TaskOutput } from './runner/protocol.ts';

/** Each kind of work waits in its own queue, so that slow jobs never hold up quick queries or the page. */
export type Lane = 'jobs' | 'embedded' | 'lookups' | 'downloads';

/** Stopping a job on a cluster takes a while; DuckDB stops at once or not at all. */
const GRACE_MS: Readonly<Record<Lane, number>> = { jobs: 20_000, embedded: 2000, lookups: 2000, downloads: 2000 };

export const laneFor = (engines: readonly EngineName[] | undefined): Lane =>
  engines?.every((engine) => engine === 'duckdb') ? 'embedded' : 'jobs';

/** Calls the library in a runner. */
export type Call = <Name extends TaskName>(
  name: Name,
  input: TaskInput<Name>,
  onProgress?: TaskContext['onProgress'],
) => Promise<TaskOutput<Name>>;

/** Gives work its turn and a runner. */
export class Scheduler {
  readonly #pool: Pool;
  readonly #queues: Readonly<Record<Lane, Queue>>;
  readonly #active = new Map<AbortController, Promise<unknown>>();
  #closed = false;

  constructor(pool: Pool, limits: Limits) {
    const queue = () => new Queue(limits);
    this.#pool = pool;
    // However tight the limits on runs, the page needs several look-ups to load.
    const lookups = new Queue(DEFAULT_LIMITS);
    this.#queues = { jobs: queue(), embedded: queue(), lookups, downloads: queue() };
  }

  /** Throws at once if the lane is full. */
  add<T>(lane: Lane, controller: AbortController, work: (call: Call) => Promise<T>): Promise<T> {
    if (this.#closed) throw stopping();
    const call: Call = (name, input, onProgress) =>
      this.#pool.call(name, input, { signal: controller.signal, onProgress, graceMs: GRACE_MS[lane] });
    const done = this.#queues[lane].add(controller, () => work(call)).finally(() => this.#active.delete(controller));
    this.#active.set(controller, done);
    return done;
  }

  /** Cancels all work, and waits for its jobs to stop. */
  async close(): Promise<void> {
    this.#closed = true;
    for (const controller of this.#active.keys()) controller.abort(stopping());
    await Promise.allSettled(this.#active.values());
    await this.#pool.close();
  }
}

const stopping = () => refusal(503, 'stopping', 'The service is stopping.');
