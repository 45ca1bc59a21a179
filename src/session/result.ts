import { createWriteStream } from 'node:fs';
import { rm, writeFile } from 'node:fs/promises';
import { pipeline } from 'node:stream/promises';
import { isHdfs } from '../core/addresses.ts';
import { duckdbString } from '../core/quote.ts';
import type { ResultPage, TableNote } from '../core/report.ts';
import type { Field, Row } from '../core/types.ts';
import { writeAtomically, writeFailure } from '../core/write-file.ts';
import type { EngineOutput } from '../engines/engine.ts';
import { storeResult } from './execute.ts';
import { followFile } from './output/follow.ts';
import {
  type Encoding,
  encodingFor,
  type FormatOptions,
  isGzipName,
  rowEncoding,
  withFormatOf,
} from './output/formats.ts';
import { checkPage, readPage, readRows } from './output/rows.ts';
import { writeTo } from './output/stream.ts';
import { textTable } from './output/text-table.ts';
import type { Run } from './run.ts';

export type ResultSource = Readonly<{
  columns: readonly Field[];
  tables: readonly TableNote[];
  /** A SELECT of `c0`, `c1`, ... in the result's order. */
  relation: string;
  linesOf?: EngineOutput['linesOf'];
  /** Known when the rows are stored, so that reading them again is cheap and gives the same order. */
  rowCount?: number;
  /** Whether a late value may yet change a table's inferred types. If so, no bytes go out before the last row is in. */
  isProvisional?: boolean;
  /** Whether the rows have no order at all, so that each thread may write its own as soon as it has them. */
  isUnordered?: boolean;
  /** Rejects a destination that would change an input. */
  checkDestination: (path: string) => Promise<void>;
  /** Rejects with a failure's real cause, such as the line of a file that cannot be read. */
  fail: (error: unknown) => Promise<never>;
}>;

/**
 * A query's rows. They stay in DuckDB, which spills them to disk, until they are read; call `close` to free them.
 * The `duckdb` engine computes them as they are read, so an error in a row is thrown by the method that reads it.
 */
export class Result implements AsyncIterable<Row> {
  readonly columns: readonly Field[];
  /** How the tables were read: from a columnar copy, or with bad rows skipped. */
  readonly tables: readonly TableNote[];
  readonly #run: Run;
  #source: ResultSource;
  #copies = 0;

  constructor(run: Run, source: ResultSource) {
    this.columns = source.columns;
    this.tables = source.tables;
    this.#run = run;
    this.#source = source;
  }

  /** The rows, one by one, in constant memory. */
  async *rows(): AsyncGenerator<Row> {
    for await (const batch of this.#batches()) yield* batch;
  }

  [Symbol.asyncIterator](): AsyncGenerator<Row> {
    return this.rows();
  }

  /** All the rows at once. */
  toArray(): Promise<Row[]> {
    return this.#use(() => readRows(this.#run.workspace, this.columns, this.#source.relation));
  }

  /** Up to `limit` rows from `offset` on; fewer if they would pass 8 MiB. */
  async page(offset: number, limit: number): Promise<ResultPage> {
    checkPage(offset, limit);
    return this.#use(async () => {
      const { rowCount } = this.#source;
      const stored =
        rowCount === undefined ? await storeResult(this.#source, 'result', this.#run) : { ...this.#source, rowCount };
      this.#source = stored;
      return readPage(this.#run.workspace, stored, offset, limit);
    });
  }

  /** The result in a format, piece by piece. Ending the loop early stops the work. */
  async *bytes(options: FormatOptions): AsyncGenerator<Buffer> {
    if (options.format !== 'table') return yield* this.#encode(encodingFor(this.columns, options));
    for await (const text of textTable(this.columns, this.#batches(), options.header)) yield Buffer.from(text);
  }

  /** Writes the result to a stream, which is left open. */
  async write(stream: NodeJS.WritableStream, options: FormatOptions): Promise<void> {
    const { signal } = this.#run.workspace;
    for await (const block of this.bytes(options)) await writeTo(stream, block, 'the result', signal);
  }

  /**
   * Writes a file, or an `hdfs://` address, that appears under its name only when it is complete.
   * The format is that of the name's extension unless given, and else CSV. A name that ends in `.gz` is compressed.
   */
  async save(path: string, given: Partial<FormatOptions> = {}): Promise<void> {
    const options = withFormatOf(path, given);
    const write = async (file: string, isDevice = false) => {
      if (isGzipName(path)) {
        await pipeline(this.bytes(options), (await import('node:zlib')).createGzip(), createWriteStream(file));
      } else if (isDevice || options.format === 'table') await pipeline(this.bytes(options), createWriteStream(file));
      else await this.#use(() => this.#copy(file, encodingFor(this.columns, options)));
    };
    await this.#source.checkDestination(path);
    await (isHdfs(path) ? this.#upload(path, write) : writeAtomically(path, write));
  }

  close(): Promise<void> {
    return this.#run.close();
  }

  #use<T>(work: () => Promise<T>): Promise<T> {
    return this.#run.inTurn(() => work().catch(this.#source.fail));
  }

  async #copy(path: string, { selectList, lines, whenEmpty, ...encoding }: Encoding): Promise<void> {
    const shortcut = lines && (await this.#source.linesOf?.(lines.line));
    const select = shortcut ?? `SELECT ${selectList} FROM (${this.#source.relation})`;
    const { options } = lines && shortcut ? lines : encoding;
    const copy = `COPY (${select}) TO ${duckdbString(path)} (${options}, USE_TMP_FILE false, PRESERVE_ORDER ${!this.#source.isUnordered})`;
    const count = await this.#run.workspace.count(copy);
    if (count === 0 && whenEmpty !== undefined) await writeFile(path, whenEmpty);
  }

  /** DuckDB formats on all cores but only into a file, so we read that file as it grows. */
  async *#encode(encoding: Encoding): AsyncGenerator<Buffer> {
    const { workspace } = this.#run;
    workspace.signal.throwIfAborted();
    const path = workspace.scratchPath(`output-${this.#copies++}`);
    await writeFile(path, '').catch((error) => Promise.reject(writeFailure(error, path)));
    let isCopying = false;
    let isAbandoned = false;
    const copying = this.#run.inTurn(async () => {
      if (isAbandoned) return;
      isCopying = true;
      await this.#copy(path, encoding)
        .finally(() => {
          isCopying = false;
        })
        .catch((error) => isAbandoned || this.#source.fail(error));
    });
    try {
      if (this.#source.isProvisional) await copying;
      for await (const block of followFile(path, copying)) {
        workspace.signal.throwIfAborted();
        yield block;
      }
    } finally {
      isAbandoned = true;
      await workspace.interrupt(copying, () => isCopying);
      await rm(path, { force: true });
    }
  }

  async *#batches(): AsyncGenerator<Row[]> {
    let unfinished: Buffer[] = [];
    for await (const block of this.#encode(rowEncoding(this.columns))) {
      const end = block.lastIndexOf('\n');
      if (end < 0) {
        unfinished.push(block);
        continue;
      }
      const lines = Buffer.concat([...unfinished, block.subarray(0, end)]).toString();
      unfinished = [block.subarray(end + 1)];
      yield JSON.parse(`[${lines.replaceAll('\n', ',')}]`);
    }
  }

  async #upload(address: string, write: (file: string) => Promise<void>): Promise<void> {
    const { workspace, settings } = this.#run;
    const file = workspace.scratchPath(`output-${this.#copies++}`);
    await write(file);
    const { Hdfs } = await import('../services/hdfs.ts');
    await this.#run.inTurn(async () => (await Hdfs.open(settings, workspace.signal)).upload(file, address));
  }
}
