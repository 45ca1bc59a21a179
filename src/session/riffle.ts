import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import type { DuckDBInstance } from '@duckdb/node-api';
import { InputError } from '../core/errors.ts';
import type { Explanation, Report } from '../core/report.ts';
import type { EngineName, Settings } from '../core/settings.ts';
import type { Field } from '../core/types.ts';
import { makeScratchFolder, openDatabase } from '../embedded/workspace.ts';
import { engineNamed } from '../engines/registry.ts';
import type { Query } from '../plan/plan.ts';
import { fieldsOf } from '../plan/walk.ts';
import { mayBeRevised } from '../tables/index.ts';
import { chooseEngines, compareEngines, type EngineStatus, engineStatuses, runOn } from './compare.ts';
import { checkDestination } from './output/destination.ts';
import type { FormatOptions } from './output/formats.ts';
import { storeRows } from './output/rows.ts';
import { inputsOf, planStatement, prepare, untilTypesSettle } from './planning.ts';
import { Result, type ResultSource } from './result.ts';
import { Run, type RunOptions } from './run.ts';
import { asStatement, type Statement, withTables } from './statement.ts';
import type { TableInfo, TablesOptions } from './tables.ts';

export type QueryOptions = RunOptions & Readonly<{ /** `duckdb` by default. */ engine?: EngineName }>;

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
  readonly #runs = new Set<Run>();
  #opened: Readonly<{ database: Promise<DuckDBInstance>; folder: string }> | undefined;
  readonly #isOneShot: boolean;
  #isClosed = false;

  /** `oneShot` says that the process ends after one query, so that making a columnar copy would be wasted. */
  constructor(settings: Settings = {}, { oneShot = false } = {}) {
    this.settings = settings;
    this.#isOneShot = oneShot;
  }

  /** Runs a statement on one engine. */
  query(statement: Statement | string, options: QueryOptions = {}): Promise<Result> {
    const given = asStatement(statement);
    return this.#begin(given.tables, options, async (run) => {
      const source = await this.#execute(await planStatement(given, run), run, options);
      if (!source.isProvisional) return this.#resultOf(run, source);
      // The columns' types are final only when every row has been read.
      const rowCount = await storeRows(run.workspace, 'result', source.relation).catch(async (error) => {
        throw await source.explainFailure(error);
      });
      return this.#resultOf(run, { ...source, relation: 'FROM result', rowCount, isProvisional: false });
    });
  }

  /** Runs a statement straight into a file, an `hdfs://` address or a stream. It is the fastest way to a large output. */
  write(
    statement: Statement | string,
    destination: string | NodeJS.WritableStream,
    options: WriteOptions = {},
  ): Promise<Written> {
    const given = asStatement(statement);
    return untilTypesSettle(async () => {
      const result = await this.#begin(given.tables, options, async (run) => {
        const planned = await planStatement(given, run);
        if (typeof destination === 'string') await checkDestination(destination, inputsOf(planned));
        return this.#resultOf(run, await this.#execute(planned, run, options));
      });
      try {
        if (typeof destination === 'string') await result.save(destination, options);
        else await result.write(destination, { ...options, format: options.format ?? 'csv' });
        return { columns: result.columns, tables: result.tables };
      } finally {
        await result.close();
      }
    });
  }

  /** Runs a statement on several engines, one after another. It rejects only if none of them gives a result. */
  async compare(statement: Statement | string, options: CompareOptions = {}): Promise<Comparison> {
    const given = asStatement(statement);
    const { run, result, ...rest } = await this.#begin(given.tables, options, async (run) => {
      const planned = await planStatement(given, run);
      const { engines, ...left } = await chooseEngines(options.engines?.map(engineNamed), run.settings);
      const prepared = await prepare(planned, run, this.#usesCopies(engines));
      const { shown, ...judged } = await compareEngines(engines, prepared, run, options.trace ?? true);
      const source = {
        ...prepared,
        columns: fieldsOf(planned),
        relation: `FROM ${shown.table}`,
        rowCount: shown.rowCount,
      };
      return { run, result: this.#resultOf(run, source), ...judged, tables: prepared.tables, ...left };
    });
    try {
      const report = { result: await result.page(0, options.maxRows ?? DEFAULT_MAX_ROWS), ...rest };
      run.detach();
      return { report, result };
    } catch (error) {
      await result.close();
      throw error;
    }
  }

  /** The plan and what each engine would run. It runs nothing and needs no server. */
  explain(statement: Statement | string, options: RunOptions = {}): Promise<Explanation> {
    const given = asStatement(statement);
    return this.#within(given.tables, options, async (run) => {
      const query = await planStatement(given, run);
      return (await import('./explain.ts')).explainQuery(query, run.settings);
    });
  }

  /** Compiles a statement and gives its result's columns. */
  check(statement: Statement | string, options: RunOptions = {}): Promise<Field[]> {
    const given = asStatement(statement);
    return this.#within(given.tables, options, async (run) => fieldsOf(await planStatement(given, run)));
  }

  /** Each table's columns and first rows. A table that cannot be read has an `error`, and hides no other. */
  tables(options: TablesOptions = {}): Promise<TableInfo[]> {
    return this.#within(undefined, options, async (run) => (await import('./tables.ts')).describeTables(run, options));
  }

  /** Every engine, with the reason and the fix for each that cannot run. */
  engines(): Promise<EngineStatus[]> {
    return engineStatuses(this.settings);
  }

  /** Opens a result that was saved as Parquet, to page it or write it in other formats. */
  openSaved(path: string, columns: readonly Field[], options: RunOptions = {}): Promise<Result> {
    return this.#begin(undefined, options, async (run) =>
      this.#resultOf(run, await (await import('./saved.ts')).savedSource(path, columns, run)),
    );
  }

  /** Stops every run, closes every result and frees DuckDB. */
  async close(): Promise<void> {
    this.#isClosed = true;
    const opened = this.#opened;
    if (!opened) return;
    this.#opened = undefined;
    const database = await opened.database.catch(() => undefined);
    await Promise.allSettled([...this.#runs].map((run) => this.#end(run)));
    database?.closeSync();
    await rm(opened.folder, { recursive: true, force: true });
  }

  #database(): Promise<DuckDBInstance> {
    if (this.#isClosed) throw new InputError({ code: 'closed', message: 'This Riffle has been closed.' });
    if (!this.#opened) {
      const folder = makeScratchFolder();
      this.#opened = { folder, database: openDatabase(join(folder, 'spill'), this.settings) };
    }
    return this.#opened.database;
  }

  /** Columnar copies serve DuckDB alone, so that engines that are compared all read the same files. */
  #usesCopies(engines: readonly EngineName[]): boolean {
    return !this.#isOneShot && engines.every((engine) => engine === 'duckdb');
  }

  async #execute(planned: Query, run: Run, options: QueryOptions): Promise<ResultSource> {
    const engine = engineNamed(options.engine ?? 'duckdb');
    const prepared = await prepare(planned, run, this.#usesCopies([engine]));
    const { relation } = await runOn(engine, prepared, run, false);
    const isProvisional = engine === 'duckdb' && mayBeRevised(prepared.query);
    return { ...prepared, columns: fieldsOf(planned), relation, isProvisional };
  }

  /** Starts a run that stays open if `work` succeeds. */
  #begin<T>(tables: Settings['tables'], options: RunOptions, work: (run: Run) => Promise<T>): Promise<T> {
    return untilTypesSettle(() => this.#beginOnce(tables, options, work));
  }

  async #beginOnce<T>(tables: Settings['tables'], options: RunOptions, work: (run: Run) => Promise<T>): Promise<T> {
    const run = await Run.open(await this.#database(), withTables(this.settings, tables), options);
    this.#runs.add(run);
    try {
      if (this.#isClosed) await run.close();
      return await run.inTurn(() => work(run));
    } catch (error) {
      await this.#end(run);
      throw error;
    }
  }

  async #within<T>(tables: Settings['tables'], options: RunOptions, work: (run: Run) => Promise<T>): Promise<T> {
    const { run, value } = await this.#begin(tables, options, async (run) => ({ run, value: await work(run) }));
    await this.#end(run);
    return value;
  }

  #resultOf(run: Run, source: ResultSource): Result {
    return new Result(run, source, () => this.#end(run));
  }

  #end(run: Run): Promise<void> {
    return run.close().finally(() => this.#runs.delete(run));
  }
}
