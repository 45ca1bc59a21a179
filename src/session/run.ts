import type { DuckDBInstance } from '@duckdb/node-api';
import type { Keeper } from '../core/keeper.ts';
import type { Progress } from '../core/report.ts';
import type { Settings } from '../core/settings.ts';
import { Workspace } from '../embedded/workspace.ts';

export type RunOptions = Readonly<{
  /** Stops the run and its Hadoop or Spark jobs; the call rejects with the signal's reason. */
  signal?: AbortSignal;
  onProgress?: (progress: Progress) => void;
}>;

type Shared = Readonly<{ settings: Settings; keeper: Keeper }>;

/** One call of the library: its settings, its own workspace, and the means to stop it. */
export class Run {
  readonly settings: Settings;
  readonly workspace: Workspace;
  readonly keeper: Keeper;
  readonly progress: (progress: Progress) => void;
  readonly #stopper: AbortController;
  readonly #signal: AbortSignal | undefined;
  readonly #stop = () => this.#stopper.abort(this.#signal?.reason);
  #queue: Promise<unknown> = Promise.resolve();
  #closing: Promise<void> | undefined;

  private constructor(
    { settings, keeper }: Shared,
    workspace: Workspace,
    stopper: AbortController,
    options: RunOptions,
  ) {
    this.keeper = keeper;
    this.settings = settings;
    this.workspace = workspace;
    this.progress = options.onProgress ?? (() => {});
    this.#stopper = stopper;
    this.#signal = options.signal;
    if (options.signal?.aborted) this.#stop();
    options.signal?.addEventListener('abort', this.#stop);
  }

  static async open(database: DuckDBInstance, shared: Shared, options: RunOptions): Promise<Run> {
    const stopper = new AbortController();
    return new Run(shared, await Workspace.open(database, stopper.signal), stopper, options);
  }

  /** Does `work` after earlier work has ended, because a connection runs one statement at a time. */
  inTurn<T>(work: () => Promise<T>): Promise<T> {
    const { signal } = this.workspace;
    const done = this.#queue.then(() => {
      signal.throwIfAborted();
      return work();
    });
    this.#queue = done.catch(() => {});
    return done.catch((error) => Promise.reject(signal.aborted ? signal.reason : error));
  }

  /** Lets what the run has computed outlive the caller's signal. */
  detach(): void {
    this.#signal?.removeEventListener('abort', this.#stop);
  }

  /** Stops any work, waits for it to end, and frees the workspace. */
  close(): Promise<void> {
    this.detach();
    this.#stopper.abort(CLOSED);
    this.#closing ??= this.#queue.then(() => this.workspace.close());
    return this.#closing;
  }
}

const CLOSED = new DOMException('The result has been closed.', 'AbortError');
