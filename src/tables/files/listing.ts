import { unescape as decodePercents } from 'node:querystring';
import { InputError } from '../../core/errors.ts';
import type { TableFile } from '../../plan/table-source.ts';
import type { Entry, Storage } from './storage.ts';

export type ListedFile = Pick<TableFile, 'path' | 'bytes' | 'stamp' | 'partition'>;
/** `partitionKeys` are spelled as in the folder names, outermost first. */
export type Listing = Readonly<{ files: readonly ListedFile[]; partitionKeys: readonly string[] }>;

const MAX_FILES = 100_000;
const MAX_DEPTH = 32;

/** What people and their tools leave beside data. */
export const isClutter = (name: string) =>
  /^(readme|license)(\.(md|txt))?$|^(thumbs\.db|desktop\.ini)$|^~\$|\.(ya?ml|crc|_COPYING_)$|~$|_\$folder\$$/i.test(
    name,
  );

/** Finds the files under some paths or globs, each once. Empty files are left out. */
export async function listFiles(paths: readonly string[], storage: Storage): Promise<Listing> {
  const files = new Map<string, ListedFile>();
  const keys = new Map<string, string>();

  function add({ path, bytes, stamp }: Entry, folders: readonly string[]) {
    if (bytes < 0) throw refusal('not-a-file', `${path} is not a regular file.`, 'Save it to a file first.');
    const pairs = folders.flatMap(partitionOf);
    for (const [key] of pairs) if (!keys.has(key.toLowerCase())) keys.set(key.toLowerCase(), key);
    const partition = Object.fromEntries(pairs.map(([key, value]) => [key.toLowerCase(), value]));
    if (bytes > 0 && !files.has(path)) files.set(path, { path, bytes, stamp, partition });
    if (files.size > MAX_FILES) throw refusal('too-many-files', `${paths[0]} has more than ${MAX_FILES} files.`);
  }

  async function visit(entry: Entry, folders: readonly string[]) {
    storage.signal.throwIfAborted();
    if (!entry.isFolder) return add(entry, folders);
    if (folders.length > MAX_DEPTH) throw refusal('too-deep', `${entry.path} is over ${MAX_DEPTH} folders deep.`);
    for (const child of await storage.list(entry.path)) {
      if (!isClutter(child.name)) await visit(child, child.isFolder ? [...folders, child.name] : folders);
    }
  }

  for (const path of paths) {
    const entries = await storage.find(path);
    if (entries.length === 0) throw refusal('no-such-file', `There is no file or folder ${path}.`);
    for (const entry of entries) {
      const matched = matchedNames(path, entry);
      if (matched.some((name) => /^_[^=]*$/.test(name))) continue;
      await visit(entry, entry.isFolder ? matched : matched.slice(0, -1));
    }
  }
  return { files: [...files.values()], partitionKeys: [...keys.values()] };
}

const refusal = (code: string, message: string, hint?: string) => new InputError({ code, message, hint });

/** The names at the end of an entry's path that a glob matched, as opposed to those that the user spelled out. */
function matchedNames(pattern: string, entry: Entry): string[] {
  const [wanted, names] = [pattern.split('/').filter(Boolean), entry.path.split('/').filter(Boolean)];
  const firstWild = wanted.findIndex((name) => /[*?[{]/.test(name) && !names.includes(name));
  if (firstWild < 0) return [];
  return names.slice(wanted.includes('**') ? firstWild : firstWild - wanted.length);
}

function partitionOf(folder: string): [key: string, value: string | null][] {
  const [, key, value] = /^([^=]+)=(.*)$/s.exec(folder) ?? [];
  if (!key) return [];
  return [[decodePercents(key), value && value !== '__HIVE_DEFAULT_PARTITION__' ? decodePercents(value) : null]];
}
