import { duckdbPaths } from '../../core/duckdb-paths.ts';
import { duckdbString } from '../../core/quote.ts';
import type { SqlType } from '../../core/types.ts';
import { duckdbType } from '../../functions/duckdb.ts';
import type { CsvLayout } from '../../plan/table-source.ts';

/** Room for the longest line allowed, at three bytes a character. */
const LONG_LINE_BYTES = 2 ** 26;

const LINE_BYTES = 2_000_000;
/** An eighth of DuckDB's own size, which shares a file more evenly among threads and stays in the cache. */
const BUFFER_BYTES = 2 ** 22;

/** Columns without a type are text. */
const columnsOption = (names: readonly string[], types?: ReadonlyMap<string, SqlType>) =>
  `columns = {${names.map((name) => `${duckdbString(name)}: '${duckdbType(types?.get(name) ?? 'string')}'`).join(', ')}}`;

export function readCsv(
  paths: readonly string[],
  layout: CsvLayout,
  names: readonly string[],
  longLines = false,
  types?: ReadonlyMap<string, SqlType>,
): string {
  const quote = duckdbString(layout.quoteUnseen ? '' : layout.quote);
  const lineBytes = longLines ? LONG_LINE_BYTES : LINE_BYTES;
  const options = [
    columnsOption(names, types),
    `delim = ${duckdbString(layout.delimiter)}, quote = ${quote}, escape = ${quote}`,
    `skip = ${layout.leadingLines}, header = false, auto_detect = false, allow_quoted_nulls = false, hive_partitioning = false`,
    `max_line_size = ${lineBytes}, buffer_size = ${Math.max(BUFFER_BYTES, 2 * lineBytes)}`,
  ];
  return `read_csv(${duckdbPaths(paths)}, ${options.join(', ')})`;
}

export function readJson(paths: readonly string[], keys: readonly string[], longLines = false): string {
  const size = longLines ? `, maximum_object_size = ${LONG_LINE_BYTES}` : '';
  return `read_json(${duckdbPaths(paths)}, ${columnsOption(keys)}, format = 'newline_delimited', records = true, hive_partitioning = false${size})`;
}

export const readParquet = (paths: readonly string[]) =>
  `read_parquet(${duckdbPaths(paths)}, union_by_name = ${paths.length > 1}, binary_as_string = true, hive_partitioning = false)`;
