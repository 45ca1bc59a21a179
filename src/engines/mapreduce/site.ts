import type { Readable } from 'node:stream';

export type SiteFile = Readonly<{ address: string; bytes: number }>;

/** What a site adds to one job's Hadoop Streaming command. */
export type Launch = Readonly<{
  /** Passed as `-D name=value`. They override the engine's own, and the user's override them. */
  properties: Readonly<Record<string, string>>;
  /** Generic options, such as `-files` and `-archives`. */
  options: readonly string[];
  /** The words that start `task.cjs` on a worker; `map` or `reduce` is added. */
  task: readonly string[];
}>;

/** Where one run's files live and how its tasks are started: this machine, or a cluster. */
export interface Site {
  /** How many tasks can run at once. */
  readonly slots: number;
  /** What DuckDB may use in one task before it spills. */
  readonly taskMemoryBytes: number;
  /** Whether tasks can open this machine's files. If not, Hadoop feeds them their splits. */
  readonly sharesDisk: boolean;
  /** The folder with the cluster's configuration. */
  readonly confDir?: string;
  /** The address of a new folder for a job's output. The site removes it when the workspace closes. */
  outputFolder(name: string): string;
  /** Puts a local file where jobs can read it, keeping its ending. An `hdfs://` address is returned as it is. */
  upload(path: string): Promise<string>;
  /** The files directly in a folder. */
  list(folder: string): Promise<readonly SiteFile[]>;
  /** A file's bytes from `start` on. The reader may destroy the stream early. */
  read(address: string, start: number): Promise<Readable>;
  /** The named files of the local `folder`, where the Hadoop client runs, must be in each task's working folder. */
  launch(folder: string, files: readonly string[]): Promise<Launch>;
  /** Stops a job whose client was killed, given all that the client logged. */
  kill(log: string): Promise<void>;
}
