import { execFile, spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { open, readFile } from 'node:fs/promises';
import { connect } from 'node:net';
import { promisify } from 'node:util';
import { javaEnv } from './java.ts';
import { waitFor } from './waiting.ts';

export const LOOPBACK = '127.0.0.1';

/** One JVM of a server. */
export type Daemon = Readonly<{
  name: string;
  args: readonly string[];
  env?: Readonly<Record<string, string>>;
}>;

/** A started daemon. Its command line holds `mark`, which tells it from a later process with the same id. */
export type Started = Readonly<{ name: string; pid: number; mark: string; log: string }>;

/** Starts a JVM that outlives this process. */
export async function startDaemon(java: string, daemon: Daemon, cwd: string, log: string): Promise<Started> {
  const mark = `-Driffle.daemon=${randomUUID()}`;
  const output = await open(log, 'w');
  try {
    const child = spawn(java, [mark, '-Djava.net.preferIPv4Stack=true', ...daemon.args], {
      cwd,
      env: { ...javaEnv(), ...daemon.env },
      detached: true,
      stdio: ['ignore', output.fd, output.fd],
    });
    await once(child, 'spawn');
    child.unref();
    return { name: daemon.name, pid: Number(child.pid), mark, log };
  } finally {
    await output.close();
  }
}

export async function isAlive({ pid, mark }: Started): Promise<boolean> {
  const commandLine =
    process.platform === 'linux'
      ? readFile(`/proc/${pid}/cmdline`, 'utf8')
      : promisify(execFile)('ps', ['-ww', '-o', 'args=', '-p', String(pid)]).then(({ stdout }) => stdout);
  return (await commandLine.catch(() => '')).includes(mark);
}

/** Ends a daemon and its children, by force if it does not go in time. */
export async function stopDaemon(daemon: Started, signal: NodeJS.Signals): Promise<void> {
  for (const next of [signal, 'SIGKILL']) {
    if (!(await isAlive(daemon))) return;
    try {
      process.kill(-daemon.pid, next);
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'ESRCH') throw error;
    }
    await waitFor(async () => !(await isAlive(daemon)), 30);
  }
}

export async function isListening(port: number): Promise<boolean> {
  const socket = connect(port, LOOPBACK);
  try {
    await once(socket, 'connect');
    return true;
  } catch {
    return false;
  } finally {
    socket.destroy();
  }
}
