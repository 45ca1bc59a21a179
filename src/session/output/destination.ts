// Keeps a result from being written over, or into, what the query reads.
import { isAddress, isHdfs } from '../../core/addresses.ts';
import { InputError } from '../../core/errors.ts';
import type { Settings } from '../../core/settings.ts';
import { realPlaceOf, statIfThere } from '../../core/write-file.ts';
import type { Table } from '../../plan/table.ts';

/** The files of these tables, the folders that they come from, and the file that gives their types. */
export function inputsOf(tables: readonly Table[], { data, tables: named = {} }: Settings): string[] {
  const isRead = (name: string) => tables.some((table) => table.name.toLowerCase() === name.toLowerCase());
  return [
    ...tables.flatMap(({ source }) => source.files.map(({ path }) => path)),
    ...Object.entries(named).flatMap(([name, { path = [] }]) => (isRead(name) ? path : [])),
    ...(data
      ? ['schemas.yaml', ...tables.map(({ name }) => name)].map((name) => `${data.replace(/\/$/, '')}/${name}`)
      : []),
  ];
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
  for (const input of await Promise.all(inputs.map(placeOf))) {
    if (place !== input && !place.startsWith(`${input}/`)) continue;
    const fault = place === input ? 'it is an input' : `it would become a part of the input ${input}`;
    throw new InputError({
      code: 'output-is-input',
      message: `Cannot write ${path}: ${fault}.`,
      hint: 'Write the result elsewhere.',
    });
  }
}

/** A name node has several spellings, so addresses are told apart by their paths alone. */
async function placeOf(path: string): Promise<string> {
  if (!isAddress(path)) return realPlaceOf(path);
  return path
    .replace(/^\w+:\/\/[^/]*/, 'hdfs:')
    .replace(/\/+/g, '/')
    .replace(/\/$/, '');
}
