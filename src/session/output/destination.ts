import { randomUUID } from 'node:crypto';
import { chmod, realpath, rename, rm, stat, writeFile } from 'node:fs/promises';
import { basename, dirname, join, resolve } from 'node:path';
import { getSystemErrorMap } from 'node:util';
import { EngineError, InputError, RiffleError } from '../../core/errors.ts';
import type { Settings } from '../../core/settings.ts';
import type { Table } from '../../plan/table.ts';

const statIfThere = (path: string) => stat(path).catch(() => undefined);

/** Has `write` fill a hidden file beside `path`, which takes the final name only when it is complete. */
export async function writeAtomically(path: string, write: (draft: string) => Promise<unknown>): Promise<void> {
  // A link is written through, not replaced.
  const target = await realPlaceOf(path);
  const draft = join(dirname(target), `.riffle-${randomUUID()}.tmp`);
  try {
    await writeFile(draft, '', { flag: 'wx' });
    const replaced = await statIfThere(target);
    if (replaced) await chmod(draft, replaced.mode | 0o200);
    await write(draft);
    await rename(draft, target);
  } catch (error) {
    await rm(draft, { force: true }).catch(() => {});
    // DuckDB knows only the draft's name.
    const reason = error instanceof RiffleError ? error.message.split(`${draft}": `)[1] : undefined;
    throw reason ? cannotWrite(path, reason.toLowerCase(), error) : writeFailure(error, path);
  }
}

/** Whether `path` is a device or a named pipe, which is written in place. */
export async function isStreamLike(path: string): Promise<boolean> {
  const found = await statIfThere(path);
  return found !== undefined && !found.isFile() && !found.isDirectory();
}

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
  const target = await statIfThere(path);
  if (target?.isDirectory() || path.endsWith('/') || path === '') {
    const hint = `Name a file, such as ${path.replace(/[^/]$/, '$&/')}result.csv.`;
    throw new InputError({ code: 'unwritable', message: `Cannot write "${path}": it is a folder.`, hint });
  }
  const place = await realPlaceOf(path);
  for (const input of await Promise.all(inputs.map(realPlaceOf))) {
    if (place !== input && !place.startsWith(`${input}/`)) continue;
    const fault = place === input ? 'it is an input' : `it would become a part of the input ${input}`;
    throw new InputError({
      code: 'output-is-input',
      message: `Cannot write ${path}: ${fault}.`,
      hint: 'Write the result elsewhere.',
    });
  }
}

/** One spelling of a path, with its links followed, whether or not the file exists yet. */
async function realPlaceOf(path: string): Promise<string> {
  if (path.includes('://'))
    return path
      .replace(/^\w+:\/\/[^/]*/, 'hdfs:')
      .replace(/\/+/g, '/')
      .replace(/\/$/, '');
  const inRealFolder = async () => join(await realpath(dirname(path)), basename(path));
  return realpath(path)
    .catch(inRealFolder)
    .catch(() => resolve(path));
}

const ignore = () => {};

/** Resolves when the stream has taken the data, so that a slow reader holds the writer back and no failure is missed. */
export function writeTo(
  stream: NodeJS.WritableStream,
  data: Buffer | string,
  destination: string,
  signal?: AbortSignal,
): Promise<void> {
  return new Promise((resolve, reject) => {
    const abort = () => reject(signal?.reason);
    signal?.addEventListener('abort', abort);
    // A failed write also emits `error`, which crashes the process if nothing listens.
    stream.once('error', ignore);
    stream.write(data, (error) => {
      signal?.removeEventListener('abort', abort);
      if (error) return reject(writeFailure(error, destination));
      stream.off('error', ignore);
      resolve();
    });
  });
}

/** Puts a system error into words. Any other error passes through. */
export function writeFailure(error: unknown, destination: string): unknown {
  const { errno, code } = error as NodeJS.ErrnoException;
  const reason = errno === undefined ? undefined : getSystemErrorMap().get(errno)?.[1];
  // A closed pipe is often no fault, which only the caller can tell.
  if (!reason || code === 'EPIPE') return error;
  return cannotWrite(destination, reason, error);
}

function cannotWrite(destination: string, reason: string, cause: unknown): RiffleError {
  const details = { message: `Cannot write ${destination}: ${reason}.`, cause };
  return /no space|quota|too large/.test(reason)
    ? new EngineError({ ...details, code: 'disk-full', hint: 'Free some space, or write to another disk.' })
    : new InputError({ ...details, code: 'unwritable' });
}
