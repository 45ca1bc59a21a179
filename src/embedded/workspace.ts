import { mkdtempSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { type DuckDBConnection, DuckDBInstance, type DuckDBValue } from '@duckdb/node-api';

export type DatabaseOptions = Readonly<{ memoryBytes?: number; threads?: number }>;

/** A private folder under the system's temporary folder. Its path is absolute, because tasks run in other folders. */
export const makeScratchFolder = () => mkdtempSync(resolve(tmpdir(), 'riffle-'));

/** An in-memory DuckDB that spills into `spillFolder` and never downloads an extension. */
export function openDatabase(spillFolder: string, { memoryBytes, threads }: DatabaseOptions = {}) {
  return DuckDBInstance.create(':memory:', {
    autoinstall_known_extensions: 'false',
    // The system reads local files ahead by itself, and at less cost.
    async_threads: '0',
    temp_directory: spillFolder,
    ...(memoryBytes && { memory_limit: `${memoryBytes}B` }),
    ...(threads && { threads: String(threads) }),
  });
}

/** What one run works in: a DuckDB connection, whose temporary tables no other run sees, and a scratch folder. */
export class Workspace {
  readonly connection: DuckDBConnection;
  readonly signal: AbortSignal;
  #folder: string | undefined;
  readonly #cleanUps: (() => unknown)[] = [];
  #repeater: NodeJS.Timeout | undefined;
  /** DuckDB forgets an interrupt when a statement starts, and one may still be waiting for a thread, so this repeats. */
  readonly #interrupt = () => {
    this.connection.interrupt();
    this.#repeater = setTimeout(this.#interrupt, 50).unref();
  };

  private constructor(connection: DuckDBConnection, signal: AbortSignal) {
    this.connection = connection;
    this.signal = signal;
    signal.addEventListener('abort', this.#interrupt);
  }

  static async open(database: DuckDBInstance, signal: AbortSignal = new AbortController().signal): Promise<Workspace> {
    return new Workspace(await database.connect(), signal);
  }

  /** A path in the scratch folder, which is made on first use and removed by `close`. */
  scratchPath(...parts: string[]): string {
    this.#folder ??= makeScratchFolder();
    return join(this.#folder, ...parts);
  }

  /** Runs one statement and returns all its rows. Throws the signal's reason once it is aborted. */
  async rows(sql: string): Promise<DuckDBValue[][]> {
    this.signal.throwIfAborted();
    try {
      return (await this.connection.runAndReadAll(sql)).getRows();
    } finally {
      this.signal.throwIfAborted();
    }
  }

  /** Runs a statement that gives one number, as COPY and CREATE TABLE AS also do. NULL counts as 0. */
  async count(sql: string): Promise<number> {
    const [[count] = []] = await this.rows(sql);
    return Number(count);
  }

  /**
   * Stops the statements of `work`, whenever `isRunning`, and waits for it to end. An interrupt that comes just before
   * DuckDB starts a statement is lost, so it is repeated.
   */
  async interrupt(work: Promise<unknown>, isRunning = () => true): Promise<void> {
    const interrupting = setInterval(() => isRunning() && this.connection.interrupt(), 5);
    await work.catch(() => {});
    clearInterval(interrupting);
  }

  /** Registers work for `close`, which does the latest first. */
  onClose(cleanUp: () => unknown): void {
    this.#cleanUps.unshift(cleanUp);
  }

  /** A clean-up that fails stops no other. The first failure is thrown at the end. */
  async close(): Promise<void> {
    this.signal.removeEventListener('abort', this.#interrupt);
    clearTimeout(this.#repeater);
    const failures: unknown[] = [];
    for (const cleanUp of this.#cleanUps.splice(0)) {
      try {
        await cleanUp();
      } catch (error) {
        failures.push(error);
      }
    }
    this.connection.closeSync();
    if (this.#folder) await rm(this.#folder, { recursive: true, force: true });
    if (failures.length > 0) throw failures[0];
  }
}
