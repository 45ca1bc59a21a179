import { extname } from 'node:path';
import { InputError, spellingHint } from '../../core/errors.ts';
import { duckdbName, duckdbString } from '../../core/quote.ts';
import type { Field } from '../../core/types.ts';
import { type Line, lineSql, separated } from '../../embedded/line.ts';
import { mayHoldNegativeZero, NO_DICTIONARY } from '../../embedded/parquet.ts';
import { jsonArray, jsonCell } from '../../embedded/values.ts';
import { delimited, RAW_LINES } from './delimited.ts';

export const FORMATS = ['table', 'csv', 'tsv', 'json', 'jsonl', 'parquet'] as const;
export type Format = (typeof FORMATS)[number];

export type FormatOptions = Readonly<{
  format: Format;
  /** Whether a table, CSV or TSV starts with the column names; it does by default. */
  header?: boolean;
  /** For CSV and TSV: adds a byte order mark, and a `'` before text that a spreadsheet would run as a formula. */
  spreadsheet?: boolean;
}>;

/** The two halves of a DuckDB COPY statement that writes a result. */
export type Encoding = Readonly<{
  selectList: string;
  options: string;
  /** Gives the same file as one text for each row, as long as no row is blank. */
  lines?: Readonly<{ line: Line; options: string }>;
  /** The whole file for a result with no rows, where COPY would write something else. */
  whenEmpty?: string;
}>;

const EXTENSIONS = new Map<string, Format>([
  ...FORMATS.map((format) => [`.${format}`, format] as const),
  ['.ndjson', 'jsonl'],
  ['.txt', 'table'],
]);

const GZIP_ENDING = /\.gz$/i;

export const isGzipName = (path: string) => GZIP_ENDING.test(path);

/** Text under one of these names would be taken for a damaged file. */
const FOREIGN_ENDING = /^\.(xlsx?|ods|orc|avro|arrow|feather|zip|bz2|xz|zst|lz4|snappy)$/;

/** The format that a name's extension stands for. One that we cannot write is refused. */
export function formatOfPath(path: string): Format | undefined {
  const ending = extname(path.replace(GZIP_ENDING, '')).toLowerCase();
  if (!FOREIGN_ENDING.test(ending)) return EXTENSIONS.get(ending);
  const hint = 'Use .csv, .tsv, .json, .jsonl or .parquet; add .gz to compress, or --spreadsheet for a spreadsheet.';
  throw new InputError({ code: 'unknown-format', message: `Riffle does not write ${ending} files.`, hint });
}

/** Fills in a missing format: that of a path's extension, or else CSV. */
export const withFormatOf = (
  destination: unknown,
  { format, header, spreadsheet }: Partial<FormatOptions>,
): FormatOptions => ({
  format: format ?? (typeof destination === 'string' ? formatOfPath(destination) : undefined) ?? 'csv',
  header,
  spreadsheet,
});

export function encodingFor(columns: readonly Field[], options: FormatOptions): Encoding {
  switch (options.format) {
    case 'csv':
      return delimited(columns, ',', options);
    case 'tsv':
      return delimited(columns, '\t', options);
    case 'json': {
      const start = `{"columns":${JSON.stringify(columns)},"rows":[`;
      const frame = `PREFIX ${duckdbString(`${start}\n`)}, SUFFIX '\n]}\n', NEW_LINE ',\n'`;
      return { ...asLines(jsonArray(columns), `${RAW_LINES}, ${frame}`), whenEmpty: `${start}]}\n` };
    }
    case 'jsonl': {
      const members = withUniqueNames(columns).map(({ name, type }, i) => [
        `${JSON.stringify(name)}:`,
        jsonCell(i, type),
      ]);
      return asLines(['{', ...separated(members, ','), '}'], RAW_LINES);
    }
    case 'parquet': {
      const items = withUniqueNames(columns).map(({ name }, i) => `c${i} AS ${duckdbName(name)}`);
      return {
        selectList: items.join(', '),
        options: `FORMAT parquet${mayHoldNegativeZero(columns) ? `, ${NO_DICTIONARY}` : ''}`,
      };
    }
    default: {
      const hint = spellingHint(String(options.format), FORMATS, 'Formats');
      throw new InputError({ code: 'unknown-format', message: `There is no format "${options.format}".`, hint });
    }
  }
}

/** One JSON array a line, from which the library's rows are parsed. */
export const rowEncoding = (columns: readonly Field[]): Encoding => asLines(jsonArray(columns), RAW_LINES);

const asLines = (line: Line, options: string): Encoding => ({
  selectList: lineSql(line),
  options,
  lines: { line, options },
});

/** For formats that cannot repeat a name: the second `id` becomes `id_2`. A column with no name gets Hive's `_c0`. */
function withUniqueNames(columns: readonly Field[]): Field[] {
  const named = columns.map(({ name, type }, i) => ({ name: name.replaceAll('\0', '') || `_c${i}`, type }));
  const given = new Set(named.map(({ name }) => name.toLowerCase()));
  const counts = new Map<string, number>();
  return named.map(({ name, type }) => {
    const key = name.toLowerCase();
    let count = (counts.get(key) ?? 0) + 1;
    while (count > 1 && given.has(`${key}_${count}`)) count++;
    counts.set(key, count);
    return { name: count > 1 ? `${name}_${count}` : name, type };
  });
}
