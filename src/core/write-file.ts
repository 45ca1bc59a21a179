import { randomUUID } from 'node:crypto';
import { chmod, realpath, rename, rm, stat, writeFile } from 'node:fs/promises';
import { basename, dirname, join, resolve } from 'node:path';
import { getSystemErrorMap } from 'node:util';
import { EngineError, InputError, RiffleError } from './errors.ts';

export const statIfThere = (path: string) => stat(path).catch(() => undefined);

/** One spelling of a path, with its links followed, whether or not the file exists yet. */
export function realPlaceOf(path: string): Promise<string> {
  const inRealFolder = async () => join(await realpath(dirname(path)), basename(path));
  return realpath(path)
    .catch(inRealFolder)
    .catch(() => resolve(path));
}

/**
 * Has `write` fill a hidden file beside `path`, which takes the final name only when it is complete.
 * A device or a named pipe must not be replaced, so `write` gets that itself, and is told so.
 */
export async function writeAtomically(
  path: string,
  write: (file: string, isDevice: boolean) => Promise<unknown>,
): Promise<void> {
  const replaced = await statIfThere(path);
  if (replaced && !replaced.isFile() && !replaced.isDirectory()) {
    await write(path, true).catch((error) => Promise.reject(writeFailure(error, path)));
    return;
  }
  // A link is written through, not replaced.
  const target = await realPlaceOf(path);
  const draft = join(dirname(target), `.riffle-${randomUUID()}.tmp`);
  try {
    // Only a replacement is made beforehand, because ext4 is slow to close a file that has been opened twice.
    if (replaced) await writeFile(draft, '', { flag: 'wx' }).then(() => chmod(draft, replaced.mode | 0o200));
    await write(draft, false);
    await rename(draft, target);
  } catch (error) {
    await rm(draft, { force: true }).catch(() => {});
    // DuckDB knows only the draft's name.
    const reason = error instanceof RiffleError ? error.message.split(`${draft}": `)[1] : undefined;
    throw reason ? cannotWrite(path, reason.toLowerCase(), error) : writeFailure(error, path);
  }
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
