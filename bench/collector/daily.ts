import { randomUUID } from 'node:crypto';
import { cpSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { parquetSql } from '../../src/core/duckdb-paths.ts';
import { commit, Loader } from '../../src/jobs/duplicates/collector/loader.ts';
import { Slice } from '../../src/jobs/duplicates/slice.ts';
import { openStore } from '../../src/jobs/duplicates/stores/open.ts';
import type { Store } from '../../src/jobs/duplicates/stores/store.ts';
import { type Contest, duckdb, eventsSql, runRiffle, type Setting, secondsOf } from './contest.ts';

const TOPIC = { id: randomUUID(), name: 'records' };
const MESSAGE_BYTES = 90;

/** Adds events as the collector would, without Kafka. */
async function load(store: Store, sql: string): Promise<void> {
  const loader = new Loader(store, TOPIC, await store.positions(), () => {});
  for await (const chunk of await store.workspace.connection.stream(
    `SELECT record, metric, time::DOUBLE FROM (${sql})`,
  )) {
    const from = loader.next(0);
    const slice = Object.assign(new Slice(0, from + chunk.rowCount), { bytes: chunk.rowCount * MESSAGE_BYTES });
    const [records, metrics, times] = chunk.getColumns() as [string[], string[], number[]];
    for (const [row, time] of times.entries())
      slice.events.add(from + row, { record: records[row], metric: metrics[row], time });
    await loader.add(slice);
  }
  await loader.flush();
}

/** The peer recounts the store's own Parquet files in this process, so it pays for no start-up. */
export async function dailyRun({ folder, scale, defer }: Setting): Promise<Contest> {
  const day = Math.ceil(1_000_000 * scale);
  const [events, address, day29] = [30 * day, join(folder, 'store'), join(folder, 'day-29')];
  const store = await openStore(address, { create: true });
  defer(() => store.close());
  const start = { topic: TOPIC.name, topicId: TOPIC.id, partition: 0, first: 0, next: 0, events: 0 };
  await commit(await store.append(TOPIC), [{ from: undefined, to: start }]);
  await load(store, eventsSql(events, 0, 29 * day));
  await runRiffle('duplicates', '2017-05-01', '--through', '2017-05-29', '--store', address);
  cpSync(join(address, 'counted'), day29, { recursive: true });
  await load(store, eventsSql(events, 29 * day));
  const recount = `SELECT metric, sum(dup)::INTEGER AS duplicates FROM (
      SELECT record, metric, count(*) - 1 AS dup FROM ${parquetSql((await store.events([])).paths)}
      WHERE time < ${Date.parse('2017-05-31')} GROUP BY record, metric HAVING count(*) > 1
    ) GROUP BY metric ORDER BY duplicates DESC, metric`;
  return {
    title: "Day 30's run",
    peerName: 'a full recount in DuckDB',
    aim: 5,
    events,
    async riffle() {
      rmSync(join(address, 'counted'), { recursive: true });
      cpSync(day29, join(address, 'counted'), { recursive: true });
      let result = '';
      const seconds = await secondsOf(async () => {
        const { stdout } = await runRiffle('duplicates', '2017-05-30', '--store', address, '--format', 'json');
        result = String(JSON.parse(stdout).rows);
      });
      return { seconds, result };
    },
    async peer() {
      let result = '';
      const seconds = await secondsOf(async () => {
        result = String(await duckdb(recount));
      });
      return { seconds, result };
    },
  };
}
