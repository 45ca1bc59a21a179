import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import type { DuckDBInstance } from '@duckdb/node-api';
import { InputError, present } from '../core/errors.ts';
import type { Explanation, Report } from '../core/report.ts';
import type { EngineName, Settings } from '../core/settings.ts';
import type { Field } from '../core/types.ts';
import { makeScratchFolder, openDatabase } from '../embedded/workspace.ts';
import { engineNamed } from '../engines/registry.ts';
import { fieldsOf } from '../plan/walk.ts';
import { attempt, type Attempt, chooseEngines, type EngineStatus, engineStatuses, runOn } from './compare.ts';
import { planStatement, prepare } from './planning.ts';
import { Result, type ResultSource } from './result.ts';
import { Run, type RunOptions } from './run.ts';
import { asStatement, type Statement, withTables } from './statement.ts';
import type { TableInfo, TablesOptions } from './tables.ts';
import { verdictOf } from './verdict/index.ts';

export type QueryOptions = RunOptions & Readonly<{ /** `duckdb` by default. */ engine?: EngineName }>;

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
  #isClosed = false;

  constructor(settings: Settings = {}) {
    this.settings = settings;
  }

  /** Runs a statement on one engine. */
  async query(statement: Statement | string, options: QueryOptions = {}): Promise<Result> {
    const engine = engineNamed(options.engine ?? 'duckdb');
    const given = asStatement(statement);
    return this.#begin(given.tables, options, async (run) => {
      const prepared = await prepare(await planStatement(given, run), run);
      const { relation } = await runOn(engine, prepared, run, false);
      return this.#resultOf(run, { ...prepared, columns: fieldsOf(prepared.query), relation });
    });
  }

  /** Runs a statement on several engines, one after another. It rejects only if none of them gives a result. */
  async compare(statement: Statement | string, options: CompareOptions = {}): Promise<Comparison> {
    const given = asStatement(statement);
    const { run, result, ...rest } = await this.#begin(given.tables, options, async (run) => {
      const planned = await planStatement(given, run);
      const { engines, ...left } = await chooseEngines(options.engines?.map(engineNamed), run.settings);
      const prepared = await prepare(planned, run);
      const attempts: Attempt[] = [];
      for (const engine of engines) attempts.push(await attempt(engine, prepared, run, options.trace ?? true));
      const shown = attempts.find(({ side }) => side)?.side;
      if (!shown) throw present(attempts[0], 'an engine').error;
      const source = { ...prepared, columns: fieldsOf(planned), relation: `FROM ${shown.table}`, rowCount: shown.rowCount };
      return {
        run,
        result: this.#resultOf(run, source),
        verdict: await verdictOf(attempts, prepared.query, run),
        runs: Object.fromEntries(attempts.map(({ engine, run }) => [engine, run])),
        tables: prepared.tables,
        ...left,
      };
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

  /** Starts a run that stays open if `work` succeeds. */
  async #begin<T>(tables: Settings['tables'], options: RunOptions, work: (run: Run) => Promise<T>): Promise<T> {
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
