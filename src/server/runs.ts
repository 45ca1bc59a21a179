import { rm } from 'node:fs/promises';
import { refusal, toFailure } from './failure.ts';
import type { Limits } from './limits.ts';
import { Run } from './run.ts';
import { type Call, laneFor, type Scheduler } from './scheduler.ts';
import type { RunRequest } from './schemas/requests.ts';

/** The runs that work in the background, and the finished ones that are still kept. */
export class Runs {
  readonly #scheduler: Scheduler;
  readonly #limits: Limits;
  readonly #folder: string;
  readonly #byId = new Map<string, Run>();
  /** Oldest first. */
  readonly #finished = new Map<Run, Readonly<{ bytes: number; expiry: NodeJS.Timeout }>>();

  constructor(scheduler: Scheduler, limits: Limits, folder: string) {
    this.#scheduler = scheduler;
    this.#limits = limits;
    this.#folder = folder;
  }

  /** Throws at once if the queue is full. */
  start(request: RunRequest): Run {
    const run = new Run(this.#folder);
    void this.#scheduler
      .add(laneFor(request.engines), run.controller, (call) => this.#perform(run, request, call))
      .then(
        ({ report, savedBytes }) =>
          this.#finish(run, { state: 'done', report, kept: savedBytes !== undefined }, savedBytes),
        (cause) => {
          const error = toFailure(cause).report;
          this.#finish(run, error.code === 'cancelled' ? { state: 'cancelled' } : { state: 'failed', error });
        },
      );
    this.#byId.set(run.status.id, run);
    return run;
  }

  find(id: string): Run | undefined {
    return this.#byId.get(id);
  }

  get(id: string): Run {
    const run = this.find(id);
    if (run) return run;
    throw refusal(404, 'unknown-run', 'There is no such run, or it is no longer kept.', 'Run the query again.');
  }

  async delete(run: Run): Promise<void> {
    await run.cancel();
    this.#forget(run);
  }

  #perform(run: Run, request: RunRequest, call: Call) {
    run.update({ state: 'running' });
    const keep = { file: run.file, maxBytes: this.#limits.keptBytes };
    return call('reportAndKeep', { ...request, keep }, (progress) => run.update({ progress }));
  }

  #finish(run: Run, outcome: Partial<Run['status']>, savedBytes = 0): void {
    run.update({ ...outcome, progress: undefined });
    if (!run.status.kept) discard(run.file);
    const expiry = setTimeout(() => this.#forget(run), this.#limits.keptSeconds * 1000).unref();
    this.#finished.set(run, { bytes: savedBytes + JSON.stringify(run.status).length, expiry });
    for (const oldest of this.#finished.keys()) {
      if (oldest === run || !this.#isOverfull()) break;
      this.#forget(oldest);
    }
  }

  #isOverfull(): boolean {
    const bytes = [...this.#finished.values()].reduce((sum, kept) => sum + kept.bytes, 0);
    return this.#finished.size > this.#limits.keptRuns || bytes > this.#limits.keptBytes;
  }

  #forget(run: Run): void {
    clearTimeout(this.#finished.get(run)?.expiry);
    this.#finished.delete(run);
    this.#byId.delete(run.status.id);
    discard(run.file);
  }
}

/** A file that cannot go now goes with the service's folder. */
const discard = (file: string) => void rm(file, { force: true }).catch(() => {});
