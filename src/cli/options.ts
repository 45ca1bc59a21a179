import { type Command, InvalidArgumentError, Option } from 'commander';
import { InputError, spellingHint } from '../core/errors.ts';
import {
  ENGINE_NAMES,
  type EngineName,
  engineNamed,
  FORMATS,
  type Format,
  loadSettings,
  mergeSettings,
  parseSettings,
  parseSize,
  type Riffle,
  type Settings,
} from '../index.ts';

type Pairs = readonly (readonly [name: string, value: string])[];

export type SettingsFlags = Readonly<{
  config?: string;
  data?: string;
  table?: Pairs;
  set?: Pairs;
  reducers?: number;
  splitBytes?: number;
  broadcastBytes?: number;
  memory?: number;
  cache?: boolean;
  hadoopConf?: Pairs;
  sparkConf?: Pairs;
  sparkRemote?: string;
}>;
export type OutputFlags = Readonly<{ format?: Format; output?: string; header?: boolean; spreadsheet?: boolean }>;
export type EngineFlags = Readonly<{ engine?: readonly EngineName[] }>;
export type JobFlags = SettingsFlags &
  OutputFlags &
  EngineFlags &
  Readonly<{ report?: boolean; explain?: boolean; maxRows?: number }>;

export const example = (command: Command, ...lines: string[]) =>
  command.addHelpText(
    'after',
    `\nExample${lines.length > 1 ? 's' : ''}:\n${lines.map((line) => `  ${line}`).join('\n')}`,
  );

export const wholeNumber = (least: number) => (text: string) => {
  if (/^\d+$/.test(text) && Number.isSafeInteger(Number(text)) && Number(text) >= least) return Number(text);
  throw new InvalidArgumentError(`Give a whole number from ${least} up.`);
};

const size = (least: number) => (text: string) => {
  const bytes = parseSize(text);
  if (bytes !== undefined && bytes >= least) return bytes;
  throw new InvalidArgumentError('Give a size such as 65536, 64M or 2G.');
};

/** Collects a flag that is given once for each `NAME=VALUE`. */
export function pairs(text: string, earlier: Pairs = []): Pairs {
  const at = text.indexOf('=');
  if (at < 1) throw new InvalidArgumentError('Give a name, "=" and a value.');
  return [...earlier, [text.slice(0, at), text.slice(at + 1)]];
}

export const addSettingsOptions = (command: Command) =>
  command
    .optionsGroup('Tables:')
    .option('--data <dir>', 'a folder in which each file or folder is a table')
    .option('--table <name=path>', 'a table: a file, folder, glob or hdfs:// address (repeatable)', pairs)
    .option('--set <table.option=value>', 'how to read a table, such as users.delimiter=tab (repeatable)', pairs)
    .option('--config <file>', 'the settings file (default: riffle.yaml, if there is one)')
    .optionsGroup('Tuning:')
    .option('--reducers <n>', 'reducers in each job', wholeNumber(1))
    .option('--split-bytes <size>', 'input for each mapper', size(1))
    .option('--broadcast-bytes <size>', 'the largest join input to broadcast; 0 for none', size(0))
    .option('--memory <size>', 'memory for DuckDB, in each process, before it spills', size(1))
    .option('--no-cache', 'neither keep nor use columnar copies of text tables')
    .option('--hadoop-conf <name=value>', 'a property for each Hadoop job (repeatable)', pairs)
    .option('--spark-conf <name=value>', 'a property for the Spark session (repeatable)', pairs)
    .option('--spark-remote <address>', 'a Spark Connect server, such as sc://host:15002')
    .optionsGroup('Options:');

export const addEngineOption = (command: Command, description: string) =>
  command.option(
    '-e, --engine <name>',
    `${description}: ${ENGINE_NAMES.join(', ')}`,
    (text, earlier: readonly EngineName[] = []) => [
      ...new Set([...earlier, ...text.split(',').map((name) => engineNamed(name.trim().toLowerCase()))]),
    ],
  );

/** For a command that prints a page rather than rows. */
export const addPageOptions = (command: Command) =>
  command
    .addOption(new Option('--format <format>', 'a page of text, or JSON').choices(['table', 'json']))
    .option('-o, --output <file>', 'write to a file');

export const addOutputOptions = (command: Command) =>
  command
    .addOption(new Option('--format <format>', "default: that of -o's extension, or table").choices(FORMATS))
    .option('-o, --output <file>', 'write to a file or an hdfs:// address')
    .option('--no-header', 'leave out the column names')
    .option('--spreadsheet', 'make CSV or TSV safe to open in a spreadsheet');

export const addMaxRowsOption = (command: Command) =>
  command.option('--max-rows <n>', 'result rows in the report (default: 20, or 1000 in JSON)', wholeNumber(0));

/** The options of a built-in job, which `runJob` acts on. */
export function addJobOptions(command: Command): Command {
  addEngineOption(command, 'the engine (default: duckdb), or several with commas to compare them');
  addOutputOptions(command)
    .option('--report', 'print the report of "riffle compare" instead of the rows')
    .addOption(new Option('--explain', 'print the plan and run nothing').conflicts('report'));
  return addSettingsOptions(addMaxRowsOption(command));
}

/** The settings file, with the flags laid over it. */
export async function settingsFrom(flags: SettingsFlags): Promise<Settings> {
  const { data, reducers, splitBytes, broadcastBytes, memory, hadoopConf, sparkConf, sparkRemote } = flags;
  const fromFlags: Settings = {
    data,
    reducers,
    splitBytes,
    broadcastBytes,
    memoryBytes: memory,
    ...(flags.cache === false && { cache: false }),
    ...(flags.table && { tables: tablePaths(flags.table) }),
    ...(hadoopConf && { hadoop: { properties: Object.fromEntries(hadoopConf) } }),
    ...((sparkConf || sparkRemote) && {
      spark: { ...(sparkRemote && { remote: sparkRemote }), properties: Object.fromEntries(sparkConf ?? []) },
    }),
  };
  let settings = mergeSettings(await loadSettings(flags.config), fromFlags);
  for (const [key, value] of flags.set ?? []) settings = mergeSettings(settings, await tableOption(key, value));
  return settings;
}

/** A name that is given twice gets the rows of both paths. */
function tablePaths(given: Pairs): Settings['tables'] {
  const pathsOf = (table: string) =>
    given.filter(([name]) => name.toLowerCase() === table.toLowerCase()).map(([, path]) => path);
  return Object.fromEntries(given.map(([name]) => [name, { path: pathsOf(name) }]));
}

function tableOption(key: string, value: string): Promise<Settings> {
  const [table = '', option, ...column] = key.split('.');
  if (!option) {
    const hint = `Name the table first, as in --set users.${key}=${value}.`;
    throw new InputError({ code: 'bad-setting', message: `--set ${key} names no table.`, hint });
  }
  const name = option.replace(/[-_](\w)/g, (_, letter) => letter.toUpperCase());
  return parseSettings(
    { tables: { [table]: { [name]: column.length > 0 ? { [column.join('.')]: value } : value } } },
    `--set ${key}`,
  );
}

/**
 * Refuses a `--set` for a table that does not exist, which would leave the intended one to be read another way.
 * A built-in job names the tables that are its `own`.
 */
export async function checkSetTables(riffle: Riffle, { set }: SettingsFlags, own?: readonly string[]): Promise<void> {
  const names = own ?? (set ? await riffle.tableNames() : []);
  for (const [key] of set ?? []) {
    const [table = ''] = key.split('.');
    if (names.some((name) => name.toLowerCase() === table.toLowerCase())) continue;
    const hint = spellingHint(table, names, 'Tables');
    throw new InputError({ code: 'bad-setting', message: `--set ${key}: there is no table "${table}".`, hint });
  }
}
