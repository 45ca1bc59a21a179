import { join } from 'node:path';
import { DuckDBInstance } from '@duckdb/node-api';
import { execa } from 'execa';
import { parquetSql } from '../../src/core/duckdb-paths.ts';
import { packagePath } from '../../src/core/paths.ts';
import { duckdbString } from '../../src/core/quote.ts';
import { openStore } from '../../src/jobs/duplicates/stores/open.ts';
import { kafkaServer, type Server, startServer, stopServer } from '../../src/services/index.ts';
import { kafkaDriver } from '../../test/duplicates/kafka-driver.ts';

export type Setting = Readonly<{ folder: string; scale: number; defer(cleanUp: () => unknown): void }>;
export type Lap = Readonly<{ seconds: number; result: string }>;
export type Contest = Readonly<{
  title: string;
  peerName: string;
  aim: number;
  events: number;
  riffle(): Promise<Lap>;
  peer(): Promise<Lap>;
}>;

export const PARTITIONS = 4;
export const FIRST_DAY_MS = Date.parse('2017-05-01');

export async function secondsOf(work: () => Promise<unknown>): Promise<number> {
  const start = performance.now();
  await work();
  return (performance.now() - start) / 1000;
}

/** Riffle is always timed as a whole process. */
export const runRiffle = (...args: string[]) => execa(process.execPath, [packagePath('dist/lib/riffle.cjs'), ...args]);

export async function duckdb(sql: string) {
  const database = await DuckDBInstance.create(':memory:');
  const connection = await database.connect();
  try {
    return (await connection.runAndReadAll(sql)).getRows();
  } finally {
    connection.closeSync();
    database.closeSync();
  }
}

/** Events `from` to `to` of `total` over 30 days, with five metrics and one UUID for every 15 events. */
export const eventsSql = (total: number, from = 0, to = total) => `
  SELECT md5((hash(i) % ${Math.ceil(total / 15)})::VARCHAR)::UUID::VARCHAR AS record,
    'CATEGORY' || hash(i::VARCHAR) % 5 AS metric, ${FIRST_DAY_MS} + i * ${30 * 86_400_000} // ${total} AS time
  FROM range(${from}, ${to}) events(i)`;

/** The same for the same events in any order. */
export const digestOf = async (relation: string) =>
  String(await duckdb(`SELECT count(*), sum(hash(record, metric, time::BIGINT)) FROM ${relation}`));

export async function digestOfStore(address: string): Promise<string> {
  const store = await openStore(address);
  return digestOf(parquetSql((await store.events([])).paths)).finally(() => store.close());
}

export async function withServer(server: Server, { defer }: Setting): Promise<string> {
  defer(() => stopServer(server, 'SIGKILL'));
  await startServer(server);
  return server.address;
}

/** Starts a broker, and has Kafka's Java producer fill the topic `records`. */
export async function filledKafka(setting: Setting, events: number): Promise<string> {
  const broker = await withServer(kafkaServer({ folder: join(setting.folder, 'kafka'), port: 29092 }), setting);
  const [driver, file] = [kafkaDriver(broker), join(setting.folder, 'messages.jsonl')];
  try {
    await driver.run('create', 'records', PARTITIONS);
    for (let from = 0; from < events; from += 1_000_000) {
      await duckdb(
        `COPY (${eventsSql(events, from, Math.min(events, from + 1_000_000))}) TO ${duckdbString(file)} (FORMAT json)`,
      );
      await driver.sendFile('records', file, { partitions: PARTITIONS });
    }
  } finally {
    driver.close();
  }
  return broker;
}
