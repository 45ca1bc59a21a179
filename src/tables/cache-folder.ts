import { chmod, mkdir, readdir, rm, stat, statfs } from 'node:fs/promises';
import { join } from 'node:path';
import { cachePath } from '../core/paths.ts';

const DEFAULT_MAX_BYTES = 10 * 2 ** 30;
/** A copy that was touched this recently may be about to be read by another process. */
const IN_USE_MS = 60_000;
/** A draft that has not grown for this long was left by a process that died. */
const ABANDONED_MS = 3_600_000;

export const cacheFolder = () => cachePath('columnar');

/** Least recently used first. */
async function cachedFiles() {
  const folder = cacheFolder();
  const names = await readdir(folder).catch(() => []);
  const files = names.map(async (name) => {
    const path = join(folder, name);
    const stats = await stat(path).catch(() => undefined);
    return stats ? [{ path, bytes: stats.size, idleMs: Date.now() - stats.mtimeMs }] : [];
  });
  return (await Promise.all(files)).flat().sort((a, b) => b.idleMs - a.idleMs);
}

const totalOf = (files: readonly Readonly<{ bytes: number }>[]) => files.reduce((sum, { bytes }) => sum + bytes, 0);

export async function cacheUsage(): Promise<{ folder: string; files: number; bytes: number }> {
  const files = await cachedFiles();
  return { folder: cacheFolder(), files: files.length, bytes: totalOf(files) };
}

export const clearCache = () => rm(cacheFolder(), { recursive: true, force: true });

/** Removes old copies until `bytes` more are within the limit and half of the disk's free space. Says if they are. */
export async function makeRoom(bytes: number): Promise<boolean> {
  const folder = cacheFolder();
  await mkdir(folder, { recursive: true, mode: 0o700 });
  await chmod(folder, 0o700);
  const files = await cachedFiles();
  const { bavail, bsize } = await statfs(folder);
  const limit = Math.min(
    Number(process.env.RIFFLE_CACHE_BYTES || DEFAULT_MAX_BYTES),
    (bavail * bsize + totalOf(files)) / 2,
  );
  if (!(bytes <= limit)) return false;
  let used = totalOf(files);
  for (const file of files) {
    const isAbandoned = file.path.endsWith('.draft') && file.idleMs > ABANDONED_MS;
    if (!isAbandoned && (used + bytes <= limit || file.idleMs < IN_USE_MS)) continue;
    await rm(file.path, { force: true });
    used -= file.bytes;
  }
  return used + bytes <= limit;
}
