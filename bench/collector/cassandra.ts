import { join } from 'node:path';
import cassandra from 'cassandra-driver';
import { bucketOf } from '../../src/jobs/duplicates/stores/cassandra/schema.ts';
import { openStore } from '../../src/jobs/duplicates/stores/open.ts';
import { cassandraServer } from '../../src/services/index.ts';
import {
  type Contest,
  digestOfStore,
  duckdb,
  eventsSql,
  filledKafka,
  runRiffle,
  type Setting,
  secondsOf,
  withServer,
} from './contest.ts';

/** The peer fills the same table from events that are already in memory: it reads no Kafka and parses no JSON. */
export async function intoCassandra(setting: Setting): Promise<Contest> {
  const events = Math.ceil(1_000_000 * setting.scale);
  const broker = await filledKafka(setting, events);
  const node = await withServer(
    cassandraServer({ folder: join(setting.folder, 'cassandra'), port: 29042, storagePort: 27000 }),
    setting,
  );
  const client = new cassandra.Client({ contactPoints: [node], localDataCenter: 'datacenter1' });
  setting.defer(() => client.shutdown());
  const store = `cassandra://${node}/bench`;
  await (await openStore(store, { create: true })).close();

  const topicId = cassandra.types.Uuid.random();
  const rows = (await duckdb(eventsSql(events))).map(([record, metric, time], offset) => [
    topicId,
    0,
    bucketOf(offset),
    offset,
    record,
    metric,
    Number(time),
  ]);
  const lap = async (work: () => Promise<unknown>) => {
    for (const table of ['riffle_events', 'riffle_positions']) await client.execute(`TRUNCATE bench.${table}`);
    return { seconds: await secondsOf(work), result: await digestOfStore(store) };
  };
  return {
    title: 'Collect into Cassandra',
    peerName: "the driver's concurrent inserts",
    aim: 3,
    events,
    riffle: () => lap(() => runRiffle('collect', '--brokers', broker, '--store', store, '--until-caught-up')),
    peer: () =>
      lap(async () => {
        const insert =
          'INSERT INTO bench.riffle_events (topic_id, partition, bucket, offset, record, metric, time) VALUES (?, ?, ?, ?, ?, ?, ?)';
        await cassandra.concurrent.executeConcurrent(client, insert, rows, { concurrencyLevel: 512 });
        await client.execute(`INSERT INTO bench.riffle_positions (topic_id, partition, topic, first, next, events)
          VALUES (${topicId}, 0, 'records', 0, ${events}, ${events})`);
      }),
  };
}
