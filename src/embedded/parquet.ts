import type { SqlType } from '../core/types.ts';

/** DuckDB's Parquet dictionaries take 0.0 and -0.0 for one value, and give back whichever came first. */
export const mayHoldNegativeZero = (columns: readonly Readonly<{ type: SqlType }>[]) =>
  columns.some(({ type }) => /float|double/.test(type));

export const NO_DICTIONARY = 'DICTIONARY_SIZE_LIMIT 0';

/** For files that only DuckDB reads. They are smaller and faster than with the usual encodings. */
export const FAST_ENCODINGS = 'PARQUET_VERSION v2, COMPRESSION lz4';
