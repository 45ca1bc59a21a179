import { InputError } from '../../core/errors.ts';
import type { TableFile } from '../../plan/table-source.ts';
import { setOption } from '../faults.ts';
import type { Reading } from './contents.ts';
import type { ListedFile } from './listing.ts';

const UNSUPPORTED: readonly (readonly [start: string, kind: string])[] = [
  ['PK\x03\x04', 'a zip archive or an Excel workbook'],
  ['\xd0\xcf\x11\xe0', 'an Excel workbook'],
  ['BZh91AY', 'compressed with bzip2'],
  ['\x28\xb5\x2f\xfd', 'compressed with zstd'],
  ['\xfd7zXZ', 'compressed with xz'],
  ['Obj\x01', 'an Avro file'],
  ['ORC\n', 'an ORC file'],
  ['SEQ\x06', 'a SequenceFile'],
];

/** Tells a file's format from its first bytes and its name. */
export async function identify(file: ListedFile, { name: table, options, storage }: Reading): Promise<TableFile> {
  const start = (await storage.readRange(file.path, 0, Math.min(file.bytes, 16))).toString('latin1');
  const codec = /\.(deflate|snappy|lz4|lzo)$/.exec(file.path)?.[1];
  const [, kind = codec && `compressed with ${codec}`] = UNSUPPORTED.find(([magic]) => start.startsWith(magic)) ?? [];
  if (kind) {
    const hint = 'Tables are delimited text, JSON Lines or Parquet; text may be compressed with gzip.';
    throw new InputError({ code: 'unsupported-format', message: `${file.path} is ${kind}.`, hint });
  }
  if (options.encoding === undefined && /^(\xff\xfe|\xfe\xff)/.test(start)) {
    const hint = `Use ${setOption(table, 'encoding', start[0] === '\xff' ? 'utf-16le' : 'utf-16be')}.`;
    throw new InputError({ code: 'bad-encoding', message: `${file.path} has the UTF-16 encoding, not UTF-8.`, hint });
  }
  const gzip = start.startsWith('\x1f\x8b');
  const name = file.path.replace(/\.gz$/i, '');
  const isParquet = start.startsWith('PAR1\x15') || /\.parquet$/i.test(name);
  const isJson = /\.(json|jsonl|ndjson)$/i.test(name) || (!/\.[ct]sv$/i.test(name) && /^\s*\{\s*"/.test(start));
  const found = isParquet ? 'parquet' : isJson ? 'jsonl' : 'csv';
  const format = options.format === 'text' ? 'csv' : (options.format ?? found);
  // Every engine tells compression by the name alone.
  const isMisnamed = gzip !== file.path.endsWith('.gz') || /\.(bz2|zst)$/.test(file.path);
  const hasMark = format === 'jsonl' && start.startsWith('\xef\xbb\xbf');
  const irregular = isMisnamed
    ? 'a name that does not match its compression'
    : hasMark
      ? 'a byte order mark'
      : undefined;
  const encoding = new TextDecoder(options.encoding).encoding;
  if (format === 'parquet') return { ...file, format, gzip };
  return { ...file, format, gzip, irregular: encoding === 'utf-8' ? irregular : `the ${options.encoding} encoding` };
}
