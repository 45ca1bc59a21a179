import { DuckDBInstance } from '@duckdb/node-api';
import { expect } from 'vitest';
import { parquetSql } from '../../src/core/duckdb-paths.ts';
import { duplicates } from '../../src/index.ts';
import { commit, Loader } from '../../src/jobs/duplicates/collector/loader.ts';
import { DAY_MS, parseDay } from '../../src/jobs/duplicates/period.ts';
import { Slice } from '../../src/jobs/duplicates/slice.ts';
import { openStore } from '../../src/jobs/duplicates/stores/open.ts';

export const SEED = Number(process.env.RIFFLE_TEST_SEED ?? 1);
export const TOPIC = { id: '00000000-0000-4000-8000-000000000001', name: 'records' };
/** The events of `randomEvents` fall on these days, on both sides of 1970. */
export const DAYS = ['1969-12-30', '1969-12-31', '1970-01-01', '1970-01-02', '1970-01-03'];
export const LAST_DAY = '1970-01-03';
const METRICS = ['A', 'a', 'B', '', "it's", 'größe', '😀', 'ﬁ', 'nul\0', 'line\nbreak'];

/** Numbers in [0, 1). */
export function seeded(seed: number) {
  let state = Math.imul(seed, 0x9e3779b1) >>> 0;
  return () => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return state / 2 ** 32;
  };
}

/** In no order of time, so most are late. One in ten is at a midnight, or just before one. */
export function randomEvents(random, count, records = count / 10) {
  const below = (limit) => Math.floor(random() * limit);
  return Array.from({ length: count }, () => ({
    record: `r${below(records)}`,
    metric: METRICS[below(METRICS.length)],
    time: (below(DAYS.length) - 2) * DAY_MS + (random() < 0.1 ? below(2) * (DAY_MS - 1) : below(DAY_MS)),
  }));
}

const oracleDatabase = DuckDBInstance.create(':memory:');

/** The definition of duplicates, word for word, on plain DuckDB. */
export async function oracle(events, before: number) {
  const connection = await (await oracleDatabase).connect();
  await connection.run('CREATE TEMP TABLE records (record VARCHAR, metric VARCHAR, time BIGINT)');
  const appender = await connection.createAppender('records', 'main', 'temp');
  for (const { record, metric, time } of events) {
    appender.appendVarchar(Buffer.from(record).toString('hex'));
    appender.appendVarchar(Buffer.from(metric).toString('hex'));
    appender.appendBigInt(BigInt(time));
    appender.endRow();
  }
  appender.closeSync();
  const result = await connection.runAndReadAll(`
    SELECT metric, sum(dup) AS duplicates
    FROM (SELECT record, metric, count(*) - 1 AS dup FROM records WHERE time < ${before} GROUP BY record, metric HAVING count(*) > 1) dp
    GROUP BY metric ORDER BY duplicates DESC, metric`);
  connection.closeSync();
  return result.getRows().map(([metric, count]) => [Buffer.from(String(metric), 'hex').toString(), Number(count)]);
}

export const endOf = (date: string) => (parseDay(date) + 1) * DAY_MS;

/** (day, metric, duplicates) for each of `dates`. */
export async function oracleByDay(events, dates, dayOnly = false) {
  const rows = [];
  for (const date of dates) {
    const counted = dayOnly ? events.filter(({ time }) => time >= endOf(date) - DAY_MS) : events;
    rows.push(...(await oracle(counted, endOf(date))).map((row) => [date, ...row]));
  }
  return rows;
}

export async function rowsOf(pending) {
  const result = await pending;
  return result.toArray().finally(() => result.close());
}

export async function withStore(address, work) {
  const store = await openStore(address, { create: true });
  return work(store).finally(() => store.close());
}

/** A loader for partition 0 of `TOPIC`, from where the store stands. */
export async function loaderOf(store) {
  const first = { topic: TOPIC.name, topicId: TOPIC.id, partition: 0, first: 0, next: 0, events: 0 };
  if ((await store.positions()).length === 0) await commit(await store.append(TOPIC), [{ from: undefined, to: first }]);
  return new Loader(store, TOPIC, await store.positions(), () => {});
}

export function sliceOf(from, messages) {
  const slice = new Slice(0, from + messages.length);
  for (const [index, message] of messages.entries()) slice.add(from + index, Buffer.from(JSON.stringify(message)));
  return slice;
}

/** Puts messages in a store, one commit for each list, with no Kafka. */
export const put = (address, ...commits) =>
  withStore(address, async (store) => {
    const loader = await loaderOf(store);
    for (const messages of commits) {
      await loader.add(sliceOf(loader.next(0), messages));
      await loader.flush();
    }
  });

export const storedCount = (address) =>
  withStore(address, async (store) => (await store.positions()).reduce((sum, { events }) => sum + events, 0));

const sortedText = (rows) => rows.map(([record, metric, time]) => `${record} ${metric} ${time}`).sort();

/** The store holds each event once and nothing else, and the daily run agrees with the oracle. */
export async function expectStored(riffle, address, events) {
  const rows = await withStore(address, async (store) =>
    store.workspace.rows(`SELECT record, metric, time FROM ${parquetSql((await store.events([])).paths)}`),
  );
  expect(rows.length).toBe(events.length);
  const wanted = sortedText(events.map(({ record, metric, time }) => [record, metric, time]));
  expect(sortedText(rows).find((row, index) => row !== wanted[index])).toBeUndefined();
  expect(await rowsOf(duplicates(riffle, { store: address }, { date: LAST_DAY }))).toEqual(
    await oracle(events, endOf(LAST_DAY)),
  );
}
