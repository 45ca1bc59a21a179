import { Command, Option } from 'commander';
import { shellWord } from '../../core/shell.ts';
import { formatTable, loadSettings, openServices, type ServiceStatus, type Services } from '../../index.ts';
import { example } from '../options.ts';
import { print } from '../output.ts';
import { type CommandRun, interruptible } from '../run.ts';

type Flags = Readonly<{ config?: string; format?: 'table' | 'json' }>;
type Action = (services: Services, names: string[] | undefined, run: CommandRun) => Promise<ServiceStatus[]>;

const COLUMNS = ['service', 'state', 'version', 'address'].map((name) => ({ name, type: 'string' as const }));

function subcommand(name: string, description: string, byDefault: string, action: Action): Command {
  return new Command(name)
    .description(description)
    .argument('[names...]', `hadoop, spark, kafka, cassandra or yarn (default: ${byDefault})`)
    .option('--config <file>', 'the settings file (default: riffle.yaml, if there is one)')
    .addOption(new Option('--format <format>', 'a table, or JSON').choices(['table', 'json']))
    .action(async (names: string[], { config, format }: Flags) => {
      const services = await openServices(await loadSettings(config));
      const statuses = await interruptible((run) => action(services, names.length > 0 ? names : undefined, run));
      await print(format === 'json' ? `${JSON.stringify(statuses)}\n` : await statusText(statuses));
    });
}

async function statusText(statuses: readonly ServiceStatus[]): Promise<string> {
  const rows = statuses.map(({ name, state, version, address }) => [name, state, version ?? '-', address ?? '-']);
  return [await formatTable(COLUMNS, rows), ...statuses.flatMap(advice)].join('');
}

function advice({ name, state, logs, confDir }: ServiceStatus): string[] {
  if (state === 'incomplete') {
    return [`\n${name} is starting or has lost a process; see ${logs}. To restart it: riffle services up ${name}\n`];
  }
  return confDir ? [`\nTo run Hadoop jobs on YARN:\n  export HADOOP_CONF_DIR=${shellWord(confDir)}\n`] : [];
}

const up = subcommand('up', 'install and start services', 'hadoop and spark', (services, names, run) =>
  services.up(names, run),
);
const down = subcommand('down', 'stop services; their data stays', 'all', (services, names, run) =>
  services.down(names, run),
);
const status = subcommand('status', 'show what is installed and running', 'all', (services, names) =>
  services.status(names),
);

export const command = example(
  new Command('services')
    .description('install, start and stop Hadoop, Spark, Kafka, Cassandra and YARN on this machine')
    .addCommand(example(up, 'riffle services up hadoop spark'))
    .addCommand(example(down, 'riffle services down spark'))
    .addCommand(example(status, 'riffle services status --format json')),
  'riffle services up hadoop spark',
  'riffle services status',
);
