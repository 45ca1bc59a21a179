import { mkdtemp, rm } from 'node:fs/promises';
import { type AddressInfo, isIPv6 } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { InputError, messageOf } from '../core/errors.ts';
import { machineMemory } from '../core/memory.ts';
import type { Settings } from '../core/settings.ts';
import type { Access } from './access.ts';
import { type App, createApp } from './app.ts';
import { DEFAULT_LIMITS, type Limits } from './limits.ts';
import { addOpenApi } from './openapi.ts';
import { addCatalogRoutes } from './routes/catalog.ts';
import { addPageRoutes } from './routes/page.ts';
import { addQueryRoutes } from './routes/queries.ts';
import { addResultRoutes, addRunRoutes } from './routes/runs.ts';
import { Pool } from './runner/pool.ts';
import type { Setup } from './runner/protocol.ts';
import type { Sources } from './runner/sources.ts';
import { Runs } from './runs.ts';
import { Scheduler } from './scheduler.ts';

export type ServerOptions = Access &
  Readonly<{ port: number; settings: Settings; sources?: Sources; limits?: Partial<Limits> }>;

export type Server = Readonly<{
  url: string;
  /** Cancels every run, waits for their jobs to stop, and removes the kept results. */
  close(): Promise<void>;
}>;

/** What a runner needs besides its data. */
const RUNNER_BASE_BYTES = 2 ** 29;

/** Starts the REST service and its page. It resolves once a first runner has opened the catalog. */
export async function startServer(options: ServerOptions): Promise<Server> {
  const limits = { ...DEFAULT_LIMITS, ...options.limits };
  const app = createApp(options, limits);
  const folder = await mkdtemp(join(tmpdir(), 'riffle-serve-'));
  const pool = new Pool(setupFor(options), folder);
  const scheduler = new Scheduler(pool, limits);
  const runs = new Runs(scheduler, limits, folder);
  const close = async () => {
    await scheduler.close();
    await app.close();
    await rm(folder, { recursive: true, force: true });
  };
  try {
    await addOpenApi(app);
    addQueryRoutes(app, scheduler);
    addRunRoutes(app, runs);
    addResultRoutes(app, runs, scheduler);
    addCatalogRoutes(app, scheduler);
    addPageRoutes(app);
    await pool.call('warmUp', undefined, { signal: new AbortController().signal, graceMs: 0 });
    return { url: await listen(app, options), close };
  } catch (error) {
    await close();
    throw error;
  }
}

/** Several runs share the machine, so each spills at a quarter of its memory, and is stopped at twice that. */
function setupFor({ settings, sources = {} }: ServerOptions): Setup {
  const { memoryBytes = Math.floor(machineMemory() / 4) } = settings;
  return { settings: { ...settings, memoryBytes }, sources, maxMemoryBytes: 2 * memoryBytes + RUNNER_BASE_BYTES };
}

async function listen(app: App, { host, port }: ServerOptions): Promise<string> {
  await app.ready();
  await app.listen({ host, port }).catch((cause) => {
    const message = `Cannot listen on ${host}, port ${port}: ${messageOf(cause)}.`;
    throw new InputError({ code: 'cannot-listen', message, hint: 'Choose another --port or --host.', cause });
  });
  return `http://${isIPv6(host) ? `[${host}]` : host}:${(app.server.address() as AddressInfo).port}`;
}
