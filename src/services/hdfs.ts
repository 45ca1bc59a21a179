import { randomUUID } from 'node:crypto';
import { createReadStream, createWriteStream } from 'node:fs';
import { posix } from 'node:path';
import type { Readable } from 'node:stream';
import { json } from 'node:stream/consumers';
import { pipeline } from 'node:stream/promises';
import { InputError } from '../core/errors.ts';
import type { Settings } from '../core/settings.ts';
import { type HadoopConf, readHadoopConf } from './hadoop-conf.ts';
import { callWebHdfs, type Operation, splitAddress } from './webhdfs.ts';

/** `path` is a whole `hdfs://HOST:PORT/...` address. */
export type HdfsEntry = Readonly<{ path: string; name: string; isFolder: boolean; bytes: number; modifiedMs: number }>;

type FileStatus = Readonly<{ pathSuffix: string; type: string; length: number; modificationTime: number }>;

/** Keeps a request within the length that the name node accepts. */
const PARTS_A_CALL = 20;

/** Files on HDFS, through WebHDFS, so that no JVM has to start. Addresses are plain text, not percent-encoded. */
export class Hdfs {
  readonly conf: HadoopConf;
  readonly #signal: AbortSignal | undefined;

  constructor(conf: HadoopConf, signal?: AbortSignal) {
    this.conf = conf;
    this.#signal = signal;
  }

  static async open(settings: Settings, signal?: AbortSignal): Promise<Hdfs> {
    return new Hdfs(await readHadoopConf(settings), signal);
  }

  /** Gives `hdfs:///path` its name node, and appends `names`. */
  resolve(address: string, ...names: string[]): string {
    const { root, path } = splitAddress(address, this.conf);
    return root + posix.resolve(posix.join(path, ...names));
  }

  async stat(address: string): Promise<HdfsEntry | undefined> {
    try {
      const reply = await this.#json<{ FileStatus: FileStatus }>(address, 'GET', { op: 'GETFILESTATUS' });
      return this.#entry(address, reply.FileStatus);
    } catch (error) {
      if (error instanceof InputError && error.code === 'hdfs-not-found') return undefined;
      throw error;
    }
  }

  /** A folder's entries by name, hidden ones included. A file lists itself. */
  async list(address: string): Promise<HdfsEntry[]> {
    const reply = await this.#json<{ FileStatuses: { FileStatus: FileStatus[] } }>(address, 'GET', {
      op: 'LISTSTATUS',
    });
    return reply.FileStatuses.FileStatus.map((status) => this.#entry(address, status));
  }

  /** The files and folders that match. An address that exists as written is not read as a pattern. */
  async glob(pattern: string): Promise<HdfsEntry[]> {
    const exact = await this.stat(pattern);
    if (exact) return [exact];
    const { default: picomatch } = await import('picomatch');
    const { root, path } = splitAddress(pattern, this.conf);
    const { base, glob } = picomatch.scan(path, { unescape: true });
    const start = glob && (await this.stat(root + (base || '/')));
    const depth = glob.includes('**') ? Number.POSITIVE_INFINITY : glob.split('/').filter(Boolean).length;
    if (!start) return [];
    const matches = picomatch(glob.replace(/\/$/, ''));
    const found = await this.walk(start.path, depth);
    return found.filter((entry) => matches(posix.relative(`/${start.path}`, `/${entry.path}`)));
  }

  /** Everything in a folder, down to `depth` levels. */
  async walk(address: string, depth = Number.POSITIVE_INFINITY): Promise<HdfsEntry[]> {
    const levels = [await this.list(address)];
    for (const { path, isFolder } of depth > 1 ? levels.flat() : []) {
      if (isFolder) levels.push(await this.walk(path, depth - 1));
    }
    return levels.flat();
  }

  /** A file's bytes, or `length` of them from `offset`. */
  read(address: string, range: Readonly<{ offset?: number; length?: number }> = {}): Promise<Readable> {
    return this.#call(address, { method: 'GET', query: { op: 'OPEN', ...range } });
  }

  async download(address: string, localFile: string): Promise<void> {
    await pipeline(await this.read(address), createWriteStream(localFile), { signal: this.#signal });
  }

  /** Replaces or creates a file, with its folders. It appears whole or not at all. */
  async write(address: string, body: () => Readable): Promise<void> {
    await this.requireNoFolder(address);
    await this.#write(address, body, (draft) => this.replace(draft, address));
  }

  upload(localFile: string, address: string): Promise<void> {
    return this.write(address, () => createReadStream(localFile));
  }

  /** Writes a file unless it exists. Of several writers at once the first wins, and its file is never touched again. */
  async writeOnce(address: string, body: () => Readable): Promise<void> {
    if (!(await this.stat(address))) await this.#write(address, body, (draft) => this.rename(draft, address));
  }

  /** Refuses to write a file where a folder is. */
  async requireNoFolder(address: string): Promise<void> {
    if (!(await this.stat(address))?.isFolder) return;
    const hint = `Name a file, such as ${this.resolve(address, 'result.csv')}.`;
    throw new InputError({ code: 'unwritable', message: `Cannot write ${address}: it is a folder.`, hint });
  }

  /** Makes a folder and its parents; `permission` is octal text. */
  async makeFolder(address: string, permission?: string): Promise<void> {
    await this.#json(address, 'PUT', { op: 'MKDIRS', permission });
  }

  /** Moves a file or folder to a name that is free, and says whether it was. */
  async rename(from: string, to: string): Promise<boolean> {
    try {
      await this.#move(from, to, 'NONE');
      return true;
    } catch (error) {
      if (error instanceof InputError && error.code === 'hdfs-exists') return false;
      throw error;
    }
  }

  /** Moves a file over another in one step. */
  replace(from: string, to: string): Promise<void> {
    return this.#move(from, to, 'OVERWRITE');
  }

  /** Moves the blocks of `parts` to the end of `file`. All are in one folder, whose path has no comma. */
  async concatenate(file: string, parts: readonly string[]): Promise<void> {
    const paths = parts.map((part) => splitAddress(part, this.conf).path);
    while (paths.length > 0) {
      const sources = paths.splice(0, PARTS_A_CALL).join(',');
      (await this.#call(file, { method: 'POST', query: { op: 'CONCAT', sources } })).resume();
    }
  }

  /** Removes a file, or a folder with all in it, if it exists. */
  async delete(address: string): Promise<void> {
    await this.#json(address, 'DELETE', { op: 'DELETE', recursive: true });
  }

  async #write(address: string, body: Operation['body'], publish: (draft: string) => Promise<unknown>): Promise<void> {
    const draft = this.resolve(address, '..', `.riffle-${randomUUID()}`);
    try {
      (await this.#call(draft, { method: 'PUT', query: { op: 'CREATE' }, body })).resume();
      await publish(draft);
    } finally {
      // Not bound to the signal, which may be what ended the write.
      await new Hdfs(this.conf).delete(draft).catch(() => {});
    }
  }

  async #move(from: string, to: string, renameoptions: string): Promise<void> {
    const destination = splitAddress(to, this.conf).path;
    (await this.#call(from, { method: 'PUT', query: { op: 'RENAME', destination, renameoptions } })).resume();
  }

  #entry(parent: string, { pathSuffix, type, length, modificationTime }: FileStatus): HdfsEntry {
    const path = this.resolve(parent, pathSuffix);
    const isFolder = type === 'DIRECTORY';
    return { path, name: posix.basename(path), isFolder, bytes: length, modifiedMs: modificationTime };
  }

  #call(address: string, operation: Operation) {
    return callWebHdfs(address, operation, this.conf, this.#signal);
  }

  async #json<T>(address: string, method: Operation['method'], query: Operation['query']): Promise<T> {
    return (await json(await this.#call(address, { method, query }))) as T;
  }
}
