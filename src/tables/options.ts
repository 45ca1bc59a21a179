import type { TableOptions } from '../core/settings.ts';
import { badOption, shown } from './faults.ts';
import { dateSpelling } from './values/datetimes.ts';

/** Ways to write the delimiters that are hard to type. */
const DELIMITERS = new Map([
  ...['tab', '\\t'].map((name) => [name, '\t'] as const),
  ...['ctrl-a', '^a', '\\001', '\\x01', '\\u0001'].map((name) => [name, '\x01'] as const),
  ...Object.entries({ comma: ',', semicolon: ';', pipe: '|', space: ' ' }),
]);

export const spelledDelimiter = (given: string) => DELIMITERS.get(given.toLowerCase()) ?? given;

/** Refuses options that cannot work, and spells out the delimiter. */
export function checkOptions(table: string, options: TableOptions): TableOptions {
  const { quote = '"', escape: escapeMark, encoding, dateFormat, timestampFormat, columns = [], format } = options;
  const delimiter = options.delimiter && spelledDelimiter(options.delimiter);
  const refuse = (message: string) => badOption(table, message);
  if (delimiter !== undefined && (!/^[^\0\r\n\\]+$/.test(delimiter) || Buffer.byteLength(delimiter) > 4)) {
    throw refuse(`The delimiter ${shown(delimiter)} must be one to four bytes, with no line end or backslash.`);
  }
  if (!/^[!-/:-@[\]^`{-~]?$/.test(quote) || (quote && delimiter?.includes(quote))) {
    throw refuse(`The quote ${shown(quote)} must be empty, or one punctuation mark that is not the delimiter.`);
  }
  if (![undefined, quote, '\\'].includes(escapeMark)) throw refuse('The escape must be the quote or a backslash.');
  try {
    new TextDecoder(encoding);
  } catch {
    throw refuse(
      `There is no encoding ${shown(encoding ?? '')}. Some are latin1, windows-1251, shift_jis and utf-16le.`,
    );
  }
  dateSpelling('date', dateFormat);
  dateSpelling('timestamp', timestampFormat);
  const names = columns.map(({ name }) => name.toLowerCase());
  const twice = names.find((name, i) => names.indexOf(name) !== i);
  if (twice !== undefined) throw refuse(`Column ${twice} is declared twice.`);
  if (format === 'text' && columns.length > 1) throw refuse('A table of plain text has one column.');
  return { ...options, delimiter };
}
