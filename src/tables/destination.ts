// Keeps a result or a report from being written over, or into, a table.

import { posix } from 'node:path';
import { isAddress, isHdfs } from '../core/addresses.ts';
import { InputError } from '../core/errors.ts';
import type { Settings } from '../core/settings.ts';
import { realPlaceOf, statIfThere } from '../core/write-file.ts';
import type { Table } from '../plan/table.ts';
import { dataPathOf } from './catalog.ts';

/** Refuses a destination that would change a table of the settings, whether or not it is among those `read`. */
export async function checkAgainstTables(path: string, read: readonly Table[], settings: Settings): Promise<void> {
  await checkDestination(path, [...tablePaths(read, settings), ...(await keptInData(path, read, settings))]);
  const badRowFiles = Object.values(settings.tables ?? {}).flatMap(({ badRows }) => badRows ?? []);
  await checkDistinct(path, badRowFiles);
}

/** Bad rows are saved again on each run, so they may not go into the data folder at all. */
export const checkBadRowsFile = (path: string, read: readonly Table[], settings: Settings) =>
  checkDestination(path, [...tablePaths(read, settings), dataPathOf(settings) ?? []].flat());

const tablePaths = (read: readonly Table[], { tables = {} }: Settings) => [
  ...read.flatMap(({ source }) => [source.options?.path ?? [], source.files.map(({ path }) => path)].flat()),
  ...Object.values(tables).flatMap(({ path }) => path ?? []),
];

/** Nothing in the data folder may be replaced. A new file may go there, except into a table that is being read. */
async function keptInData(path: string, read: readonly Table[], settings: Settings): Promise<string[]> {
  const folder = dataPathOf(settings);
  if (!folder) return [];
  const isInside = (await placeOf(path)).startsWith(`${await placeOf(folder)}/`);
  const replaced = isInside && (await isFile(path, settings)) ? [path] : [];
  return [...replaced, ...['schemas.yaml', ...read.map(({ name }) => name)].map((name) => `${folder}/${name}`)];
}

async function isFile(path: string, settings: Settings): Promise<boolean> {
  if (!isHdfs(path)) return (await statIfThere(path))?.isFile() === true;
  const { Hdfs } = await import('../services/hdfs.ts');
  return (await (await Hdfs.open(settings)).stat(path))?.isFolder === false;
}

/** Refuses a destination that is one of `inputs` under any name, or that would become a part of one. */
export async function checkDestination(path: string, inputs: readonly string[]): Promise<void> {
  if (isAddress(path) && !isHdfs(path)) {
    const hint = 'Name a file on this machine, or an hdfs:// address.';
    throw new InputError({ code: 'unwritable', message: `Cannot write to ${path.split(':')[0]}:// addresses.`, hint });
  }
  const target = await statIfThere(path);
  if (target?.isDirectory() || path.endsWith('/') || path === '') {
    const hint = `Name a file, such as ${path.replace(/[^/]$/, '$&/')}result.csv.`;
    throw new InputError({ code: 'unwritable', message: `Cannot write "${path}": it is a folder.`, hint });
  }
  const place = await placeOf(path);
  const fault = (await Promise.all([...new Set(inputs)].map((input) => overlap(place, input)))).find(Boolean);
  if (!fault) return;
  const hint = 'Name a file somewhere else.';
  throw new InputError({ code: 'output-is-input', message: `Cannot write ${path}: ${fault}.`, hint });
}

/** Refuses a destination that the same run also writes as one of `outputs`. A device can take several. */
export async function checkDistinct(path: string, outputs: readonly string[]): Promise<void> {
  if ((await statIfThere(path))?.isFile() === false) return;
  if (!(await Promise.all(outputs.map(placeOf))).includes(await placeOf(path))) return;
  const hint = 'Give each output its own file.';
  throw new InputError({ code: 'same-output', message: `Cannot write ${path}: another output goes there.`, hint });
}

async function overlap(place: string, input: string): Promise<string | undefined> {
  const taken = await placeOf(input);
  if (place === taken) return 'it is an input';
  const isPart = place.startsWith(`${taken}/`) || (await matchesGlob(place, input));
  return isPart ? `it would become a part of ${taken}, which is an input` : undefined;
}

/** A path that exists as written is not a glob. A glob that matches a folder takes all that is in it. */
async function matchesGlob(place: string, pattern: string): Promise<boolean> {
  if (!/[*?[{]/.test(pattern) || (await statIfThere(pattern))) return false;
  const { default: picomatch } = await import('picomatch');
  const { base, glob } = picomatch.scan(pattern, { unescape: true });
  const folder = (await placeOf(base || '.')).replace(/\/?$/, '/');
  return glob !== '' && place.startsWith(folder) && picomatch([glob, `${glob}/**`])(place.slice(folder.length));
}

/** A name node has several spellings, so addresses are told apart by their paths alone. */
async function placeOf(path: string): Promise<string> {
  if (!isAddress(path)) return realPlaceOf(path);
  return `hdfs:${posix.resolve('/', path.replace(/^\w+:\/\/[^/]*/, ''))}`.replace(/\/$/, '');
}
