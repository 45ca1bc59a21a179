import type { ErrorReport } from './errors.ts';
import type { EngineName } from './settings.ts';
import type { Cell, Field, Row } from './types.ts';

export type NamedCells = Readonly<Record<string, Cell>>;

/** One real record, captured by the task that read or wrote it. */
export type SampleRecord = Readonly<{
  /** The table or earlier job that the record's data came from. */
  source?: string;
  /** The line as it stands in the file, for map input from text. */
  line?: string;
  /** The shuffle key, for map output and reduce input. */
  key?: NamedCells;
  value: NamedCells;
  /** Records of one job with the same label belong to one key, from input line to reduce output. */
  follow?: string;
  /** The reducer that the key went to. */
  reducer?: number;
}>;

/** `records` counts rows, not the blocks that carry them. */
export type Records = Readonly<{ records: number; sample: readonly SampleRecord[] }>;
export type PhaseTrace = Readonly<{ tasks: number; input: Records; output: Records }>;

/** A map/reduce job as planned. */
export type JobPlan = Readonly<{
  /** `job 1`, `job 2` and so on; other jobs' `inputs` use this name. */
  name: string;
  /** What the job does, such as `join on userid, then aggregate`. */
  summary: string;
  /** Tables and earlier jobs that the mappers read. */
  inputs: readonly string[];
  /** Tables and earlier jobs that every task gets whole. */
  broadcasts: readonly string[];
  shuffleKey: readonly string[];
  /** 0 for a map-only job. */
  reducers: number;
  /** Why the work cannot be spread over several reducers. */
  singleReducerReason?: string;
  mapSql: readonly Readonly<{ input: string; sql: string }>[];
  reduceSql?: string;
  /** The Hadoop command line. */
  command?: string;
}>;

export type JobTrace = JobPlan &
  Readonly<{
    /** Hadoop's own id, or `pipes_...`. */
    jobId: string;
    timeMs: number;
    map: PhaseTrace;
    /** A map-only job has 0 reduce tasks. */
    reduce: PhaseTrace;
    /** What each reducer received. */
    shuffle: readonly Readonly<{ reducer: number; rows: number; bytes: number }>[];
  }>;

export type SparkStep = Readonly<{ kind: 'transformation' | 'action'; name: string; code: string }>;
/** An operator of the plan that Spark really ran, with the rows that it put out. */
export type SparkOperator = Readonly<{ name: string; rows?: number; children: readonly SparkOperator[] }>;

/** A table that an engine could not read in place. */
export type StagedTable = Readonly<{ table: string; reason: string; timeMs: number }>;

/** What an engine says of its own run. Map/reduce engines give `jobs`; Spark gives `steps` and `physicalPlan`. */
export type EngineTrace = Readonly<{
  version?: string;
  /** The time before any data was read: starting JVMs and tasks, connecting, opening a session. */
  startupMs: number;
  staged: readonly StagedTable[];
  sql?: string;
  jobs?: readonly JobTrace[];
  steps?: readonly SparkStep[];
  physicalPlan?: SparkOperator;
}>;

/** `timeMs` is `startupMs + stagingMs + workMs`. */
export type EngineRun = EngineTrace &
  Readonly<{ timeMs: number; stagingMs: number; workMs: number; rowCount?: number; error?: ErrorReport }>;

export type Difference = Readonly<{
  /** The two engines, or an engine and `expected`. */
  between: readonly [string, string];
  rowCounts: readonly [number, number];
  /** For each side, the rows that the other lacks. */
  only: readonly [
    Readonly<{ count: number; sample: readonly Row[] }>,
    Readonly<{ count: number; sample: readonly Row[] }>,
  ];
  /** The columns at fault. */
  columns: readonly string[];
}>;

export type Verdict = Readonly<{
  status: 'agree' | 'differ' | 'undetermined';
  cause?: string;
  differences?: readonly Difference[];
}>;

export type ResultPage = Readonly<{
  columns: readonly Field[];
  rows: readonly Row[];
  rowCount: number;
  truncated: boolean;
}>;

/** Things that a user should know of how a table was read. */
export type TableNote = Readonly<{ table: string; cached?: boolean; badRows?: number; badRowsFile?: string }>;

export type Report = Readonly<{
  result: ResultPage;
  verdict: Verdict;
  runs: Readonly<Partial<Record<EngineName, EngineRun>>>;
  tables: readonly TableNote[];
  /** Engines left out of the default choice, with the command that adds each. */
  unavailable?: Readonly<Partial<Record<EngineName, ErrorReport>>>;
}>;

export type Explanation = Readonly<{
  columns: readonly Field[];
  /** The optimized plan, one operator a line. */
  plan: string;
  duckdb: Readonly<{ sql: string }>;
  mapreduce: Readonly<{ jobs: readonly JobPlan[] }>;
  spark: Readonly<{ steps: readonly SparkStep[]; pyspark: string }>;
}>;

/** `fraction` runs from 0 to 1 where it is known. */
export type Progress = Readonly<{ engine?: EngineName; message: string; fraction?: number }>;
