import { isAscii, isUtf8 } from 'node:buffer';
import type { CsvLayout, TableFile } from '../plan/table-source.ts';
import { bytesOf, MAX_LINE_CHARS } from './files/contents.ts';
import type { Storage } from './files/storage.ts';
import { remember } from './memory.ts';
import { escapeRegExp } from './values/datetimes.ts';

/** `hazard` is what Hadoop and Spark would misread without an error. */
export type LineReport = Readonly<{ hazard?: string; regular?: CsvLayout['regular']; ascii?: boolean }>;

const reports = new Map<string, LineReport>();

/**
 * Looks through a whole file before an engine reads it line by line. This takes no field apart, so it is many times
 * faster than they are. `countFields` also tries to prove the rows regular.
 */
export async function inspectLines(file: TableFile, storage: Storage, countFields: boolean): Promise<LineReport> {
  const key = JSON.stringify([file.path, file.stamp, file.csv, countFields]);
  const report = reports.get(key) ?? (await inspect(file, storage, countFields));
  if (file.stamp) remember(reports, key, report, 10_000);
  return report;
}

async function inspect(file: TableFile, storage: Storage, countFields: boolean): Promise<LineReport> {
  const { csv } = file;
  const quoting = csv?.quote ? regularQuoting(csv) : undefined;
  const header = csv?.header;
  let rows = csv && countFields ? regularRows(csv) : undefined;
  let [isQuoted, headers, ascii] = [false, 0, true];
  for await (const lines of wholeLines(file, storage)) {
    if (lines.length > 4 * MAX_LINE_CHARS) return { hazard: 'very long lines' };
    ascii &&= isAscii(lines);
    if (!ascii && !isUtf8(lines)) return { hazard: 'bytes that are not UTF-8' };
    if (lines.includes(0)) return { hazard: 'NUL characters' };
    const hasQuote = csv !== undefined && csv.quote !== '' && lines.includes(csv.quote);
    const text = hasQuote || rows ? lines.toString('latin1') : '';
    if (rows && rows.exec(text)?.[0].length !== text.length) rows = undefined;
    if (hasQuote && !rows && !quoting?.test(text))
      return { hazard: 'line breaks inside quotes, or text beside quotes' };
    isQuoted ||= hasQuote;
    if (rows && header && lines.includes(header))
      headers += lines.indexOf(header) === lines.lastIndexOf(header) ? 1 : 2;
  }
  return { regular: rows && (isQuoted || headers > 1 ? 'quoted' : 'unquoted'), ascii };
}

/** A file's bytes in pieces that end with a line, unless the line is too long to wait for. */
async function* wholeLines(file: TableFile, storage: Storage): AsyncGenerator<Buffer> {
  let rest: Buffer | undefined;
  for await (const chunk of bytesOf(file, storage)) {
    const bytes = rest ? chunk : withoutByteOrderMark(chunk);
    const [first, last] = [bytes.indexOf('\n') + 1, bytes.lastIndexOf('\n') + 1];
    const joined = Buffer.concat([rest ?? Buffer.alloc(0), bytes.subarray(0, first || undefined)]);
    if (first > 0 || joined.length > 4 * MAX_LINE_CHARS) yield* [joined, bytes.subarray(first, last)];
    rest = first > 0 ? bytes.subarray(last) : joined;
  }
  if (rest) yield rest;
}

const withoutByteOrderMark = (bytes: Buffer) => bytes.subarray(bytes.toString('utf8', 0, 3) === '\ufeff' ? 3 : 0);

/** Matches as many lines as it can that are empty, or rows of the right width that are not blank. */
function regularRows({ delimiter, quote, width }: CsvLayout): RegExp | undefined {
  if (Buffer.byteLength(delimiter) > 1) return undefined;
  const [d, q] = [delimiter, quote].map((mark) => mark && `\\x${Buffer.from(mark).toString('hex')}`);
  const inside = `[^${q}\\r\\n]*`;
  const field = q ? `(?:${q}${inside}(?:${q}${q}${inside})*${q}|[^${d}${q}\\r\\n]*)` : `[^${d}\\r\\n]*`;
  const row = `(?![\\x01-\\x09\\x0b\\x0c\\x0e- ${d}]*(?:[\\r\\n]|$))${field}(?:${d}${field}){${width - 1}}`;
  return new RegExp(`^(?:${row}(?:\\r?\\n|$)|\\r?\\n)*`);
}

/** Matches lines in which every quote either belongs to a quoted field on one line, or is inside an unquoted one. */
function regularQuoting(csv: CsvLayout): RegExp {
  const [quote, delimiter] = [escapeRegExp(csv.quote), escapeRegExp(Buffer.from(csv.delimiter).toString('latin1'))];
  const edge = `${delimiter}|[\\r\\n]`;
  const inside = `[^${quote}\\r\\n]*`;
  const field = `(?<=^|${edge})${quote}${inside}(?:${quote}${quote}${inside})*${quote}(?=$|${edge})`;
  const stray = `(?<!(?:^|${edge}) *|${quote})${quote}+(?!${quote})`;
  return new RegExp(`^[^${quote}]*(?:(?:${field}|${stray})[^${quote}]*)*$`);
}
