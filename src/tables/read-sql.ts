import { isHdfs } from '../core/addresses.ts';
import { duckdbName, listOrPlaceholder as list } from '../core/quote.ts';
import { as, tryAs } from '../functions/duckdb.ts';
import { aliasOf, type Column, isAmong } from '../plan/expr.ts';
import type { Scan } from '../plan/plan.ts';
import type { TableFile } from '../plan/table-source.ts';
import { columnsOf } from './description.ts';
import { isDeclaredInteger } from './plain-integers.ts';
import { readCsv, readJson, readParquet } from './sql/duckdb-readers.ts';
import { digitsOfTime, guessFor } from './sql/duckdb-shortcuts.ts';
import { csvText, fieldNames, groupFiles, jsonKeys, type ReadColumn, readColumnsOf, rowCondition } from './sql/rows.ts';
import { DUCKDB, inUtc } from './sql/syntax.ts';
import { type Checking, checkedSql, convertSql } from './sql/values.ts';

/** Whole lines of one file. `path` holds them, uncompressed; `first` says that they start the file. */
export type Split = Readonly<{ path: string; first: boolean }>;

/** The lines of a text file that stand above its first row. */
export const leadingLines = ({ csv }: TableFile) => csv?.leadingLines ?? 0;

/** Whether the rows have yet to be checked as they are read, which costs far more than carrying their text does. */
const isUnchecked = ({ table: { source } }: Scan) =>
  source.files.every(({ format }) => format !== 'parquet') && source.files.some(({ checked }) => !checked);

/** The columns that `scanSql` can leave as text, for `convertedSql` to convert later. */
export const deferrableColumns = (scan: Scan): ReadColumn[] =>
  isUnchecked(scan)
    ? readColumnsOf(scan).filter(
        (read) => read.type !== 'string' && !read.reading.partition && !read.raw && !isParsed(scan, read),
      )
    : [];

/** Whether DuckDB's reader gives the field as an integer. */
function isParsed(scan: Scan, column: ReadColumn): boolean {
  if (!scan.table.source.files.every(({ csv }) => csv?.plainIntegers)) return false;
  if (column.raw !== 'digits') return isDeclaredInteger(column);
  // Any other use of a time needs its text.
  return scan.columns.every(({ field, raw }) => field !== column.field || raw === 'digits');
}

/** A DuckDB SELECT of the whole table, with its columns named by `aliasOf`. */
export function scanSql(scan: Scan, asText: readonly Column[] = []): string {
  const { files } = scan.table.source;
  // A column of this name hides the one that tells which file a row is from.
  const isIndexHidden = columnsOf(scan.table).some(({ reading }) => reading.key.toLowerCase() === 'file_index');
  const groups = groupFiles(files, (file) => isIndexHidden && file.partition);
  if (groups.length > 0) return groups.map((group) => selectFrom(scan, group, { asText })).join(' UNION ALL ');
  return `SELECT ${list(scan.columns.map(({ column }) => `${as('NULL', column.type)} AS ${aliasOf(column)}`))} WHERE FALSE`;
}

/** The same for one split of one of the table's text files. */
export function splitSql(scan: Scan, file: TableFile, { path, first }: Split, asText?: readonly Column[]): string {
  const csv = file.csv && { ...file.csv, leadingLines: first ? leadingLines(file) : 0 };
  // Hadoop drops the CR of a line break inside quotes, and only a local file has been searched for those.
  const suspect = isHdfs(file.path) && csv?.quote ? '\n' : undefined;
  return selectFrom(scan, [{ ...file, path, csv }], { asText, suspect });
}

/** The rows of `select`, whose columns are `output`, with those that the scan left `asText` converted. */
export function convertedSql(scan: Scan, asText: readonly Column[], select: string, output: readonly Column[]): string {
  const guesses: string[] = [];
  const deferred = readColumnsOf(scan).filter(({ column }) => isAmong(column, asText));
  const items = output.map((column) => {
    const read = deferred.find((candidate) => candidate.column.id === column.id);
    return read ? `${checkedValue(scan, aliasOf(column), read, guesses)} AS ${aliasOf(column)}` : aliasOf(column);
  });
  return `SELECT ${list(items)} FROM ${withGuesses(`(${select})`, guesses)}`;
}

const withGuesses = (rows: string, guesses: readonly string[]) =>
  guesses.length > 0 ? `(SELECT *, ${guesses.join(', ')} FROM ${rows})` : rows;

type Selecting = Readonly<{ asText?: readonly Column[]; suspect?: string }>;

function selectFrom(scan: Scan, files: readonly [TableFile, ...TableFile[]], selecting: Selecting): string {
  const [file] = files;
  const columns = readColumnsOf(scan);
  const guesses: string[] = [];
  const items = columns.map((column) => {
    const value = column.reading.partition
      ? partitionSql(column, files)
      : valueSql(scan, file, column, guesses, selecting);
    return `${value} AS ${aliasOf(column.column)}`;
  });
  const condition = rowCondition(scan, file, DUCKDB);
  const rows = `${readerSql(scan, files)}${condition ? ` WHERE ${condition}` : ''}`;
  if (guesses.length > 0 && files.length > 1 && columns.some(({ reading }) => reading.partition))
    guesses.push('file_index');
  return `SELECT ${list(items)} FROM ${withGuesses(rows, guesses)}`;
}

function readerSql(scan: Scan, files: readonly [TableFile, ...TableFile[]]): string {
  const [{ csv, format, longLines }] = files;
  const paths = files.map(({ path }) => path);
  if (format === 'parquet') return readParquet(paths);
  if (!csv) return readJson(paths, jsonKeys(scan), longLines);
  const parsed = readColumnsOf(scan).filter((read) => isParsed(scan, read));
  const types = new Map(parsed.map(({ field, column }) => [csvText(csv, field, DUCKDB), column.type]));
  return readCsv(paths, csv, fieldNames(csv), longLines, types);
}

function valueSql(scan: Scan, file: TableFile, column: ReadColumn, guesses: string[], selecting: Selecting): string {
  const { type, reading, field, raw } = column;
  const { asText = [], suspect } = selecting;
  const stored = file.csv ? csvText(file.csv, field, DUCKDB) : duckdbName(reading.key);
  if (!scan.table.source.fields || raw === 'text' || isAmong(column.column, asText)) return stored;
  if (isParsed(scan, column))
    return raw ? stored : checkedValue(scan, stored, { ...column, reading: { ...reading, typed: true } }, guesses);
  if (raw) return digitsOfTime(stored, named(tryAs(stored, 'bigint'), column, guesses));
  const isTime = reading.typed && type === 'timestamp';
  const text =
    file.format === 'parquet' ? as(isTime ? inUtc(stored) : stored, reading.typed ? type : 'string') : stored;
  if (file.checked) return convertSql(text, column, DUCKDB);
  const sign = file.csv?.quoteUnseen ? { start: file.csv.quote } : suspect ? { part: suspect } : undefined;
  return checkedValue(scan, text, column, guesses, sign);
}

/** Adds `guess` to what must be computed a step earlier, and gives its name. */
function named(guess: string, { column }: ReadColumn, guesses: string[]): string {
  guesses.push(`${guess} AS riffle_guess_${column.id}`);
  return `riffle_guess_${column.id}`;
}

function checkedValue(scan: Scan, text: string, column: ReadColumn, guesses: string[], suspect?: Checking['suspect']) {
  const guessed = guessFor(text, column);
  const shortcuts = guessed?.shortcuts(named(guessed.guess, column, guesses)) ?? [];
  return checkedSql(text, column, { table: scan.table.name, syntax: DUCKDB, shortcuts, suspect });
}

function partitionSql(column: ReadColumn, files: readonly TableFile[]): string {
  const texts = files.map(({ partition }) => partition?.[column.reading.key] ?? null);
  const literals = texts.map((text) => (text === null ? as('NULL', 'string') : DUCKDB.string(text)));
  if (new Set(texts).size === 1) return convertSql(literals[0] ?? '', column, DUCKDB);
  return `[${convertSql('folder', column, DUCKDB)} FOR folder IN [${literals.join(', ')}]][CAST(file_index AS BIGINT) + 1]`;
}
