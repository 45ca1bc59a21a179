import { duckdbString } from './quote.ts';

/** A file's path for one of DuckDB's readers. They take every path as a glob, in which a backslash cannot be written. */
export const duckdbPath = (path: string) =>
  duckdbString(/[*?[]/.test(path) ? path.replace(/[*?[]/g, '[$&]').replaceAll('\\', '?') : path);

export const duckdbPaths = (paths: readonly string[]) => `[${paths.map(duckdbPath).join(', ')}]`;

/** Reads Parquet files that Riffle wrote. A `key=value` folder above them adds no column. */
export const parquetSql = (paths: readonly string[], options = '') =>
  `read_parquet(${duckdbPaths(paths)}, hive_partitioning = false${options})`;
