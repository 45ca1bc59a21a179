import { once } from 'node:events';
import { writeFile } from 'node:fs/promises';
import { type AddressInfo, createServer } from 'node:net';
import type { Report } from '../../src/core/report.ts';
import type { EngineName } from '../../src/core/settings.ts';
import { isListening, LOOPBACK } from '../../src/services/processes.ts';
import { waitFor } from '../../src/services/waiting.ts';
import { Program } from '../processes.ts';
import { DUPLICATES_DATE, type Workload } from '../workloads.ts';
import type { Contender } from './contender.ts';
import { OWN_CACHE, RIFFLE, writeSettings } from './riffle.ts';

const MAX_ROWS = 10_000;

async function freePort(): Promise<number> {
  const server = createServer().listen(0, LOOPBACK);
  await once(server, 'listening');
  const { port } = server.address() as AddressInfo;
  await once(server.close(), 'close');
  return port;
}

async function call(url: string, body?: object, method = body ? 'POST' : 'GET'): Promise<Response> {
  const json = body && { headers: { 'content-type': 'application/json' }, body: JSON.stringify(body) };
  const response = await fetch(url, { method, ...json });
  if (!response.ok) throw new Error(await response.text());
  return response;
}

function jobOf({ kind, sql }: Workload) {
  if (kind !== 'duplicates') return { path: '/query', body: { query: sql }, run: { query: sql } };
  const duplicates = { source: 'events', date: DUPLICATES_DATE };
  return { path: '/duplicates', body: duplicates, run: { duplicates } };
}

/** Asks for the rows in one request, and says whether they fitted in the reply. */
async function query(base: string, workload: Workload, engines: readonly string[], output: string): Promise<boolean> {
  const { path, body } = jobOf(workload);
  const { result } = (await (await call(base + path, { ...body, engines, maxRows: MAX_ROWS })).json()) as Report;
  const quoted = (cell: unknown) => (cell === null ? '' : `"${String(cell).replaceAll('"', '""')}"`);
  await writeFile(output, result.rows.map((row) => `${row.map(quoted)}\n`).join(''));
  return !result.truncated;
}

async function download(base: string, workload: Workload, engines: readonly string[], output: string): Promise<void> {
  const started = await call(`${base}/runs`, { ...jobOf(workload).run, engines, maxRows: 0 });
  const run = base + started.headers.get('location');
  await (await call(`${run}/events`)).text();
  const csv = Buffer.from(await (await call(`${run}/download?format=csv&spreadsheet=false`)).arrayBuffer());
  await writeFile(output, csv.subarray(csv.indexOf('\n') + 1));
  await call(run, undefined, 'DELETE');
}

/** `riffle serve`. A result that is too long for one reply is fetched as a run and its download. */
export const rest = (engine: EngineName): Contender => ({
  name: `Riffle ${engine}, REST`,
  async start(workload, scratch) {
    const [port, settings] = [await freePort(), await writeSettings((await workload.data()).text, scratch)];
    const server = new Program({
      argv: [...RIFFLE, 'serve', '--port', `${port}`, '--config', settings],
      env: OWN_CACHE,
    });
    if (!(await waitFor(() => isListening(port), 30))) {
      await server.stop();
      throw new Error(`The server did not start: ${server.errors}`);
    }
    let fits = true;
    const request = async (output: string) => {
      const parts = [`http://${LOOPBACK}:${port}`, workload, [engine], output] as const;
      fits &&= await query(...parts);
      if (!fits) await download(...parts);
    };
    return {
      run: async (output, signal) => ({ peakBytes: await server.peakBytesDuring(request(output), signal) }),
      settle: () => server.settle(),
      stop: () => server.stop(),
    };
  },
});
