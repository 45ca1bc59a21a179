import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';

export type Command = Readonly<{ argv: readonly string[]; env?: NodeJS.ProcessEnv; cwd?: string; oneCore?: boolean }>;

/** A process may end between two reads. */
function orNothing(read: () => string): string {
  try {
    return read();
  } catch {
    return '';
  }
}

const procFile = (path: string) => orNothing(() => readFileSync(`/proc/${path}`, 'utf8'));

function familyOf(pid: number): number[] {
  const threads = orNothing(() => readdirSync(`/proc/${pid}/task`).join(' ')).match(/\d+/g) ?? [];
  const children = threads.flatMap((thread) => procFile(`${pid}/task/${thread}/children`).match(/\d+/g) ?? []);
  return [pid, ...children.map(Number).flatMap(familyOf)];
}

const sumOverFamily = (pid: number, value: (member: number) => number) =>
  familyOf(pid).reduce((sum, member) => sum + value(member), 0);
const residentBytes = (pid: number) => Number(/VmRSS:\s*(\d+)/.exec(procFile(`${pid}/status`))?.[1] ?? 0) * 1024;

function cpuTicks(pid: number): number {
  const [user = 0, system = 0] = procFile(`${pid}/stat`)
    .replace(/^.*\) /s, '')
    .split(' ')
    .slice(11, 13)
    .map(Number);
  return user + system;
}

const FIRST_CORE = /Cpus_allowed_list:\s*(\d+)/.exec(procFile('self/status'))?.[1] ?? '0';

/** A program under measurement, with all the processes that it starts. */
export class Program {
  readonly #child: ChildProcessWithoutNullStreams;
  readonly #lines: AsyncIterator<string>;
  readonly #exit: Promise<number | null>;
  #errors = '';

  constructor({ argv, env, cwd, oneCore }: Command) {
    const [file = '', ...args] = oneCore ? ['taskset', '-c', FIRST_CORE, ...argv] : argv;
    this.#child = spawn(file, args, { cwd, env: { ...process.env, ...env } });
    this.#lines = createInterface(this.#child.stdout)[Symbol.asyncIterator]();
    const note = (text: unknown) => {
      this.#errors = `${this.#errors}${text}`.slice(-20_000);
    };
    this.#child.on('error', note).stderr.on('data', note);
    this.#child.stdin.on('error', note);
    this.#exit = new Promise((resolve) => this.#child.on('close', resolve));
  }

  /** The end of what it wrote to standard error. */
  get errors(): string {
    return this.#errors;
  }

  /** Sends a line of JSON to a worker, which answers with an empty object or an `error`. */
  async ask(request: unknown): Promise<void> {
    this.#child.stdin.write(`${JSON.stringify(request)}\n`);
    const { done, value } = await this.#lines.next();
    const error = done ? await this.#exit.then(() => this.#failure()) : JSON.parse(value).error;
    if (error) throw new Error(error);
  }

  /** Ends its input and waits for it to succeed. */
  async finish(): Promise<void> {
    this.#child.stdin.end();
    if ((await this.#exit) !== 0) throw new Error(this.#failure());
  }

  /** Lets it clean up, and kills what is left after a few seconds. */
  async stop(): Promise<void> {
    if (this.#child.exitCode !== null || this.#child.signalCode !== null || !this.#child.pid) return;
    const { pid } = this.#child;
    this.#child.stdin.end();
    this.#child.kill();
    const kill = () => familyOf(pid).map((member) => orNothing(() => String(process.kill(member, 'SIGKILL'))));
    const timer = setTimeout(kill, 5000);
    await this.#exit;
    clearTimeout(timer);
  }

  /** Waits until it has stopped working in the background. */
  async settle(): Promise<void> {
    const ticks = () => sumOverFamily(this.#child.pid ?? 0, cpuTicks);
    for (let before = Number.NEGATIVE_INFINITY; ticks() - before > 2; await sleep(200)) before = ticks();
  }

  /** Awaits `work`, and gives the most memory that the processes held together meanwhile. */
  async peakBytesDuring(work: Promise<unknown>, signal: AbortSignal): Promise<number> {
    const started = performance.now();
    let [peak, timer]: [number, NodeJS.Timeout | undefined] = [0, undefined];
    const look = () => {
      peak = Math.max(peak, sumOverFamily(this.#child.pid ?? 0, residentBytes));
      // Often enough for a short run, and seldom enough not to slow a long one.
      timer = setTimeout(look, Math.min(250, 20 + (performance.now() - started) / 20));
    };
    const stop = () => void this.stop();
    signal.addEventListener('abort', stop);
    look();
    try {
      await work;
      return peak;
    } finally {
      clearTimeout(timer);
      signal.removeEventListener('abort', stop);
    }
  }

  #failure(): string {
    return (
      /^(FAILED|[Ee]rror).*/m.exec(this.#errors)?.[0] ?? (this.#errors.trim().split('\n').at(-1) || 'It ended early.')
    );
  }
}
