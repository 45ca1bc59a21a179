import type { DuckDBAppender } from '@duckdb/node-api';
import type { Workspace } from '../../../embedded/workspace.ts';
import type { DeadLetter } from '../message.ts';
import { scratchFile, writeParquet } from './parquet.ts';
import type { TopicName } from './store.ts';

/** Dead letters on their way to a Parquet file. They wait in a table of the workspace, which spills. */
export class DeadLetterFile {
  rows = 0;
  readonly #workspace: Workspace;
  readonly #appender: DuckDBAppender;

  private constructor(workspace: Workspace, appender: DuckDBAppender) {
    this.#workspace = workspace;
    this.#appender = appender;
  }

  static async open(workspace: Workspace): Promise<DeadLetterFile> {
    await workspace.rows(`CREATE OR REPLACE TEMP TABLE dead_letters
      (topic VARCHAR, topic_id VARCHAR, partition INTEGER, "offset" BIGINT, reason VARCHAR, message BLOB)`);
    return new DeadLetterFile(workspace, await workspace.connection.createAppender('dead_letters', 'main', 'temp'));
  }

  add(topic: TopicName, partition: number, { offset, reason, message }: DeadLetter): void {
    const appender = this.#appender;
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

  async save(path = scratchFile(this.#workspace)): Promise<string> {
    this.#appender.closeSync();
    await writeParquet(this.#workspace, 'FROM dead_letters', path);
    return path;
  }
}
