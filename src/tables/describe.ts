import { InputError, spellingHint } from '../core/errors.ts';
import type { TableOptions } from '../core/settings.ts';
import { digitsOf, isDecimal } from '../core/types.ts';
import type { Workspace } from '../embedded/workspace.ts';
import type { Table } from '../plan/table.ts';
import type { TableFile, TableSource } from '../plan/table-source.ts';
import { type Description, withGivenType } from './description.ts';
import { badOption, faultOf, setOption } from './faults.ts';
import type { Reading } from './files/contents.ts';
import { identify } from './files/format.ts';
import { type Listing, listFiles } from './files/listing.ts';
import { Storage } from './files/storage.ts';
import { remember } from './memory.ts';
import { located, valueChecker } from './text/bad-values.ts';
import { nameKey } from './text/header.ts';
import { surveyText } from './text/survey.ts';
import { SAFE_DIGITS } from './values/numbers.ts';
import { ColumnProfile, type ColumnSpec } from './values/profile.ts';

/** A table's name and options, with `path` filled in. */
export type TableRequest = Readonly<{ name: string; options: TableOptions; cluster?: TableSource['cluster'] }>;

/**
 * How closely a table is looked at. It starts at `sample`. When an engine stumbles, the table is read `whole`, and
 * if an engine's own parser still refuses the files, they are all `rewritten`.
 */
export type Scrutiny = 'sample' | 'whole' | 'rewritten';

/** By the table's options and the state of its files. */
const described = new Map<string, Table>();
/** By the table's options and the sizes of its files. A stale entry only costs time. */
const scrutinies = new Map<string, Scrutiny>();

/** Looks at a table's files, unless they are as they were the last time. Passing `raised` makes it look again. */
export async function describeTable(request: TableRequest, workspace: Workspace, raised?: Scrutiny): Promise<Table> {
  const { name, options, cluster } = request;
  const reading = { name, options, storage: new Storage(cluster, workspace.signal) };
  const listing = await listFiles([options.path ?? []].flat(), reading.storage);
  const outline = JSON.stringify([name, options, listing.files.map(({ path, bytes }) => [path, bytes])]);
  const state = outline + listing.files.map(({ stamp }) => stamp).join();
  if (raised) remember(scrutinies, outline, raised);
  const known = raised ? undefined : described.get(state);
  if (known) return known;

  const scrutiny = scrutinies.get(outline) ?? 'sample';
  const { columns, files, rows, bytes } = await survey(listing, reading, scrutiny, workspace);
  const rewritten = (file: TableFile) => ({
    ...file,
    irregular: file.irregular ?? "text that an engine's parser refuses",
  });
  const source = {
    files: scrutiny === 'rewritten' ? files.map(rewritten) : files,
    fields: columns.map((column) => column.reading),
    options,
    cluster,
  };
  const table = { name, columns: columns.map(({ name, type }) => ({ name, type })), rows, bytes, source };
  if (listing.files.every(({ stamp }) => stamp)) remember(described, state, table);
  return table;
}

async function survey(
  listing: Listing,
  reading: Reading,
  scrutiny: Scrutiny,
  workspace: Workspace,
): Promise<Description> {
  const { name, options } = reading;
  const files = await identifyAll(listing, reading);
  const format = files.find(({ fault }) => !fault)?.format;
  const isInFolders = (column: ColumnSpec) =>
    listing.partitionKeys.some((key) => nameKey(key) === nameKey(column.name));
  const declared = options.columns?.map((column) => ({ ...column, key: column.name }));
  const inFiles = declared?.filter((column) => !isInFolders(column));
  const whole =
    scrutiny !== 'sample' || options.badRows !== undefined || (format === 'jsonl' && hasWideDecimal(options));
  const found =
    format === 'parquet'
      ? await (await import('./parquet.ts')).surveyParquet(files, reading, inFiles, workspace)
      : await surveyText(files, reading, inFiles, whole);
  if (found.columns.length === 0) {
    const fault = found.files.find((file) => file.fault)?.fault;
    const message = `Table ${name} is empty, so its columns are unknown: ${[options.path].flat().join(', ')}.`;
    const hint = `Declare them in schemas.yaml, or with ${setOption(name, 'columns', 'id int, name string')}.`;
    throw new InputError(fault ?? { code: 'empty-table', message, hint });
  }
  const description = listing.partitionKeys.reduce((sofar, key) => addPartition(sofar, key, reading), found);
  const names = description.columns.map((column) => column.name);
  const unknown = Object.keys(options.types ?? {}).find(
    (given) => !names.some((own) => nameKey(own) === nameKey(given)),
  );
  // In JSON, a key may be missing from the sample.
  if (unknown && format === 'jsonl' && !whole) return survey(listing, reading, 'whole', workspace);
  if (unknown) throw badOption(name, `"types" names no column "${unknown}".`, spellingHint(unknown, names, 'Columns'));
  return description;
}

/** DuckDB reads JSON fractions as doubles, so only a look at every one shows that none would be rounded. */
function hasWideDecimal({ columns = [], types = {} }: TableOptions): boolean {
  const all = [...columns.map(({ type }) => type), ...Object.values(types)];
  return all.some((type) => isDecimal(type) && digitsOf(type).scale > 0 && digitsOf(type).precision > SAFE_DIGITS);
}

async function identifyAll({ files }: Listing, reading: Reading): Promise<TableFile[]> {
  const identified: TableFile[] = [];
  let first: TableFile | undefined;
  for (const listed of files) {
    try {
      const file = await identify(listed, reading);
      first ??= file;
      if (file.format !== first.format) {
        const message = `${file.path} is ${file.format}, but ${first.path} is ${first.format}.`;
        throw new InputError({ code: 'mixed-formats', message, hint: 'Choose the files of one format with a glob.' });
      }
      identified.push(file);
    } catch (error) {
      identified.push({ ...listed, format: 'csv', gzip: false, fault: faultOf(error) });
    }
  }
  return identified;
}

/** Adds the column that `key=value` folders make. As in Spark, it replaces one of that name in the files. */
function addPartition(description: Description, key: string, { name: table, options }: Reading): Description {
  const at = description.columns.findIndex(({ name }) => name.toLowerCase() === key.toLowerCase());
  const declared = options.columns?.find(({ name }) => nameKey(name) === nameKey(key));
  const spec = withGivenType({ name: key, ...declared, key: key.toLowerCase(), partition: true }, options);
  const profile = new ColumnProfile(spec, table, options);
  for (const { path, partition } of description.files) profile.add(partition?.[spec.key] ?? null, path, 0);
  profile.keepLabelsAsText();
  const { isSound: _, ...column } = profile.describe({ usedElsewhere: false, isDelimiter: true });
  const check = valueChecker(table, column);
  const files = description.files.map((file) => {
    const problem = check(file.partition?.[spec.key]);
    return problem ? { ...file, fault: located(file.path, 0, { ...problem, hint: undefined }) } : file;
  });
  return {
    ...description,
    files,
    columns: at < 0 ? [...description.columns, column] : description.columns.with(at, column),
  };
}
