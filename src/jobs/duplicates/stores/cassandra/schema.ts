import { InputError } from '../../../../core/errors.ts';
import { missingStore } from '../../errors.ts';
import { STORE_VERSION } from '../store.ts';
import { checkVersion } from '../versioned.ts';
import type { Cql } from './cql.ts';

/** Offsets in one Cassandra partition. This bounds its size, and makes "all since an offset" a list of known reads. */
const BUCKET_OFFSETS = 32_768;
export const bucketOf = (offset: number) => Math.floor(offset / BUCKET_OFFSETS);

const MESSAGE_KEY = 'topic_id uuid, partition int, bucket bigint, offset bigint';
const BY_OFFSET = 'PRIMARY KEY ((topic_id, partition, bucket), offset)';

const TABLES = {
  riffle_events: `${MESSAGE_KEY}, record text, metric text, time bigint, ${BY_OFFSET}`,
  riffle_dead_letters: `${MESSAGE_KEY}, reason text, message blob, ${BY_OFFSET}`,
  riffle_positions:
    'topic_id uuid, partition int, topic text, first bigint, next bigint, events bigint, PRIMARY KEY (topic_id, partition)',
  riffle_state: 'name text PRIMARY KEY, revision int, state text',
  riffle_state_files: 'name text, chunk int, bytes blob, PRIMARY KEY (name, chunk)',
  duplicates: 'day timestamp, metric text, dup int, PRIMARY KEY (day, metric)',
  riffle_store: 'name text PRIMARY KEY, version int',
};

async function createKeyspace(cql: Cql): Promise<void> {
  const [found] = await cql.rows('SELECT keyspace_name FROM system_schema.keyspaces WHERE keyspace_name = ?', [
    cql.keyspace,
  ]);
  if (found) return;
  const copies = [...(await cql.dataCentres())].map(
    ([name, nodes]) => `'${name.replaceAll("'", "''")}': ${Math.min(nodes, 3)}`,
  );
  const replication = `{'class': 'NetworkTopologyStrategy', ${copies.join(', ')}}`;
  await cql.define(`CREATE KEYSPACE IF NOT EXISTS "${cql.keyspace}" WITH replication = ${replication}`);
}

/** Returns the store's id. It asks to create only what is missing, so that a user without that right can work. */
export async function openSchema(cql: Cql, mayCreate: boolean): Promise<string> {
  const listTables = async () => {
    const rows = await cql.rows('SELECT table_name, id FROM system_schema.tables WHERE keyspace_name = ?', [
      cql.keyspace,
    ]);
    return new Map(rows.map((row) => [row.table_name, row.id]));
  };
  const [tables, table] = [await listTables(), cql.table('riffle_store')];
  const [marker] = tables.has('riffle_store')
    ? await cql.rows(`SELECT version FROM ${table} WHERE name = 'store'`)
    : [];
  if (marker) checkVersion(marker.version);
  else if (mayCreate) await createKeyspace(cql);
  else throw missingStore(cql.where);
  for (const [name, columns] of Object.entries(TABLES)) {
    if (!tables.has(name)) await cql.define(`CREATE TABLE IF NOT EXISTS ${cql.table(name)} (${columns})`);
  }
  if (!marker) await cql.rows(`INSERT INTO ${table} (name, version) VALUES ('store', ?)`, [STORE_VERSION]);
  return String(tables.get('riffle_store') ?? (await listTables()).get('riffle_store'));
}

/** The type of `duplicates.dup`. The user may have made that table. */
export async function dupType(cql: Cql): Promise<'int' | 'bigint'> {
  const query =
    "SELECT column_name, type, kind FROM system_schema.columns WHERE keyspace_name = ? AND table_name = 'duplicates'";
  const columns = (await cql.rows(query, [cql.keyspace])).map((row) => `${row.column_name} ${row.type} ${row.kind}`);
  const type = (['int', 'bigint'] as const).find((type) => columns.includes(`dup ${type} regular`));
  const keys = columns.filter((column) => !/(regular|static)$/.test(column)).sort();
  if (type && keys.join() === 'day timestamp partition_key,metric text clustering') return type;
  throw new InputError({
    code: 'wrong-table',
    message: `The table "duplicates" of ${cql.where} has other columns than Riffle saves.`,
    hint: `It must be (${TABLES.duplicates}); dup may be a bigint.`,
  });
}
