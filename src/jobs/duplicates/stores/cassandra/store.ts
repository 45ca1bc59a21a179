import { createReadStream } from 'node:fs';
import { stat, writeFile } from 'node:fs/promises';
import type { Workspace } from '../../../../embedded/workspace.ts';
import { damagedStore } from '../../errors.ts';
import type { Embedded } from '../embedded.ts';
import { scratchFile } from '../parquet.ts';
import { unused } from '../segments.ts';
import {
  type Append,
  type Position,
  type Segment,
  State,
  type Store,
  type StoredEvents,
  type TopicName,
} from '../store.ts';
import { seal, unseal } from '../versioned.ts';
import { parseAddress } from './address.ts';
import { Cql } from './cql.ts';
import { readDeadLetters, readEvents, readPositions } from './events.ts';
import { saveResults } from './results.ts';
import { openSchema } from './schema.ts';
import { CassandraAppend } from './writer.ts';

const CHUNK_BYTES = 512 << 10;

/** Tables in one Cassandra keyspace. The daily run's state is there too, so any machine can do the next run. */
export class CassandraStore implements Store {
  readonly id: string;
  readonly workspace: Workspace;
  readonly #cql: Cql;

  private constructor(id: string, cql: Cql, workspace: Workspace) {
    this.id = id;
    this.workspace = workspace;
    this.#cql = cql;
  }

  static async open(address: string, { workspace }: Embedded, mayCreate: boolean): Promise<CassandraStore> {
    const cql = new Cql(parseAddress(address));
    workspace.onClose(() => cql.close());
    return new CassandraStore(await openSchema(cql, mayCreate), cql, workspace);
  }

  positions(): Promise<Position[]> {
    return readPositions(this.#cql);
  }

  async append(topic: TopicName): Promise<Append> {
    return new CassandraAppend(this.#cql, topic);
  }

  events(after: readonly Position[]): Promise<StoredEvents> {
    return readEvents(this.#cql, this.workspace, after);
  }

  async deadLetters(): Promise<string[]> {
    return [await readDeadLetters(this.#cql, this.workspace)];
  }

  async state(): Promise<{ revision: number; state?: State }> {
    const table = this.#cql.table('riffle_state');
    const [row] = await this.#cql.settled(`SELECT revision, state FROM ${table} WHERE name = ?`, ['state']);
    return row ? { revision: row.revision, state: unseal(row.state, State, table) } : { revision: 0 };
  }

  async stateFile({ name, bytes }: Segment): Promise<string> {
    const [table, path] = [this.#cql.table('riffle_state_files'), scratchFile(this.workspace)];
    const pages = this.#cql.pages(`SELECT bytes FROM ${table} WHERE name = ?`, [name], 8);
    const chunks = async function* () {
      for await (const page of pages) yield* page.map((row): Buffer => row.bytes);
    };
    await writeFile(path, chunks(), { signal: this.workspace.signal });
    if ((await stat(path)).size === bytes) return path;
    const hint = `Run "nodetool repair". Or TRUNCATE ${this.#cql.table('riffle_state')} and save the days again.`;
    throw damagedStore(`${table} lacks part of ${name}`, hint);
  }

  async putState(revision: number, state: State, files: ReadonlyMap<string, string>): Promise<boolean> {
    for (const [name, path] of files) await this.#upload(name, path);
    const table = this.#cql.table('riffle_state');
    const params = [revision, seal(state)];
    const write =
      revision === 1
        ? { query: `INSERT INTO ${table} (name, revision, state) VALUES ('state', ?, ?) IF NOT EXISTS`, params }
        : {
            query: `UPDATE ${table} SET revision = ?, state = ? WHERE name = 'state' IF revision = ?`,
            params: [...params, revision - 1],
          };
    if (!(await this.#cql.write([write]))) return false;
    await this.#sweep(revision, [...state.seen, state.ledger]);
    return true;
  }

  saveResults(results: string): Promise<void> {
    return saveResults(this.#cql, this.workspace, results);
  }

  close(): Promise<void> {
    return this.workspace.close();
  }

  async #upload(name: string, path: string): Promise<void> {
    const query = `INSERT INTO ${this.#cql.table('riffle_state_files')} (name, chunk, bytes) VALUES (?, ?, ?)`;
    let chunk = 0;
    for await (const bytes of createReadStream(path, { highWaterMark: CHUNK_BYTES, signal: this.workspace.signal })) {
      await this.#cql.write([{ query, params: [name, chunk++, bytes] }]);
    }
  }

  async #sweep(revision: number, used: readonly Segment[]): Promise<void> {
    const table = this.#cql.table('riffle_state_files');
    const names = (await this.#cql.rows(`SELECT DISTINCT name FROM ${table}`)).map((row): string => row.name);
    for (const name of unused(names, revision, used))
      await this.#cql.rows(`DELETE FROM ${table} WHERE name = ?`, [name]);
  }
}
