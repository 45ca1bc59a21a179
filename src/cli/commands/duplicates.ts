import { Command, InvalidArgumentError, Option } from 'commander';
import { type CountOptions, DEFAULT_STORE, prepareDuplicates } from '../../index.ts';
import { addJobOptions, checkSetTables, example, type JobFlags } from '../options.ts';
import { checkOutput, runJob } from '../output.ts';
import { withRiffle } from '../run.ts';

type Flags = JobFlags &
  Pick<CountOptions, 'through' | 'before' | 'dayOnly'> &
  Readonly<{ store: string; from?: string[]; save: boolean }>;

function milliseconds(text: string): number {
  if (/^-?\d+$/.test(text) && Number.isSafeInteger(Number(text))) return Number(text);
  throw new InvalidArgumentError('Give Unix time in whole milliseconds.');
}

export const command = new Command('duplicates')
  .description('count the records that repeat within each metric, up to the end of a UTC day')
  .argument('[date]', 'dd.MM.yyyy or yyyy-MM-dd')
  .argument('[metric]', 'show this metric only')
  .option('--store <store>', 'a folder, or cassandra://HOST:PORT/KEYSPACE', DEFAULT_STORE)
  .addOption(
    new Option('--from <path>', 'read a file, folder or glob of events instead of a store (repeatable)')
      .argParser((path, earlier: string[] = []) => [...earlier, path])
      .conflicts('store'),
  )
  .option('--through <date>', 'give, and save, each day from the first date through this one')
  .option('--day-only', 'count within the day; saves nothing')
  .option('--before <millis>', 'count up to this Unix time instead of a date; saves nothing', milliseconds)
  .option('--no-save', "recount all the store's events and save nothing");
addJobOptions(command);
example(
  command,
  'riffle duplicates 14.03.2024 --from demo/events.jsonl',
  'riffle duplicates 11.05.2017 CATEGORY1 --store cassandra://127.0.0.1:9042/metrics',
  'riffle duplicates 2017-05-01 --through 2017-05-31 --engine spark',
);

/** With `--before` there is no date, so a lone argument is the metric, unless it is written as a date. */
function readArguments(first: string | undefined, second: string | undefined, { before }: Flags) {
  const isMetric =
    before !== undefined && second === undefined && !/^(\d\d?\.\d\d?\.\d{4}|\d{4}-\d\d-\d\d)$/.test(first ?? '');
  return isMetric ? { metric: first } : { date: first, metric: second };
}

command.action((first: string | undefined, second: string | undefined, flags: Flags) =>
  withRiffle(flags, async (riffle, run) => {
    const { from, store, through, before, dayOnly, engine = [] } = flags;
    // A report or a plan should show the whole count, not the last step of an incremental one.
    const save = flags.save && !flags.explain && !flags.report && engine.length <= 1;
    const options = {
      ...readArguments(first, second, flags),
      through,
      before,
      dayOnly,
      save,
      engine: engine[0],
      ...run,
    };
    await checkSetTables(riffle, flags, from ? ['events'] : []);
    if (!from) await checkOutput(riffle, flags);
    const { statement, close } = await prepareDuplicates(riffle, from ? { paths: from } : { store }, options);
    await runJob(riffle, statement, flags, run).finally(close);
  }),
);
