import { createHash } from 'node:crypto';
import { createReadStream } from 'node:fs';
import { mkdir, realpath, symlink } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { Readable } from 'node:stream';
import { create } from 'tar';
import { glob } from 'tinyglobby';
import { packagePath } from '../../../core/paths.ts';
import type { Hdfs } from '../../../services/hdfs.ts';

/** The name under which a container sees the unpacked archive. */
export const RUNTIME_LINK = 'riffle-runtime';
export const TASK_COMMAND = [`${RUNTIME_LINK}/node`, `${RUNTIME_LINK}/task.cjs`];

/**
 * Puts Node, the task program and DuckDB into `folder` as one archive named by its content, and gives its address.
 * YARN keeps it unpacked on each worker, so neither the upload nor the download is repeated.
 */
export async function shipRuntime(hdfs: Hdfs, folder: string, staging: string): Promise<string> {
  const files = await runtimeFiles();
  const hash = createHash('sha256');
  for (const [name, path] of files) {
    hash.update(`${name}\0`);
    for await (const chunk of createReadStream(path, { highWaterMark: 2 ** 20 })) hash.update(chunk);
    await mkdir(dirname(join(staging, name)), { recursive: true });
    await symlink(path, join(staging, name));
  }
  const address = hdfs.resolve(folder, `runtime-${hash.digest('hex').slice(0, 24)}.tar`);
  const archive = () => create({ cwd: staging, follow: true, portable: true, strict: true }, [...files.keys()]);
  await hdfs.writeOnce(address, () => Readable.from(archive()));
  return address;
}

/** Each file's name in the archive, and its place on this machine. */
async function runtimeFiles(): Promise<Map<string, string>> {
  const files = new Map([
    ['node', await realpath(process.execPath)],
    ['task.cjs', packagePath('dist', 'lib', 'task.cjs')],
  ]);
  // Each of these packages depends on the one after it, which a package manager may have put anywhere.
  const locate = (name: string, from: string) => createRequire(from).resolve(`${name}/package.json`);
  let from = locate('@duckdb/node-api', import.meta.url);
  for (const name of ['@duckdb/node-bindings', `@duckdb/node-bindings-${process.platform}-${process.arch}`]) {
    from = locate(name, from);
    const cwd = dirname(from);
    for (const file of (await glob('*', { cwd })).sort()) files.set(`node_modules/${name}/${file}`, join(cwd, file));
  }
  return files;
}
