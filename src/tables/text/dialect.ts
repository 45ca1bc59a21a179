import type { TableOptions } from '../../core/settings.ts';
import type { CsvDialect } from '../../plan/table-source.ts';
import type { Head } from '../files/contents.ts';
import { type CsvRecord, CsvRecords, isBlank } from './csv-records.ts';
import { findHeader, type HeaderRules } from './header.ts';

/** Rarer characters come first: when two cut a file equally well, the rarer is hardly there by chance. */
export const DELIMITERS: readonly string[] = ['\x01', '\t', ';', '|', ',', '::'];
const LOOKED_AT_LINES = 100;

/** Plain text is one column, cut by a control character that text does not hold. */
export const PLAIN_TEXT: CsvDialect = { delimiter: '\x1f', quote: '', escape: '', padded: false };

/** The first records of a file under one dialect. `width` is the usual number of fields, and `share` how usual. */
export type Cut = Readonly<{
  dialect: CsvDialect;
  records: readonly CsvRecord[];
  width: number;
  share: number;
  isClean: boolean;
}>;

/** Finds the dialect that cuts the start of a file best. */
export function sniffDialect(head: Head, rules: HeaderRules): Cut {
  const { options } = rules;
  const text = firstLines(head.text, LOOKED_AT_LINES + (options.skip ?? 0));
  const isWhole = head.whole && text.length === head.text.length;
  const cutBy = (delimiter: string) => cutWith(delimiter, text, isWhole, options);
  const told = options.delimiter ?? /^"?sep=(.)"?[,;\t]*[\r\n]/i.exec(text)?.[1];
  if (told) return cutBy(told);
  const cuts = DELIMITERS.filter((delimiter) => text.includes(delimiter)).map(cutBy);
  const wanted = rules.declared?.length;
  const merit = (cut: Cut) => cut.share + (cut.width === wanted ? 0.5 : 0) + (cut.isClean ? 0.25 : 0);
  // A delimiter that the first row lacks is in the values of a single column, unless that row is a title.
  const startsWide = (cut: Cut) => (findHeader(cut, rules).first?.fields.length ?? 0) > 1;
  const [best] = cuts.filter(startsWide).sort((a, b) => merit(b) - merit(a) || b.width - a.width);
  return best ?? cutBy(',');
}

function firstLines(text: string, count: number): string {
  const ends = /\r\n?|\n/g;
  for (let line = 0; line < count; line++) if (!ends.test(text)) return text;
  return text.slice(0, ends.lastIndex);
}

function cutWith(delimiter: string, text: string, isWhole: boolean, options: TableOptions): Cut {
  // Hive's own format has no quoting.
  const quote = options.quote ?? (delimiter === '\x01' ? '' : '"');
  const cutAs = (dialect: CsvDialect) => cut(dialect, text, isWhole, options.skip);
  let best = cutAs({ delimiter, quote, escape: options.escape ?? quote, padded: false });
  if (!best.isClean && options.escape === undefined && text.includes(`\\${quote}`)) {
    const escaped = cutAs({ ...best.dialect, escape: '\\' });
    if (escaped.isClean) best = escaped;
  }
  return isPadded(best) ? { ...cutAs({ ...best.dialect, padded: true }), isClean: true } : best;
}

function cut(dialect: CsvDialect, text: string, isWhole: boolean, skip = 0): Cut {
  const reader = new CsvRecords(dialect, skip);
  const records = reader.push(text, isWhole);
  const rows = records.filter((record) => !isBlank(record));
  const counts = new Map<number, number>();
  for (const { fields } of rows) counts.set(fields.length, (counts.get(fields.length) ?? 0) + 1);
  const [[width, count] = [1, 0]] = [...counts].sort(([a, countA], [b, countB]) => countB - countA || b - a);
  const isClean = !reader.quirks.has('loose quotes') && !records.some(({ flaw }) => flaw);
  return { dialect, records, width, share: width > 1 ? count / rows.length : 0, isClean };
}

/** Whether a space follows every delimiter that has an unquoted value after it. */
function isPadded({ records, width, dialect: { delimiter } }: Cut): boolean {
  const rows = records.filter((record) => record.fields.length === width && !isBlank(record));
  const laterFields = ({ text }: CsvRecord) =>
    text
      .replace(/"[^"]*"/g, '"')
      .split(delimiter)
      .slice(1);
  const [first = [], ...others] = rows.map(laterFields);
  const isFieldPadded = (field: string) => /^( |"|$)/.test(field);
  return others.length > 0 && first.some((field) => field[0] === ' ') && [first, ...others].flat().every(isFieldPadded);
}
