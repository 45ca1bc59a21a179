import { writeFile } from 'node:fs/promises';
import { Readable } from 'node:stream';
import { isHdfs } from '../../core/addresses.ts';
import type { Settings } from '../../core/settings.ts';
import { writeAtomically } from '../../core/write-file.ts';
import { isGzipName } from './formats.ts';

/** Saves a report or the like as `Result.save` does rows: whole or not at all, on HDFS too, and compressed if `.gz`. */
export async function saveText(path: string, text: string, settings: Settings): Promise<void> {
  const bytes = isGzipName(path) ? (await import('node:zlib')).gzipSync(text) : Buffer.from(text);
  if (!isHdfs(path)) return writeAtomically(path, (file) => writeFile(file, bytes));
  const { Hdfs } = await import('../../services/hdfs.ts');
  await (await Hdfs.open(settings)).write(path, () => Readable.from([bytes]));
}
