import { mkdtempSync } from 'node:fs';
import { join } from 'node:path';
import { duckdbString } from '../../src/core/quote.ts';
import { Frame, SparkSession, SparkStream } from '../../src/engines/spark/client.ts';
import { type Contest, digestOf, digestOfStore, filledKafka, runRiffle, type Setting, secondsOf } from './contest.ts';

/** The peer runs on a Spark server that is up and warm, and takes the whole topic in one batch. */
export async function intoFolder(setting: Setting): Promise<Contest> {
  const events = Math.ceil(10_000_000 * setting.scale);
  const spark = await SparkSession.open({});
  setting.defer(() => spark.close());
  const broker = await filledKafka(setting, events);
  const options = { 'kafka.bootstrap.servers': broker, subscribe: 'records', startingOffsets: 'earliest' };
  const parsed = Frame.read({ format: 'kafka', options }, { streaming: true })
    .select(["from_json(CAST(value AS STRING), 'record STRING, metric STRING, time BIGINT') AS event"])
    .select(['event.record', 'event.metric', 'event.time']);
  return {
    title: 'Collect into a folder',
    peerName: 'Spark Structured Streaming to Parquet',
    aim: 2,
    events,
    async riffle() {
      const store = mkdtempSync(join(setting.folder, 'store-'));
      const seconds = await secondsOf(() =>
        runRiffle('collect', '--brokers', broker, '--store', store, '--until-caught-up'),
      );
      return { seconds, result: await digestOfStore(store) };
    },
    async peer() {
      const folder = mkdtempSync(join(setting.folder, 'spark-'));
      const sink = { format: 'parquet', path: join(folder, 'out'), checkpoint: join(folder, 'checkpoint') };
      const seconds = await secondsOf(async () => {
        const stream = await SparkStream.start(spark, parsed, { ...sink, trigger: 'available-now' });
        while (!(await stream.awaitTermination(10_000)));
      });
      return { seconds, result: await digestOf(duckdbString(join(sink.path, '*.parquet'))) };
    },
  };
}
