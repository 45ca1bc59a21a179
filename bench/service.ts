// The service on loopback: a warm query against bare DuckDB, then many clients at once. Build first.
import { parseArgs } from 'node:util';
import { packagePath } from '../src/core/paths.ts';
import { compareLatency } from './service/latency.ts';
import { applyLoad, CLIENTS } from './service/load.ts';
import { start } from './service/server.ts';

const { values } = parseArgs({
  options: { scale: { type: 'string', default: '1' }, repeats: { type: 'string', default: '3' } },
});
const scale = Math.min(1, Number(values.scale));

// The queue is shorter than the clients are many, so that refusals are exercised too.
const queue = ['--max-queued', String(CLIENTS - 10)];
const riffle = await start(packagePath('dist', 'lib', 'riffle.cjs'), 'serve', '--port', '0', ...queue);
try {
  const bare = await start(packagePath('bench', 'service', 'bare.ts'));
  const requests = Math.ceil(100 * scale) * Number(values.repeats);
  console.log(await compareLatency(riffle, bare, requests).finally(bare.stop));
  console.log(`\n${await applyLoad(riffle, Math.ceil(60 * scale))}`);
} finally {
  await riffle.stop();
}
