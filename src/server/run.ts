import { randomUUID } from 'node:crypto';
import { EventEmitter, once } from 'node:events';
import { join } from 'node:path';
import type { ErrorReport } from '../core/errors.ts';
import type { Progress, Report } from '../core/report.ts';
import { cancellation } from './failure.ts';

export const RUN_STATES = ['queued', 'running', 'done', 'failed', 'cancelled'] as const;

export type RunStatus = Readonly<{
  id: string;
  /** Stands in for the token on this run's events and downloads, where a browser cannot send a header. */
  ticket: string;
  state: (typeof RUN_STATES)[number];
  progress?: Progress;
  report?: Report;
  /** Whether the full result can be paged and downloaded. It cannot if it was too large to keep. */
  kept?: boolean;
  error?: ErrorReport;
}>;

/** A status is repeated this often, so that proxies keep a quiet stream open. */
const REPEAT_MS = 15_000;

const isOver = ({ state }: RunStatus) => state !== 'queued' && state !== 'running';

/** One run that a client can follow, cancel and come back to. */
export class Run {
  readonly controller = new AbortController();
  /** Where its full result is kept. */
  readonly file: string;
  readonly #changes = new EventEmitter().setMaxListeners(0);
  #status: RunStatus = { id: randomUUID(), ticket: randomUUID(), state: 'queued' };

  constructor(folder: string) {
    this.file = join(folder, `${this.#status.id}.parquet`);
  }

  get status(): RunStatus {
    return this.#status;
  }

  update(change: Partial<RunStatus>): void {
    this.#status = { ...this.#status, ...change };
    this.#changes.emit('change');
  }

  /** Resolves once the run's jobs have stopped. A run that is over stays as it is. */
  async cancel(): Promise<void> {
    this.controller.abort(cancellation());
    while (!isOver(this.#status)) await once(this.#changes, 'change');
  }

  /** The status now and as it changes, to the end. A slow reader skips to the latest, so nothing piles up. */
  async *follow(): AsyncGenerator<RunStatus> {
    for (;;) {
      const status = this.#status;
      yield status;
      if (isOver(status)) return;
      if (status !== this.#status) continue;
      await once(this.#changes, 'change', { signal: AbortSignal.timeout(REPEAT_MS) }).catch(() => {});
    }
  }
}
