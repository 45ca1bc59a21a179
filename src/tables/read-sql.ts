import { duckdbString } from '../core/quote.ts';
import { aliasOf } from '../plan/expr.ts';
import type { Scan } from '../plan/plan.ts';
import type { TableFile } from '../plan/table-source.ts';

/** Whole lines of one file. `path` holds them, uncompressed; `first` says that they start the file. */
export type Split = Readonly<{ path: string; first: boolean }>;

function select({ table, columns }: Scan, paths: readonly string[], header: boolean): string {
  const types = table.columns.map(({ type }, i) => `f${i}: '${type}'`);
  const items = columns.map(({ column, field }) => `f${field} AS ${aliasOf(column)}`);
  const options = `columns={${types}}, header=${header}, auto_detect=false, quote='"', escape='"', allow_quoted_nulls=false`;
  return `SELECT ${items.join(', ') || 'TRUE AS present'} FROM read_csv([${paths.map(duckdbString)}], ${options})`;
}

/** A DuckDB SELECT of the whole table, with its columns named by `aliasOf`. */
export const scanSql = (scan: Scan) =>
  select(
    scan,
    scan.table.source.files.map(({ path }) => path),
    true,
  );

/** The same for one split of one of the table's text files. */
export const splitSql = (scan: Scan, _file: TableFile, split: Split) => select(scan, [split.path], split.first);
