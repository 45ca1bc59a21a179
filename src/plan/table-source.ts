/** One file of a table, and how to read it. */
export type TableFile = Readonly<{
  /** An absolute local path, or an `hdfs://` address. */
  path: string;
  bytes: number;
  format: 'csv' | 'jsonl' | 'parquet';
  gzip: boolean;
}>;

/** Where a table's rows are. Plain data, so that it can be sent to a task. */
export type TableSource = Readonly<{ files: readonly TableFile[] }>;
