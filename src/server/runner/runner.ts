import { type ChildProcess, fork } from 'node:child_process';
import { mkdirSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { EngineError } from '../../core/errors.ts';
import { packagePath } from '../../core/paths.ts';
import { Failure } from '../failure.ts';
import type { FromRunner, Outcome, Setup, TaskContext, TaskName, ToRunner } from './protocol.ts';

/** `graceMs` is how long a cancelled task may take to stop its jobs before its process is killed. */
export type CallOptions = TaskContext & Readonly<{ graceMs: number }>;

/** The service's handle on one child process. A crash or a hang there costs only the task in hand. */
export class Runner {
  /** Resolves when the process and its scratch files are gone. */
  readonly ended: Promise<void>;
  readonly #child: ChildProcess;
  #usable = true;
  #receive: ((message: FromRunner) => void) | undefined;

  constructor(setup: Setup, folder: string) {
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    // In its own process group, Ctrl-C reaches it only through us. Its own temporary folder is cleared if it is killed.
    this.#child = fork(packagePath('dist', 'lib', 'runner.js'), {
      detached: true,
      env: { ...process.env, TMPDIR: folder, RIFFLE_TOKEN: undefined },
      execArgv: [],
      stdio: ['ignore', 'ignore', 'inherit', 'ipc'],
    });
    this.#child.on('message', (message: FromRunner) => this.#receive?.(message));
    this.ended = new Promise<string>((resolve) => {
      this.#child.on('error', (error) => resolve(error.message));
      this.#child.on('close', (status, signal) => resolve(signal ?? `exit status ${status}`));
    }).then(async (cause) => {
      this.kill();
      this.#receive?.({ kind: 'outcome', failure: { report: crashed(cause) }, spent: true });
      // What cannot go now goes with the service's own folder.
      await rm(folder, { recursive: true, force: true, maxRetries: 3 }).catch(() => {});
    });
    this.#send({ kind: 'setup', setup });
  }

  get usable(): boolean {
    return this.#usable;
  }

  async call(name: TaskName, input: unknown, { signal, onProgress, graceMs }: CallOptions): Promise<unknown> {
    let grace: NodeJS.Timeout | undefined;
    const cancel = () => {
      this.#send({ kind: 'cancel' });
      grace = setTimeout(() => this.kill(), graceMs);
    };
    signal.addEventListener('abort', cancel);
    const outcome = await new Promise<Outcome>((resolve) => {
      this.#receive = (message) => (message.kind === 'outcome' ? resolve(message) : onProgress?.(message.progress));
      this.#send({ kind: 'task', name, input });
    });
    this.#receive = undefined;
    signal.removeEventListener('abort', cancel);
    clearTimeout(grace);
    if (outcome.spent) this.kill();
    signal.throwIfAborted();
    if (outcome.failure) throw new Failure(outcome.failure.report, outcome.failure.status);
    return outcome.value;
  }

  kill(): void {
    const { pid } = this.#child;
    if (!this.#usable) return;
    this.#usable = false;
    try {
      if (pid !== undefined) process.kill(-pid, 'SIGKILL');
    } catch {
      // The whole group has ended already.
    }
  }

  #send(message: ToRunner): void {
    this.#child.send(message, (error) => error && this.kill());
  }
}

const crashed = (cause: string) =>
  new EngineError({
    code: 'crashed',
    message: `The process that ran this query ended early (${cause}).`,
    hint: 'It may have run out of memory. Other runs are not affected.',
  }).toJSON();
