import { once } from 'node:events';
import { Command } from 'commander';
import { DEMO, type Settings } from '../../index.ts';
import { DEFAULT_LIMITS } from '../../server/limits.ts';
import type { Sources } from '../../server/runner/sources.ts';
import { addSettingsOptions, example, pairs, type SettingsFlags, settingsFrom, wholeNumber } from '../options.ts';
import { print } from '../output.ts';
import { interruptible } from '../run.ts';

type Pairs = ReturnType<typeof pairs>;
type Flags = SettingsFlags &
  Readonly<{
    port: number;
    host: string;
    allowHost?: readonly string[];
    usage?: Pairs;
    events?: Pairs;
    store?: Pairs;
    maxRunning: number;
    maxQueued: number;
    timeout: number;
  }>;

const DEMO_SOURCES: Sources = {
  rank: { demo: { paths: [DEMO.usage] } },
  duplicates: { demo: { paths: [DEMO.events] } },
};

const list = (item: string, earlier: readonly string[] = []) => [...earlier, item];

export const command = new Command('serve')
  .description('serve the REST API and the web page; with no tables given, it serves the demo data')
  .option('--port <n>', 'the port; 0 picks a free one', wholeNumber(0), 8420)
  .option('--host <address>', 'where to listen; anywhere but loopback needs a token in RIFFLE_TOKEN', '127.0.0.1')
  .option('--allow-host <name>', "another name for the service, such as a proxy's (repeatable)", list)
  .optionsGroup('Sources for the built-in jobs, besides the tables:')
  .option('--usage <name=path>', 'usage logs to rank (repeatable)', pairs)
  .option('--events <name=path>', 'JSON Lines events to count duplicates in (repeatable)', pairs)
  .option('--store <name=store>', "a collector's folder or cassandra:// address (repeatable)", pairs)
  .optionsGroup('Limits:')
  .option('--max-running <n>', 'runs at once, in each queue', wholeNumber(1), DEFAULT_LIMITS.running)
  .option('--max-queued <n>', 'runs that may wait, in each queue', wholeNumber(0), DEFAULT_LIMITS.queued)
  .option('--timeout <seconds>', 'how long a run may work', wholeNumber(1), DEFAULT_LIMITS.runSeconds);
addSettingsOptions(command);
example(command, 'riffle serve', 'riffle serve --data ./warehouse --store metrics=./store --port 9000');

command.action((flags: Flags) =>
  interruptible(async ({ signal }) => {
    const { startServer } = await import('../../server/index.ts');
    const settings = await settingsFrom(flags);
    const isDemo = !hasTables(settings) && !flags.usage && !flags.events && !flags.store;
    const server = await startServer({
      host: flags.host,
      port: flags.port,
      token: process.env.RIFFLE_TOKEN || undefined,
      allowedHosts: flags.allowHost,
      settings: isDemo ? withDemoData(settings) : settings,
      sources: isDemo ? DEMO_SOURCES : sourcesFrom(flags),
      limits: { running: flags.maxRunning, queued: flags.maxQueued, runSeconds: flags.timeout },
    });
    try {
      await print(`Riffle is serving ${isDemo ? 'the demo data ' : ''}at ${server.url}\n`);
      if (isDemo) await print('Add --data DIR to serve your own tables.\n');
      if (!signal.aborted) await once(signal, 'abort');
    } finally {
      await server.close();
    }
  }),
);

/** So little data would get one reducer, and there would be no shuffle to see. */
const withDemoData = (settings: Settings) => ({ ...settings, data: DEMO.data, reducers: settings.reducers ?? 3 });

const hasTables = ({ data, tables = {}, pathconfig }: Settings) =>
  Boolean(data || pathconfig?.input_dir || Object.keys(tables).length > 0);

function sourcesFrom({ usage, events, store = [] }: Flags): Sources {
  const stores = Object.fromEntries(store.map(([name, address]) => [name, { store: address }]));
  return { rank: filesByName(usage), duplicates: { ...filesByName(events), ...stores } };
}

/** A name that is given twice gets the rows of both paths. */
function filesByName(given: Pairs = []) {
  const pathsOf = (source: string) => given.filter(([name]) => name === source).map(([, path]) => path);
  return Object.fromEntries(given.map(([name]) => [name, { paths: pathsOf(name) }]));
}
