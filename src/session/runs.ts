import { rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { DuckDBInstance } from '@duckdb/node-api';
import { InputError } from '../core/errors.ts';
import { Keeper } from '../core/keeper.ts';
import type { Settings } from '../core/settings.ts';
import { writeFailure } from '../core/write-file.ts';
import { makeScratchFolder, openDatabase } from '../embedded/workspace.ts';
import { prepareToParse } from '../sql/index.ts';
import { untilTypesSettle } from './planning.ts';
import { Run, type RunOptions } from './run.ts';
import { withTables } from './statement.ts';

/** `tables` adds tables for this run alone. `sql` is what it is going to parse. */
type Start = RunOptions & Pick<Settings, 'tables'> & Readonly<{ sql?: string }>;

/** One DuckDB, opened on first use, and the runs that are open on it. */
export class Runs {
  readonly #settings: Settings;
  readonly #isOneShot: boolean;
  readonly #keeper = new Keeper();
  readonly #open = new Set<Run>();
  #database: Readonly<{ opening: Promise<DuckDBInstance>; folder: string }> | undefined;
  #closing: Promise<void> | undefined;

  constructor(settings: Settings, isOneShot: boolean) {
    this.#settings = settings;
    this.#isOneShot = isOneShot;
  }

  /** Does `work` in a new run, which stays open if it succeeds. */
  begin<T>({ tables, sql, ...options }: Start, work: (run: Run) => Promise<T>): Promise<T> {
    return untilTypesSettle(async () => {
      // DuckDB opens on another thread while this one readies the parser.
      const isFirst = !this.#database;
      const [database] = await Promise.all([this.#opened(), isFirst && sql && prepareToParse(sql)]);
      const run = await Run.open(
        database,
        { settings: withTables(this.#settings, tables), keeper: this.#keeper },
        options,
      );
      this.#open.add(run);
      run.workspace.onClose(() => this.#open.delete(run));
      try {
        if (this.#closing) await run.close();
        return await run.inTurn(() => work(run));
      } catch (error) {
        // A clean-up that fails, as when the cluster has gone, must not hide why the run did.
        await run.close().catch(() => {});
        throw error;
      }
    });
  }

  /** Does `work` in a new run, and closes it. */
  async within<T>(start: Start, work: (run: Run) => Promise<T>): Promise<T> {
    const { run, value } = await this.begin(start, async (run) => ({ run, value: await work(run) }));
    await run.close();
    return value;
  }

  close(): Promise<void> {
    this.#closing ??= this.#closeAll();
    return this.#closing;
  }

  async #closeAll(): Promise<void> {
    if (!this.#database) return;
    const database = await this.#database.opening.catch(() => undefined);
    await Promise.allSettled([...this.#open].map((run) => run.close()));
    await this.#keeper.close();
    // The system frees a process's memory faster than DuckDB does.
    if (!this.#isOneShot) database?.closeSync();
    await rm(this.#database.folder, { recursive: true, force: true });
  }

  #opened(): Promise<DuckDBInstance> {
    if (this.#closing) throw new InputError({ code: 'closed', message: 'This Riffle has been closed.' });
    if (!this.#database) {
      try {
        const folder = makeScratchFolder();
        this.#database = { folder, opening: openDatabase(join(folder, 'spill'), this.#settings) };
      } catch (error) {
        throw writeFailure(error, `in the temporary folder ${tmpdir()} (TMPDIR)`);
      }
    }
    return this.#database.opening;
  }
}
