import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';

/** A file that ships in the package. This module is two folders deep both as source and when built. */
export const packagePath = (...parts: string[]) => join(fileURLToPath(new URL('../..', import.meta.url)), ...parts);

/** A place in the user's cache folder, which holds installed services and columnar copies. */
export function cachePath(...parts: string[]): string {
  const { RIFFLE_CACHE_DIR, XDG_CACHE_HOME } = process.env;
  return resolve(RIFFLE_CACHE_DIR || join(XDG_CACHE_HOME || join(homedir(), '.cache'), 'riffle'), ...parts);
}
