import { isHdfs } from '../core/addresses.ts';
import { duckdbName } from '../core/quote.ts';
import { as } from '../functions/duckdb.ts';
import { aliasOf } from '../plan/expr.ts';
import type { Scan } from '../plan/plan.ts';
import type { TableFile } from '../plan/table-source.ts';
import { columnsOf } from './description.ts';
import { readCsv, readJson, readParquet } from './sql/duckdb-readers.ts';
import { guessFor } from './sql/duckdb-shortcuts.ts';
import { csvText, fieldNames, groupFiles, jsonKeys, type ReadColumn, readColumnsOf, rowCondition } from './sql/rows.ts';
import { DUCKDB, inUtc } from './sql/syntax.ts';
import { checkedSql, convertSql } from './sql/values.ts';

/** Whole lines of one file. `path` holds them, uncompressed; `first` says that they start the file. */
export type Split = Readonly<{ path: string; first: boolean }>;

/** The lines of a text file that stand above its first row. */
export const leadingLines = ({ csv }: TableFile) => csv?.leadingLines ?? 0;

/** A DuckDB SELECT of the whole table, with its columns named by `aliasOf`. */
export function scanSql(scan: Scan): string {
  const { files } = scan.table.source;
  // A column of this name hides the one that tells which file a row is from.
  const isIndexHidden = columnsOf(scan.table).some(({ reading }) => reading.key.toLowerCase() === 'file_index');
  const groups = groupFiles(files, (file) => isIndexHidden && file.partition);
  if (groups.length > 0) return groups.map((group) => selectFrom(scan, group)).join(' UNION ALL ');
  return `SELECT ${list(scan.columns.map(({ column }) => `${as('NULL', column.type)} AS ${aliasOf(column)}`))} WHERE FALSE`;
}

/** The same for one split of one of the table's text files. */
export function splitSql(scan: Scan, file: TableFile, { path, first }: Split): string {
  const csv = file.csv && { ...file.csv, leadingLines: first ? leadingLines(file) : 0 };
  // Hadoop drops the CR of a line break inside quotes, and only a local file has been searched for those.
  return selectFrom(scan, [{ ...file, path, csv }], isHdfs(file.path) && csv?.quote ? '\n' : undefined);
}

const list = (items: readonly string[]) => items.join(', ') || 'TRUE AS present';

function selectFrom(scan: Scan, files: readonly [TableFile, ...TableFile[]], suspect?: string): string {
  const [file] = files;
  const columns = readColumnsOf(scan);
  const guesses: string[] = [];
  const items = columns.map((column) => {
    const value = column.reading.partition
      ? partitionSql(column, files)
      : valueSql(scan, file, column, guesses, suspect);
    return `${value} AS ${aliasOf(column.column)}`;
  });
  const condition = rowCondition(scan, file, DUCKDB);
  const rows = `${readerSql(scan, files)}${condition ? ` WHERE ${condition}` : ''}`;
  const index = files.length > 1 && columns.some(({ reading }) => reading.partition) ? ['file_index'] : [];
  return `SELECT ${list(items)} FROM ${guesses.length > 0 ? `(SELECT *, ${[...index, ...guesses].join(', ')} FROM ${rows})` : rows}`;
}

function readerSql(scan: Scan, files: readonly [TableFile, ...TableFile[]]): string {
  const [{ csv, format, longLines }] = files;
  const paths = files.map(({ path }) => path);
  if (format === 'parquet') return readParquet(paths);
  return csv ? readCsv(paths, csv, fieldNames(csv), longLines) : readJson(paths, jsonKeys(scan), longLines);
}

/** Adds to `guesses` what must be computed a step earlier. */
function valueSql({ table }: Scan, file: TableFile, column: ReadColumn, guesses: string[], suspect?: string): string {
  const { type, reading, field } = column;
  const stored = file.csv ? csvText(file.csv, field, DUCKDB) : duckdbName(reading.key);
  if (!table.source.fields) return stored;
  const isTime = reading.typed && type === 'timestamp';
  const text =
    file.format === 'parquet' ? as(isTime ? inUtc(stored) : stored, reading.typed ? type : 'string') : stored;
  if (file.checked) return convertSql(text, column, DUCKDB);
  const guessed = guessFor(text, column);
  const name = `riffle_guess_${column.column.id}`;
  if (guessed) guesses.push(`${guessed.guess} AS ${name}`);
  return checkedSql(text, column, {
    table: table.name,
    syntax: DUCKDB,
    shortcuts: guessed?.shortcuts(name) ?? [],
    suspect: file.csv?.quoteUnseen ? { start: file.csv.quote } : suspect ? { part: suspect } : undefined,
  });
}

function partitionSql(column: ReadColumn, files: readonly TableFile[]): string {
  const texts = files.map(({ partition }) => partition?.[column.reading.key] ?? null);
  const literals = texts.map((text) => (text === null ? as('NULL', 'string') : DUCKDB.string(text)));
  if (new Set(texts).size === 1) return convertSql(literals[0] ?? '', column, DUCKDB);
  return `[${convertSql('folder', column, DUCKDB)} FOR folder IN [${literals.join(', ')}]][CAST(file_index AS BIGINT) + 1]`;
}
