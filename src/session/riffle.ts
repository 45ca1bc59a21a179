import type { Explanation, Report } from '../core/report.ts';
import type { EngineName, Settings } from '../core/settings.ts';
import type { Field } from '../core/types.ts';
import { engineNamed } from '../engines/registry.ts';
import type { Query } from '../plan/plan.ts';
import type { Table } from '../plan/table.ts';
import { fieldsOf } from '../plan/walk.ts';
import { checkAgainstTables, openCatalog } from '../tables/index.ts';
import { chooseEngines, type EngineStatus, engineStatuses } from './compare.ts';
import { execute, saveOnCluster, storeResult } from './execute.ts';
import { type FormatOptions, withFormatOf } from './output/formats.ts';
import { checkPage } from './output/rows.ts';
import { planStatement, prepare, tablesOf, untilTypesSettle } from './planning.ts';
import { type Contest, fullReport, quickReport } from './report.ts';
import { Result, type ResultSource } from './result.ts';
import type { Run, RunOptions } from './run.ts';
import { Runs } from './runs.ts';
import { checkTuning } from './settings/index.ts';
import { asStatement, type Statement } from './statement.ts';
import type { TableInfo, TablesOptions } from './tables.ts';
import type { FileVerdict, VerifyOptions } from './verify/index.ts';

/** `engine` is `duckdb` by default. */
export type QueryOptions = RunOptions & Readonly<{ engine?: EngineName }>;
export type WriteOptions = QueryOptions & Partial<FormatOptions>;
export type Written = Pick<Result, 'columns' | 'tables'>;

export type CompareOptions = RunOptions &
  Readonly<{
    /** Every engine that is available, by default. */
    engines?: readonly EngineName[];
    /** How many of the result's rows the report holds; 1,000 by default. The verdict covers them all. */
    maxRows?: number;
    /** Whether tasks capture sample records; they do by default. */
    trace?: boolean;
  }>;

/** `result` holds the full result of the first engine that gave one. Close it when done. */
export type Comparison = Readonly<{ report: Report; result: Result }>;

const DEFAULT_MAX_ROWS = 1000;

/** Runs queries over the tables of its settings. Calls may overlap: they share one DuckDB, but no state. */
export class Riffle {
  readonly settings: Settings;
  readonly #runs: Runs;
  readonly #isOneShot: boolean;

  /** `oneShot` says that the process ends after one query, so that making a columnar copy would be wasted. */
  constructor(settings: Settings = {}, { oneShot = false } = {}) {
    checkTuning(settings);
    this.settings = settings;
    this.#runs = new Runs(settings, oneShot);
    this.#isOneShot = oneShot;
  }

  /** Runs a statement on one engine. Close the result when done. */
  query(statement: Statement | string, options: QueryOptions = {}): Promise<Result> {
    return this.#begin(statement, options, async (planned, run) => {
      const source = await this.#execute(planned, run, options);
      // The columns' types are final only when every row has been read.
      return new Result(run, source.isProvisional ? await storeResult(source, 'result', run) : source);
    });
  }

  /** Runs a statement straight into a file, an `hdfs://` address or a stream. It is the fastest way to a large output. */
  async write(
    statement: Statement | string,
    destination: string | NodeJS.WritableStream,
    options: WriteOptions = {},
  ): Promise<Written> {
    const format = withFormatOf(destination, options);
    return untilTypesSettle(async () => {
      const { run, result, written } = await this.#begin(statement, options, async (planned, run) => {
        if (typeof destination === 'string') {
          await checkAgainstTables(destination, tablesOf(planned), run.settings);
          const written = await saveOnCluster(engineOf(options), planned, destination, format, run);
          if (written) return { run, written };
        }
        const source = await this.#execute(planned, run, options);
        // The destination has been checked, before any work was done.
        return { run, result: new Result(run, { ...source, checkDestination: async () => {} }) };
      });
      try {
        if (written) return written;
        await (typeof destination === 'string' ? result.save(destination, format) : result.write(destination, format));
        return { columns: result.columns, tables: result.tables };
      } finally {
        await run.close();
      }
    });
  }

  /** Runs a statement on several engines, one after another. It rejects only if none of them gives a result. */
  compare(statement: Statement | string, options: CompareOptions = {}): Promise<Comparison> {
    return this.#begin(statement, options, async (planned, run) => {
      const { report, source } = await fullReport(await this.#contest(planned, run, options), run);
      run.detach();
      return { report, result: new Result(run, source) };
    });
  }

  /** The report of `compare` alone. With no result to keep, a small query is answered sooner. */
  report(statement: Statement | string, options: CompareOptions = {}): Promise<Report> {
    return this.#within(statement, options, async (planned, run) => {
      const contest = await this.#contest(planned, run, options);
      return (await quickReport(contest, run)) ?? (await fullReport(contest, run)).report;
    });
  }

  /** Compares each `.sql` file under `folder` across engines, and with the saved output beside it if there is one. */
  async *verify(folder: string, options: VerifyOptions = {}): AsyncGenerator<FileVerdict> {
    yield* (await import('./verify/index.ts')).verifyFolder(folder, this.#runs, this.settings, options);
  }

  /** The plan and what each engine would run. It runs nothing and needs no server. */
  explain(statement: Statement | string, options: RunOptions = {}): Promise<Explanation> {
    return this.#within(statement, options, async (planned, run) =>
      (await import('./explain.ts')).explainQuery(planned, run.settings),
    );
  }

  /** Compiles a statement and gives its result's columns. */
  check(statement: Statement | string, options: RunOptions = {}): Promise<Field[]> {
    return this.#within(statement, options, async (planned) => fieldsOf(planned));
  }

  /** Rejects if writing `path` would change an input of the statement, or of any table. `write` does this itself. */
  checkDestination(path: string, statement?: Statement | string): Promise<void> {
    const check = (tables: readonly Table[], run: Run) => checkAgainstTables(path, tables, run.settings);
    if (statement) return this.#within(statement, {}, (planned, run) => check(tablesOf(planned), run));
    return this.#runs.within({}, async (run) => check(await (await import('./tables.ts')).readableTables(run), run));
  }

  /** The tables' names, without reading any of them. */
  tableNames(): Promise<readonly string[]> {
    return this.#runs.within({}, ({ settings, workspace }) => openCatalog(settings, workspace).names());
  }

  /** Each table's columns and first rows. A table that cannot be read has an `error`, and hides no other. */
  tables(options: TablesOptions = {}): Promise<TableInfo[]> {
    return this.#runs.within(options, async (run) => (await import('./tables.ts')).describeTables(run, options));
  }

  /** Every engine, with the reason and the fix for each that cannot run. */
  engines(): Promise<EngineStatus[]> {
    return engineStatuses(this.settings);
  }

  /** Opens a result that was saved as Parquet, to page it or write it in other formats. */
  openSaved(path: string, columns: readonly Field[], options: RunOptions = {}): Promise<Result> {
    return this.#runs.begin(
      options,
      async (run) => new Result(run, await (await import('./saved.ts')).savedSource(path, columns, run)),
    );
  }

  /** Stops every run, closes every result and frees DuckDB. */
  close(): Promise<void> {
    return this.#runs.close();
  }

  /** Columnar copies serve DuckDB alone, so that engines that are compared all read the same files. */
  #usesCopies(engines: readonly EngineName[]): boolean {
    return !this.#isOneShot && engines.every((engine) => engine === 'duckdb');
  }

  async #contest(
    planned: Query,
    run: Run,
    { engines, maxRows = DEFAULT_MAX_ROWS, trace = true }: CompareOptions,
  ): Promise<Contest> {
    checkPage(0, maxRows);
    const chosen = await chooseEngines(engines, run.settings);
    return { ...chosen, maxRows, trace, prepared: await prepare(planned, run, this.#usesCopies(chosen.engines)) };
  }

  async #execute(planned: Query, run: Run, options: QueryOptions): Promise<ResultSource> {
    const engine = engineOf(options);
    return execute(engine, await prepare(planned, run, this.#usesCopies([engine])), run);
  }

  #begin<T>(
    given: Statement | string,
    options: RunOptions,
    work: (planned: Query, run: Run) => Promise<T>,
  ): Promise<T> {
    const statement = asStatement(given);
    return this.#runs.begin({ ...options, tables: statement.tables, sql: statement.sql }, async (run) =>
      work(await planStatement(statement, run), run),
    );
  }

  #within<T>(
    given: Statement | string,
    options: RunOptions,
    work: (planned: Query, run: Run) => Promise<T>,
  ): Promise<T> {
    const statement = asStatement(given);
    return this.#runs.within({ ...options, tables: statement.tables, sql: statement.sql }, async (run) =>
      work(await planStatement(statement, run), run),
    );
  }
}

const engineOf = ({ engine = 'duckdb' }: QueryOptions) => engineNamed(engine);
