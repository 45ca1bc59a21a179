import { stat } from 'node:fs/promises';
import { present } from '../../core/errors.ts';
import {
  type Field,
  functionNames,
  prepareDuplicates,
  type Result,
  Riffle,
  rankStatement,
  type Statement,
} from '../../index.ts';
import { Failure } from '../failure.ts';
import type { DownloadFormat, Job, RunRequest } from '../schemas/requests.ts';
import { examplesFor } from './examples.ts';
import type { Setup, TaskContext } from './protocol.ts';
import { findSource, latestDayIn, type Sources, sourceNames } from './sources.ts';

export type SavedResult = Readonly<{ file: string; columns: readonly Field[] }>;
type Keep = Readonly<{ file: string; maxBytes: number }>;
type Page = Readonly<{ saved: SavedResult; offset: number; limit: number }>;
type Conversion = Readonly<{ saved: SavedResult; path: string; format: DownloadFormat; spreadsheet: boolean }>;

const PREVIEW_ROWS = 20;

/** All that the service asks of the library. Each public method takes and gives plain JSON. */
export class Tasks {
  readonly #riffle: Riffle;
  readonly #sources: Sources;

  constructor({ settings, sources }: Setup) {
    this.#riffle = new Riffle(settings);
    this.#sources = sources;
  }

  /** Opens the catalog, so that a wrong setting shows at start-up, and loads the compiler. */
  async warmUp(_: undefined, context: TaskContext): Promise<void> {
    await this.#riffle.tableNames();
    await this.#riffle.check('SELECT 1', context);
  }

  report({ engines, maxRows, ...job }: RunRequest, context: TaskContext) {
    return this.#withStatement(job, context, (statement) =>
      this.#riffle.report(statement, { ...context, engines, maxRows }),
    );
  }

  /** Also saves the full result. There is no `savedBytes` if it is too large to keep. */
  reportAndKeep({ engines, maxRows, keep, ...job }: RunRequest & Readonly<{ keep: Keep }>, context: TaskContext) {
    return this.#withStatement(job, context, async (statement) => {
      const { report, result } = await this.#riffle.compare(statement, { ...context, engines, maxRows });
      return closing(result, async () => ({ report, savedBytes: await save(result, keep) }));
    });
  }

  explain(job: Job, context: TaskContext) {
    return this.#withStatement(job, context, (statement) => this.#riffle.explain(statement, context));
  }

  async check(job: Job, context: TaskContext) {
    return { columns: await this.#withStatement(job, context, (statement) => this.#riffle.check(statement, context)) };
  }

  async page({ saved, offset, limit }: Page, context: TaskContext) {
    const result = await this.#riffle.openSaved(saved.file, saved.columns, context);
    return closing(result, () => result.page(offset, limit));
  }

  async convert({ saved, path, ...format }: Conversion, context: TaskContext) {
    const result = await this.#riffle.openSaved(saved.file, saved.columns, context);
    await closing(result, () => result.save(path, format));
  }

  tables(_: undefined, context: TaskContext) {
    return this.#riffle.tables({ ...context, rows: 0 });
  }

  async preview(name: string, context: TaskContext) {
    const [table] = await this.#riffle.tables({ ...context, names: [name], rows: PREVIEW_ROWS });
    if (table?.error?.code === 'unknown-table') throw new Failure(table.error, 404);
    return present(table, 'table');
  }

  async sources(_: undefined, context: TaskContext) {
    return sourceNames(this.#sources, await this.tables(undefined, context));
  }

  async latestDay(name: string, context: TaskContext) {
    const source = await findSource(name, this.#sources.duplicates, this.#riffle);
    return { day: await latestDayIn(source, this.#riffle, context) };
  }

  examples(_: undefined, context: TaskContext) {
    return examplesFor(this.#riffle, context);
  }

  engines() {
    return this.#riffle.engines();
  }

  async functions() {
    return functionNames();
  }

  async #withStatement<T>(job: Job, context: TaskContext, work: (statement: Statement) => Promise<T>): Promise<T> {
    const riffle = this.#riffle;
    if (job.rank) return work(rankStatement(await findSource(job.rank.source, this.#sources.rank, riffle)));
    if (!job.duplicates) return work({ sql: present(job.query, 'query'), parameters: job.parameters });
    const { source: name, ...options } = job.duplicates;
    const source = await findSource(name, this.#sources.duplicates, riffle);
    const prepared = await prepareDuplicates(riffle, source, { ...options, ...context, save: false });
    return closing(prepared, () => work(prepared.statement));
  }
}

const closing = <T>(resource: { close(): Promise<void> }, work: () => Promise<T>) =>
  work().finally(() => resource.close());

async function save(result: Result, { file, maxBytes }: Keep): Promise<number | undefined> {
  await result.save(file, { format: 'parquet' });
  const { size } = await stat(file);
  return size <= maxBytes ? size : undefined;
}
