import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import type { Writable } from 'node:stream';
import { EngineError, messageOf } from '../../../core/errors.ts';
import { taskError } from '../run/output.ts';
import { FAILED_MARK } from '../task/spec.ts';

const KEPT_LOG_CHARS = 2 ** 17;
const UNREAD_INPUT = ['EPIPE', 'ECONNRESET', 'ERR_STREAM_PREMATURE_CLOSE'];

export type ProcessOptions = Readonly<{
  command: readonly string[];
  cwd: string;
  env: Readonly<Record<string, string>>;
  signal: AbortSignal;
  /** Writes the standard input, and ends it. */
  feed?: (input: Writable) => Promise<void>;
  /** A file descriptor. */
  output?: number;
  onLine?: (line: string) => void;
}>;

/** `error` is why the process was stopped: the signal's reason, or the cause that a task gave for failing. */
export type Exit = Readonly<{ status: number | string; log: string; error?: unknown }>;

const running = new Set<ChildProcess>();

/** A killed JVM leaves its tasks running, so each process leads a group, and the group is what gets killed. */
function killGroup({ pid }: ChildProcess): void {
  try {
    if (pid) process.kill(-pid, 'SIGKILL');
  } catch {
    // The group has already ended.
  }
}

process.once('exit', () => running.forEach(killGroup));

/** Runs a task, or Hadoop with its tasks, and returns once it and all its children have ended. */
export async function runProcess({ command, cwd, env, signal, feed, output, onLine }: ProcessOptions): Promise<Exit> {
  signal.throwIfAborted();
  const [file = '', ...args] = command;
  const child = spawn(file, args, {
    cwd,
    // What is meant for this process, such as loaders, a debugger's port and certificates, would slow or break tasks.
    env: { ...process.env, NODE_OPTIONS: '', NODE_EXTRA_CA_CERTS: '', ...env },
    detached: true,
    stdio: [feed ? 'pipe' : 'ignore', output ?? 'ignore', 'pipe'],
  });
  let [head, tail] = ['', ''];
  let error: unknown;
  const stop = (reason: unknown) => {
    error ??= reason;
    killGroup(child);
  };
  const abort = () => stop(signal.reason);
  running.add(child);
  signal.addEventListener('abort', abort);
  child.once('exit', () => killGroup(child));
  if (child.stderr) {
    createInterface({ input: child.stderr }).on('line', (line) => {
      if (head.length < KEPT_LOG_CHARS) head += `${line}\n`;
      else tail = `${tail}${line}\n`.slice(-KEPT_LOG_CHARS);
      if (line.startsWith(FAILED_MARK)) stop(taskError(decodeFailure(line.slice(FAILED_MARK.length))));
      onLine?.(line);
    });
  }
  // A process that ends before it has read everything says why by itself.
  if (feed && child.stdin) feed(child.stdin).catch((cause) => UNREAD_INPUT.includes(cause.code) || stop(cause));
  try {
    const [code, killedBy] = await once(child, 'close');
    return { status: code ?? killedBy, log: head + tail, error };
  } catch (cause) {
    throw new EngineError({ code: 'cannot-start', message: `Cannot start ${file}: ${messageOf(cause)}`, cause });
  } finally {
    running.delete(child);
    signal.removeEventListener('abort', abort);
  }
}

/** The message is a JSON string, unless another task's line has cut into it. */
function decodeFailure(text: string): string {
  try {
    return String(JSON.parse(text));
  } catch {
    return text;
  }
}
