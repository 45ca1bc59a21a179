// What the client tells a task, and what a task reports back. All of it travels as JSON.
import type { SampleRecord } from '../../../core/report.ts';
import type { Column } from '../../../plan/expr.ts';
import type { Fragment } from '../../duckdb/row-files.ts';
import type { Step } from '../../duckdb/steps.ts';

/** The version of the job file and of the blocks. */
export const FORMAT = 1;
export const JOB_FILE = 'job.json';

/** The relation that holds a mapper's share of its source. */
export const SPLIT = 'split';
/** In a task's own folder: its lines of text, the first few of them, and its blocks. */
export const SPLIT_FILE = 'split.txt';
export const HEAD_FILE = 'head.txt';
export const BLOCK_FOLDER = 'blocks';

/** Numbers the first rows of a split, so that each can be traced to its key. */
export const POSITION: Column = { kind: 'column', id: 1e9, name: 'position', type: 'bigint' };

export type MapSpec = Fragment &
  Readonly<{
    source: string;
    input: readonly Column[];
    /** Whether `split` gives some of those as text, which `sql` converts. */
    convertsLate: boolean;
    /** Where `sql` only ends by dropping repeats, which the reducers do again: the same without that step. */
    withRepeatsSql?: string;
    /** Gives `POSITION` and the shuffle key, if `split` has `POSITION` too. */
    keysSql?: string;
    /** The hashes of the rows that the trace of the source, an earlier job, shows. */
    shownRows?: readonly string[];
    /** Absent in a map-only job. Without `reducerSql`, every reducer gets every row. */
    shuffle?: Readonly<{ index: number; key: readonly Column[]; reducerSql?: string }>;
  }>;

/** `sql` gives no rows. It stands in when none arrive. */
export type ShuffleSpec = Fragment & Readonly<{ name: string; source: string; key: readonly Column[] }>;

/** The same rows by way of relations that are computed and stored in turn. */
export type Stepwise = Readonly<{ steps: readonly Step[]; sql: string }>;

export type ReduceSpec = Fragment &
  Readonly<{
    shuffles: readonly ShuffleSpec[];
    /** The output's columns that hold the shuffle key, if it keeps them. */
    key?: readonly Column[];
    stepwise: Stepwise;
  }>;

/** The lines that start at `start` or later, but before `end`. */
export type ByteRange = Readonly<{ path: string; start: number; end: number }>;

export type Read = Readonly<{
  /** A position in `JobSpec.maps`. */
  map: number;
  /** Selects the split's rows, unless they are in blocks. */
  sql: string;
  /** For text: selects the rows of `HEAD_FILE`. */
  headSql?: string;
  /** A few splits of each source pick keys for the trace to follow. */
  picksKeys: boolean;
}>;

/** One mapper's work. */
export type Split = Readonly<{
  /** What to fill before reading, from `ranges` or else from standard input. `sql` may instead name files in place. */
  fills?: typeof SPLIT_FILE | typeof BLOCK_FOLDER;
  ranges?: readonly ByteRange[];
  /** For text: where its first lines are, and how many of them stand above the data. */
  head?: Readonly<{ path: string; gzip: boolean; skip: number }>;
  reads: readonly Read[];
}>;

/** The relation that holds a task's rows for its sink. */
export const RESULT = 'result';

/** Where the tasks of a query's last job write their rows, formatted, instead of passing them to the client. */
export type Sink = Readonly<{
  /** The two halves of the COPY statement, which reads `RESULT`. */
  sql: string;
  options: string;
  noRowsSql: string;
  /** On HDFS. Each task adds `part-` and its number. */
  folder: string;
  user: string;
  properties: readonly (readonly [name: string, value: string])[];
}>;

export type JobSpec = Readonly<{
  format: typeof FORMAT;
  reducers: number;
  memoryBytes: number;
  trace: boolean;
  /** Each is a relation, whose rows are in the Parquet file of that name beside the job file. */
  broadcasts: readonly string[];
  maps: readonly MapSpec[];
  reduce?: ReduceSpec;
  sink?: Sink;
  /** Where Hadoop feeds the data: by `fileKey`, the work for a file's first split and for its later ones. */
  fed?: Readonly<Record<string, Readonly<{ first: Split; later: Split }>>>;
}>;

/** An address without its scheme and host, which Hadoop spells in its own way. */
export const fileKey = (address: string) => address.replace(/^[a-z]\w*:(\/\/[^/]*)?/, '');

/** `row` is the hash of a record that passes from one job to the next, by which the next job finds it. */
export type TaskRecord = SampleRecord & Readonly<{ row?: string }>;
export type TaskRecords = Readonly<{ records: number; sample: readonly TaskRecord[] }>;

export type TaskReport = Readonly<{
  kind: 'report';
  phase: 'map' | 'reduce';
  task: number;
  jobId: string;
  /** When the task was ready to read data, in milliseconds since 1970. */
  startedAt: number;
  /** What a reducer received. */
  bytes: number;
  input: TaskRecords;
  output: TaskRecords;
}>;

export type TaskFailure = Readonly<{ kind: 'failure'; message: string }>;

/** What reaches the client ahead of the rows in a job's output. */
export type Notice = TaskReport | TaskFailure;

/** A key that the trace follows. `hash` is DuckDB's, of the key's columns. */
export type FollowedKey = Readonly<{ hash: string; label: string }>;

/** Tasks start lines of standard error with these, for a client that can see them. */
export const FAILED_MARK = 'riffle:failed ';
export const DONE_MARK = 'riffle:done';
