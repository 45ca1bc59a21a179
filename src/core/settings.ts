import type { Field } from './types.ts';

export const ENGINE_NAMES = ['duckdb', 'pipes', 'hadoop', 'spark'] as const;
export type EngineName = (typeof ENGINE_NAMES)[number];

/** How to read one table. Whatever is left out is worked out from the files. */
export type TableOptions = Readonly<{
  /** Files, folders, globs or `hdfs://` addresses. Without it, the options apply to the `data` table of that name. */
  path?: string | readonly string[];
  /** `text` gives each line whole, as the column `line`. */
  format?: 'csv' | 'jsonl' | 'parquet' | 'text';
  delimiter?: string;
  /** The quote character; an empty string says that quotes are ordinary text. */
  quote?: string;
  /** A backslash, where quotes inside quotes are written `\"` instead of doubled. */
  escape?: string;
  header?: boolean;
  /** Lines to skip above the header or first row. */
  skip?: number;
  /** Rows to drop at the end of each file, such as totals. */
  skipFooter?: number;
  encoding?: string;
  /** The unquoted text that means NULL, such as Hive's `\N`. */
  nullMarker?: string;
  decimalSeparator?: '.' | ',';
  /** Spark datetime patterns, such as `dd.MM.yyyy`. */
  dateFormat?: string;
  timestampFormat?: string;
  /** Every column, in the order that a file without a header has them. `required` makes a NULL a bad row. */
  columns?: readonly (Field & Readonly<{ required?: boolean }>)[];
  /** Types for some columns, by name; the others are inferred. */
  types?: Readonly<Record<string, Field['type']>>;
  /** Skips bad rows and saves them in this file, instead of failing. */
  badRows?: string;
}>;

/** Hadoop's locations. */
export type PathConfig = Readonly<{
  /** The cluster's file system, such as `hdfs://namenode:9000`. */
  host_ip_port?: string;
  hadoop_streaming_jar?: string;
  /** The folder whose entries are tables. */
  input_dir?: string;
  /** Jobs work under `parent_output_dir/child_output_dir`. */
  parent_output_dir?: string;
  child_output_dir?: string;
}>;

export type Tuning = Readonly<{
  reducers?: number;
  splitBytes?: number;
  /** The largest join input that is broadcast; 0 turns broadcasting off. */
  broadcastBytes?: number;
  /** Whether columnar copies of text tables may be kept and used. */
  cache?: boolean;
  /** What DuckDB may use before it spills, in this process and in each local task. */
  memoryBytes?: number;
}>;

/** Everything that `riffle.yaml`, the command line and the library's options can say, merged. */
export type Settings = Tuning &
  Readonly<{
    data?: string;
    tables?: Readonly<Record<string, TableOptions>>;
    pathconfig?: PathConfig;
    hadoop?: Readonly<{
      /** An existing installation, instead of the one that `riffle services up hadoop` installs. */
      home?: string;
      /** A cluster's configuration folder; `HADOOP_CONF_DIR` by default. */
      confDir?: string;
      queue?: string;
      /** Passed to every job as `-D name=value`. */
      properties?: Readonly<Record<string, string>>;
    }>;
    spark?: Readonly<{
      /** A Spark Connect address, such as `sc://host:15002/;use_ssl=true;token=...`. */
      remote?: string;
      /** An existing installation for `riffle services up spark` to start. */
      home?: string;
      /** A PEM file with the authority that signed the server's certificate. */
      caFile?: string;
      /** Set on every session. */
      properties?: Readonly<Record<string, string>>;
    }>;
  }>;
