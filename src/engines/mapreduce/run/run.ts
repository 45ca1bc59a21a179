import { present } from '../../../core/errors.ts';
import type { StagedTable } from '../../../core/report.ts';
import type { RunContext } from '../../engine.ts';
import type { Site, SiteFile } from '../site.ts';
import type { Split } from '../task/spec.ts';

/** The part files in order, and the hashes of the rows that the trace shows of them. */
export type JobOutput = Readonly<{ parts: readonly SiteFile[]; shownRows: readonly string[] }>;

/** One query's run, as far as it has come. */
export type Run = RunContext &
  Readonly<{
    site: Site;
    /** A local folder of the run's own. */
    folder: string;
    /** By the name of each finished job. */
    outputs: Map<string, JobOutput>;
    staged: StagedTable[];
  }>;

export const partsOf = (job: string, { outputs }: Run) => present(outputs.get(job), `the output of ${job}`).parts;

/** On a shared disk each mapper is told what to read. Elsewhere Hadoop cuts the files itself and feeds the lines. */
export type JobInput =
  | Readonly<{ kind: 'listed'; splits: readonly Split[] }>
  | Readonly<{ kind: 'fed'; addresses: readonly string[]; splitBytes: number }>;

/** A job that is ready to start. */
export type Submission = Readonly<{
  name: string;
  /** A local folder that holds `files`, which every task needs. */
  folder: string;
  files: readonly string[];
  input: JobInput;
  inputBytes: number;
  reducers: number;
  /** The address of the folder, not yet made, that gets the part files. */
  output: string;
  progress: (fraction: number) => void;
}>;

/** Runs a job's tasks, and returns its command line if it has one. A task's failure is thrown as `taskError`. */
export type Runner = (job: Submission, run: Run) => Promise<string | undefined>;
