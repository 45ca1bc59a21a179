import type { Keeper } from '../core/keeper.ts';
import type { EngineTrace, Progress } from '../core/report.ts';
import type { Settings } from '../core/settings.ts';
import type { Line } from '../embedded/line.ts';
import type { Workspace } from '../embedded/workspace.ts';
import type { Query } from '../plan/plan.ts';

export type RunContext = Readonly<{
  settings: Settings;
  /** This run's own DuckDB connection and scratch folder. Aborting its signal stops the engine's jobs. */
  workspace: Workspace;
  /** Shared by the runs that have these settings. */
  keeper: Keeper;
  /** Whether to capture sample records. */
  trace: boolean;
  progress: (progress: Progress) => void;
}>;

export type EngineOutput = Readonly<{
  /**
   * A DuckDB SELECT that gives the result in the workspace, in order, as columns `c0`, `c1`, ... of the query's types.
   * Formatting, paging and comparing are therefore written once, and spill instead of filling memory.
   */
  relation: string;
  /** May give a SELECT of each row's line that is faster than working it out from `relation`. No such row is blank. */
  linesOf?: (line: Line) => Promise<string | undefined>;
  trace: EngineTrace;
}>;

/** A file on HDFS. `header` applies to CSV and TSV. */
export type Destination = Readonly<{
  address: string;
  format: 'csv' | 'tsv' | 'jsonl' | 'parquet';
  header: boolean;
  /** For DuckDB's COPY of `c0`, `c1`, ... as parts that can be joined, and the text that goes before the first. */
  encoding: Readonly<{ selectList: string; options: string; heading: string }>;
}>;

export interface Engine {
  /** Throws an `EngineError`, whose hint is the command that fixes it, unless the engine can run. */
  check(settings: Settings, keeper?: Keeper): Promise<void>;
  /** A fault in the query or data is a `QueryError` or `InputError` with its own cause, whatever process met it. */
  run(query: Query, context: RunContext): Promise<EngineOutput>;
  /** Runs a query whose output names differ, and writes the result whole or not at all, without bringing it here. */
  save?(query: Query, destination: Destination, context: RunContext): Promise<EngineTrace>;
  /** For an engine whose `save` serves only some addresses. */
  canSave?(address: string, settings: Settings): Promise<boolean>;
}
