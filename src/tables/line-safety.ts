import { isUtf8 } from 'node:buffer';
import type { CsvLayout, TableFile } from '../plan/table-source.ts';
import { bytesOf, MAX_LINE_CHARS } from './files/contents.ts';
import type { Storage } from './files/storage.ts';
import { remember } from './memory.ts';
import { escapeRegExp } from './values/datetimes.ts';

const verdicts = new Map<string, string | undefined>();

/**
 * Looks through a whole file for what Hadoop and Spark would misread without an error, and names it. This takes no
 * field apart, so it is many times faster than they are.
 */
export async function findLineHazard(file: TableFile, storage: Storage): Promise<string | undefined> {
  const key = JSON.stringify([file.path, file.stamp, file.csv]);
  if (verdicts.has(key)) return verdicts.get(key);
  const verdict = await search(file, storage);
  if (file.stamp) remember(verdicts, key, verdict, 10_000);
  return verdict;
}

async function search(file: TableFile, storage: Storage): Promise<string | undefined> {
  const hazardIn = hazardFinder(file.csv);
  let rest: Buffer | undefined;
  for await (const chunk of bytesOf(file, storage)) {
    const bytes = rest ? chunk : withoutByteOrderMark(chunk);
    const [first, last] = [bytes.indexOf('\n') + 1, bytes.lastIndexOf('\n') + 1];
    const joined = Buffer.concat([rest ?? Buffer.alloc(0), bytes.subarray(0, first || undefined)]);
    const hazard = first > 0 ? (hazardIn(joined) ?? hazardIn(bytes.subarray(first, last))) : undefined;
    if (hazard) return hazard;
    rest = first > 0 ? bytes.subarray(last) : joined;
    if (rest.length > 4 * MAX_LINE_CHARS) return 'very long lines';
  }
  return rest && hazardIn(rest);
}

const withoutByteOrderMark = (bytes: Buffer) => bytes.subarray(bytes.toString('utf8', 0, 3) === '\ufeff' ? 3 : 0);

function hazardFinder(csv: CsvLayout | undefined): (lines: Buffer) => string | undefined {
  const regular = csv?.quote ? regularQuoting(csv) : undefined;
  return (lines) => {
    if (!isUtf8(lines)) return 'bytes that are not UTF-8';
    if (lines.includes(0)) return 'NUL characters';
    const isOdd = regular && csv && lines.includes(csv.quote) && !regular.test(lines.toString('latin1'));
    return isOdd ? 'line breaks inside quotes, or text beside quotes' : undefined;
  };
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
