import { randomUUID } from 'node:crypto';
import { DOUBLE, type DuckDBAppender, DuckDBDataChunk, INTEGER, VARCHAR } from '@duckdb/node-api';
import { duckdbString } from '../../../core/quote.ts';
import type { Workspace } from '../../../embedded/workspace.ts';
import type { DeadLetter, Events } from '../message.ts';
import type { TopicName } from './store.ts';

const CHUNK_ROWS = 2048;

export const scratchFile = (workspace: Workspace) => workspace.scratchPath(`${randomUUID()}.parquet`);

export function readParquet(paths: readonly string[]): string {
  const literal = (path: string) => duckdbString(path.replace(/[*?[]/g, '[$&]'));
  return `read_parquet([${paths.map(literal).join(', ')}], hive_partitioning = false)`;
}

/** Returns the number of rows. */
export async function writeParquet(workspace: Workspace, select: string, path: string): Promise<number> {
  const [row] = await workspace.rows(`COPY (${select}) TO ${duckdbString(path)} (FORMAT parquet, USE_TMP_FILE false)`);
  return Number(row?.[0]);
}

/** Rows gathered in DuckDB, which spills, on their way to a Parquet file. They go when the workspace closes. */
class RowBuffer {
  rows = 0;
  protected readonly appender: DuckDBAppender;
  readonly #workspace: Workspace;
  readonly #select: string;

  constructor(workspace: Workspace, appender: DuckDBAppender, select: string) {
    this.appender = appender;
    this.#workspace = workspace;
    this.#select = select;
    workspace.onClose(() => appender.closeSync());
  }

  async save(path = scratchFile(this.#workspace)): Promise<string> {
    this.appender.flushSync();
    await writeParquet(this.#workspace, this.#select, path);
    return path;
  }
}

async function temporaryTable(workspace: Workspace, columns: string) {
  const table = `rows_${randomUUID().replaceAll('-', '')}`;
  await workspace.rows(`CREATE TEMP TABLE ${table} (${columns})`);
  return { table, appender: await workspace.connection.createAppender(table, 'main', 'temp') };
}

export class EventBuffer extends RowBuffer {
  /** Whole numbers travel as doubles, which saves making a BigInt of each. */
  static async open(workspace: Workspace, topicId: string): Promise<EventBuffer> {
    const columns = 'record VARCHAR, metric VARCHAR, time DOUBLE, partition INTEGER, "offset" DOUBLE';
    const { table, appender } = await temporaryTable(workspace, columns);
    const select = `SELECT record, metric, time::BIGINT AS time, ${duckdbString(topicId)} AS topic_id, partition,
      "offset"::BIGINT AS "offset" FROM ${table}`;
    return new EventBuffer(workspace, appender, select);
  }

  readonly #chunk = DuckDBDataChunk.create([VARCHAR, VARCHAR, DOUBLE, INTEGER, DOUBLE]);

  add(partition: number, { records, metrics, times, offsets }: Events): void {
    const columns = [records, metrics, times, offsets.map(() => partition), offsets];
    for (let start = 0; start < offsets.length; start += CHUNK_ROWS) {
      this.#chunk.reset();
      this.#chunk.setColumns(columns.map((column) => column.slice(start, start + CHUNK_ROWS)));
      this.appender.appendDataChunk(this.#chunk);
    }
    this.rows += offsets.length;
  }
}

export class DeadLetterBuffer extends RowBuffer {
  static async open(workspace: Workspace): Promise<DeadLetterBuffer> {
    const columns = 'topic VARCHAR, topic_id VARCHAR, partition INTEGER, "offset" BIGINT, reason VARCHAR, message BLOB';
    const { table, appender } = await temporaryTable(workspace, columns);
    return new DeadLetterBuffer(workspace, appender, `FROM ${table}`);
  }

  add(topic: TopicName, partition: number, { offset, reason, message }: DeadLetter): void {
    const { appender } = this;
    appender.appendVarchar(topic.name);
    appender.appendVarchar(topic.id);
    appender.appendInteger(partition);
    appender.appendBigInt(BigInt(offset));
    appender.appendVarchar(reason);
    if (message) appender.appendBlob(message);
    else appender.appendNull();
    appender.endRow();
    this.rows++;
  }
}
