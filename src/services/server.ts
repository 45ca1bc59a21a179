import { mkdir, readFile, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { EngineError } from '../core/errors.ts';
import { writeAtomically } from '../core/write-file.ts';
import { install } from './install.ts';
import { findJava, type Java } from './java.ts';
import { type Daemon, isAlive, isListening, LOOPBACK, type Started, startDaemon, stopDaemon } from './processes.ts';
import type { Release } from './release.ts';
import { exclusively, type Watch, waitFor } from './waiting.ts';

export type Runtime = Readonly<{ java: Java; jars: string }>;

/** Something that runs in the background, as one or more JVMs. */
export type Server = Readonly<{
  release: Release;
  /** The jars of an existing installation, to use instead of the release. */
  jars?: string;
  /** Holds its configuration, data, logs and the record of its processes. */
  folder: string;
  address: string;
  ports: readonly number[];
  /** The configuration folder for its clients. */
  confDir?: string;
  /** Writes the configuration, formats storage on first use, and says what to start. */
  prepare(runtime: Runtime): Promise<readonly Daemon[]>;
  /** For a server that opens its ports before it can work. */
  isReady?(): Promise<boolean>;
  /** Removes what `prepare` made outside the folder. */
  cleanUp?(): Promise<void>;
}>;

type ProcessRecord = Readonly<{ version: 1; ready: boolean; daemons: readonly Started[] }>;

const START_SECONDS = 300;
const recordPath = (server: Server) => join(server.folder, 'processes.json');

async function readRecord(server: Server): Promise<ProcessRecord> {
  try {
    return JSON.parse(await readFile(recordPath(server), 'utf8'));
  } catch {
    return { version: 1, ready: false, daemons: [] };
  }
}

function writeRecord(server: Server, daemons: readonly Started[], ready: boolean): Promise<void> {
  const record: ProcessRecord = { version: 1, ready, daemons };
  return writeAtomically(recordPath(server), (file) => writeFile(file, JSON.stringify(record)));
}

async function keep<T>(items: readonly T[], test: (item: T) => Promise<boolean>): Promise<T[]> {
  const kept = await Promise.all(items.map(test));
  return items.filter((_, index) => kept[index]);
}

/** A server is `incomplete` while it starts, or when some of its processes have died. */
export async function serverState(server: Server) {
  const { ready, daemons } = await readRecord(server);
  const pids = (await keep(daemons, isAlive)).map(({ pid }) => pid);
  const state = pids.length === 0 ? 'stopped' : ready && pids.length === daemons.length ? 'running' : 'incomplete';
  return { state, pids } as const;
}

/** Installs a server if need be, starts it unless it runs, and waits until it can work. */
export function startServer(server: Server, watch: Watch = {}): Promise<void> {
  return exclusively(recordPath(server), watch, async () => {
    if ((await serverState(server)).state === 'running') return;
    await stopDaemons(server, 'SIGTERM');
    const { release } = server;
    const java = await findJava(release.title, release.javaVersion);
    await requireFreePorts(server);
    const jars = server.jars ?? (await install(release, java, watch));
    watch.onProgress?.({ message: `Starting ${release.title}` });
    try {
      await startDaemons(server, { java, jars }, watch.signal);
    } catch (error) {
      await stopDaemons(server, 'SIGKILL');
      throw error;
    }
  });
}

/** Stops the processes that `startServer` started, and no others. The server's data stays. */
export function stopServer(server: Server, signal: NodeJS.Signals = 'SIGTERM', watch: Watch = {}): Promise<void> {
  return exclusively(recordPath(server), watch, () => stopDaemons(server, signal));
}

async function requireFreePorts({ release, ports }: Server) {
  const [port] = await keep(ports, isListening);
  if (port === undefined) return;
  throw new EngineError({
    code: 'port-taken',
    message: `${release.title} cannot start, because another program listens on ${LOOPBACK}:${port}.`,
    hint: `Stop that program ("lsof -i :${port}" names it). If it is your own ${release.title}, use it as it is.`,
  });
}

async function startDaemons(server: Server, runtime: Runtime, signal?: AbortSignal) {
  const { folder, ports, release } = server;
  const logs = join(folder, 'logs');
  await mkdir(logs, { recursive: true });
  const started: Started[] = [];
  for (const daemon of await server.prepare(runtime)) {
    started.push(await startDaemon(runtime.java.file, daemon, folder, join(logs, `${daemon.name}.log`)));
    await writeRecord(server, started, false);
  }
  const isReady = async () => {
    for (const daemon of started) if (!(await isAlive(daemon))) throw await exitError(server, daemon);
    return (await keep(ports, isListening)).length === ports.length && ((await server.isReady?.()) ?? true);
  };
  if (!(await waitFor(isReady, START_SECONDS, signal))) {
    const message = `${release.title} was not ready after ${START_SECONDS} seconds.`;
    throw new EngineError({ code: 'start-failed', message, hint: `Its logs are in ${logs}.` });
  }
  await writeRecord(server, started, true);
}

async function exitError({ release }: Server, { log }: Started): Promise<EngineError> {
  const lines = (await readFile(log, 'utf8')).split('\n').filter((line) => /^\S/.test(line));
  const cause = lines.findLast((line) => /Exception|Error|ERROR/.test(line)) ?? lines.at(-1) ?? 'it gave no reason';
  const message = `${release.title} stopped while starting: ${cause}`;
  return new EngineError({ code: 'start-failed', message, hint: `Its log is ${log}.` });
}

async function stopDaemons(server: Server, signal: NodeJS.Signals) {
  const alive = await keep((await readRecord(server)).daemons, isAlive);
  await Promise.all(alive.map((daemon) => stopDaemon(daemon, signal)));
  // A dying process loses its command line a moment before its sockets.
  if (alive.length > 0) await waitFor(async () => (await keep(server.ports, isListening)).length === 0, 5);
  await server.cleanUp?.();
  await rm(recordPath(server), { force: true });
}
