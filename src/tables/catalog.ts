import { isHdfs } from '../core/addresses.ts';
import { InputError } from '../core/errors.ts';
import type { Settings, TableOptions } from '../core/settings.ts';
import type { Workspace } from '../embedded/workspace.ts';
import type { Catalog, Table } from '../plan/table.ts';
import { describeTable } from './describe.ts';
import { isClutter } from './files/listing.ts';
import { type Entry, Storage } from './files/storage.ts';
import { remember } from './memory.ts';
import { checkOptions } from './options.ts';
import type { Schemas } from './schemas.ts';

type DataFolder = Readonly<{ entries: readonly Entry[]; schemaFile?: Entry }>;

const MAX_SCHEMAS_BYTES = 2 ** 22;
const parsedSchemas = new Map<string, Schemas>();

const stemOf = ({ name, isFolder }: Entry) => (isFolder ? name : name.replace(/(\.[^.]+?)?(\.gz)?$/i, ''));

/** The tables of the data folder and of the settings. Nothing is read until a table is asked for. */
export function openCatalog(settings: Settings, workspace: Workspace): Catalog {
  const cluster = { hadoop: settings.hadoop, pathconfig: settings.pathconfig };
  const storage = new Storage(cluster, workspace.signal);
  const given = Object.entries(settings.tables ?? {});
  const opened = new Map<string, Promise<Table | undefined>>();
  let listed: Promise<DataFolder> | undefined;
  const dataFolder = () => {
    listed ??= readDataFolder(dataPathOf(settings), storage);
    return listed;
  };

  async function open(wanted: string): Promise<Table | undefined> {
    const mentions = given.filter(([name]) => name.toLowerCase() === wanted);
    const own: TableOptions = Object.assign({}, ...mentions.map(([, options]) => options));
    const { entries, schemaFile } = own.path && own.columns ? { entries: [] } : await dataFolder();
    const entry = own.path ? undefined : entryNamed(wanted, entries);
    const path = own.path ?? entry?.path;
    if (!path) return undefined;
    const name = entry ? stemOf(entry) : (mentions[0]?.[0] ?? wanted);
    const columns = own.columns ?? (schemaFile && (await readSchemas(schemaFile, storage)).get(wanted)?.());
    const options = checkOptions(name, { ...own, path, columns });
    return describeTable({ name, options, cluster: [path].flat().some(isHdfs) ? cluster : undefined }, workspace);
  }

  return {
    async names() {
      const names = [
        ...(await dataFolder()).entries.map(stemOf),
        ...given.flatMap(([name, { path }]) => (path ? name : [])),
      ];
      return [...new Map(names.map((name) => [name.toLowerCase(), name])).values()].sort();
    },
    table(name) {
      const key = name.toLowerCase();
      const table = opened.get(key) ?? open(key);
      opened.set(key, table);
      return table;
    },
  };
}

/** `input_dir` is on the cluster's file system, where `pathconfig` names one. */
export function dataPathOf({ data, pathconfig: { input_dir: folder, host_ip_port: cluster } = {} }: Settings) {
  if (data !== undefined || folder === undefined) return data;
  if (folder.startsWith('file:')) return folder.replace(/^file:(\/\/)?/, '');
  const isOnCluster = cluster !== undefined && !cluster.startsWith('file:') && !isHdfs(folder);
  return isOnCluster ? `hdfs:///${folder.replace(/^\/+/, '')}` : folder;
}

async function readDataFolder(path: string | undefined, storage: Storage): Promise<DataFolder> {
  if (path === undefined) return { entries: [] };
  const [folder, another] = await storage.find(path);
  if (!folder?.isFolder || another) {
    const hint = 'The data folder holds one file or folder for each table. For a single file, use --table NAME=PATH.';
    throw new InputError({ code: 'no-such-file', message: `There is no folder ${path}.`, hint });
  }
  const entries = await storage.list(folder.path);
  return {
    entries: entries.filter(({ name }) => !isClutter(name)),
    schemaFile: entries.find(({ name }) => /^schemas\.ya?ml$/i.test(name)),
  };
}

function entryNamed(name: string, entries: readonly Entry[]): Entry | undefined {
  const [entry, ...others] = entries.filter((candidate) => stemOf(candidate).toLowerCase() === name);
  if (!entry || others.length === 0) return entry;
  const message = `Table ${name} could be ${[entry, ...others].map(({ path }) => path).join(' or ')}.`;
  throw new InputError({ code: 'ambiguous-table', message, hint: `Choose one with --table ${name}=PATH.` });
}

async function readSchemas({ path, bytes }: Entry, storage: Storage): Promise<Schemas> {
  if (bytes > MAX_SCHEMAS_BYTES) throw new InputError({ code: 'bad-schema', message: `${path} is larger than 4 MiB.` });
  const text = new TextDecoder().decode(await storage.readRange(path, 0, bytes));
  const key = `${path}\n${text}`;
  const schemas = parsedSchemas.get(key) ?? (await import('./schemas.ts')).parseSchemas(text, path);
  remember(parsedSchemas, key, schemas);
  return schemas;
}
