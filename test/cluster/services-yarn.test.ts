// Real jobs in real containers. Each takes seconds, so each test covers several things.
import { randomUUID } from 'node:crypto';
import { readFileSync, readlinkSync } from 'node:fs';
import { join } from 'node:path';
import { buffer, text } from 'node:stream/consumers';
import { setTimeout } from 'node:timers/promises';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { DEMO, Riffle, rankStatement, type Settings, type Statement } from '../../src/index.ts';
import { Hdfs, type ServiceStatus, Services } from '../../src/services/index.ts';
import { descendants, listeningHosts } from '../services/processes.ts';

const id = randomUUID();
const root = `hdfs://127.0.0.1:9000/tmp/riffle test ${id}`;
const rating = `${root}/it's [in], 100%/rating.csv`;
let yarn: ServiceStatus;
let hdfs: Hdfs;

beforeAll(async () => {
  [yarn] = (await new Services().up(['yarn'])) as [ServiceStatus];
  hdfs = await Hdfs.open({});
  await hdfs.upload(join(DEMO.data, 'rating.csv'), rating);
});
afterAll(() => hdfs.delete(root));

function onYarn({ hadoop, ...settings }: Settings = {}): Riffle {
  const riffle = new Riffle({
    data: DEMO.data,
    tables: { rating: { path: rating } },
    pathconfig: { parent_output_dir: `${root}/work` },
    hadoop: { confDir: yarn.confDir, ...hadoop, properties: { 'mapreduce.job.tags': id, ...hadoop?.properties } },
    ...settings,
  });
  onTestFinished(() => riffle.close());
  return riffle;
}

async function embedded(statement: Statement | string, format: 'csv' | 'jsonl'): Promise<string> {
  const riffle = new Riffle({ data: DEMO.data });
  onTestFinished(() => riffle.close());
  return String(await buffer((await riffle.query(statement)).bytes({ format })));
}

const names = async (folder: string) => (await hdfs.list(`${root}/${folder}`)).map(({ name }) => name);
const ONLY_THE_RUNTIME = [expect.stringMatching(/^runtime-\w+\.tar$/)];

async function applications(): Promise<{ state: string; startedTime: number }[]> {
  const reply = await fetch(`http://127.0.0.1:8088/ws/v1/cluster/apps?applicationTags=${id}`);
  const { apps } = (await reply.json()) as { apps: { app: { state: string; startedTime: number }[] } };
  return apps.app.sort((a, b) => a.startedTime - b.startedTime);
}

/** The processes of this file's jobs that run `program`, among those that the node managers started. */
function containerProcesses(program: RegExp): number[] {
  return (yarn.pids ?? []).flatMap(descendants).filter((pid) => {
    try {
      return program.test(readlinkSync(`/proc/${pid}/exe`)) && readFileSync(`/proc/${pid}/environ`).includes(id);
    } catch {
      return false;
    }
  });
}

/** Waits for a task that runs on the shipped Node. */
async function firstTask(run: Promise<unknown>): Promise<number> {
  const ended = run.then(() => Promise.reject(new Error('The run ended before a task was seen.')));
  for (;;) {
    const [pid] = containerProcesses(/runtime-\w+\.tar\/node$/);
    if (pid) return pid;
    await Promise.race([ended, setTimeout(25)]);
  }
}

test('GROUP BY reads HDFS in place, survives a killed task, and listens only on loopback', async () => {
  const riffle = onYarn({ reducers: 2, splitBytes: 40_000 });
  const sql = 'SELECT movieid, SUM(rating) FROM rating GROUPBY movieid HAVING SUM(rating) > 50';
  const comparing = riffle.compare(sql, { engines: ['duckdb', 'hadoop'] });
  process.kill(await firstTask(comparing), 'SIGKILL');

  expect(listeningHosts(yarn.pids)).toEqual(['127.0.0.1']);

  const { report, result } = await comparing;
  await result.close();
  expect(report.runs.hadoop).toMatchObject({
    staged: [],
    jobs: [{ jobId: expect.stringMatching(/^job_\d+_\d+$/), map: { tasks: 2 }, reduce: { tasks: 2 } }],
  });
  expect(report.verdict.status).toBe('agree');
  expect(await names('work')).toEqual(ONLY_THE_RUNTIME);
});

test('a join with a local table is written to HDFS by its reducers, in order', async () => {
  const sql = `SELECT * FROM rating INNERJOIN movies ON rating.movieid = movies.movieid WHERE rating > 3
    ORDER BY rating.movieid DESC, userid, timestamp`;
  await onYarn({ reducers: 3, broadcastBytes: 0 }).write(sql, `${root}/join/a b.csv`, { engine: 'hadoop' });
  expect(await text(await hdfs.read(`${root}/join/a b.csv`))).toBe(await embedded(sql, 'csv'));
  expect(await names('join')).toEqual(['a b.csv']);
});

test('the ranking, in the smallest containers, is written as one Parquet file', async () => {
  const properties = { 'mapreduce.map.memory.mb': '1024', 'mapreduce.reduce.memory.mb': '1024' };
  const [statement, path] = [rankStatement({ paths: [DEMO.usage] }), `${root}/rank/rank.parquet`];
  await onYarn({ hadoop: { properties } }).write(statement, path, { engine: 'hadoop' });
  const saved = { sql: 'SELECT * FROM saved', tables: { saved: { path } } };
  expect(await embedded(saved, 'jsonl')).toBe(await embedded(statement, 'jsonl'));
});

test('a cancelled run leaves no application, task or file', async () => {
  const stop = new AbortController();
  const sql = 'SELECT userid, count(*) FROM rating GROUP BY userid';
  const writing = onYarn().write(sql, `${root}/cancelled/out.csv`, { engine: 'hadoop', signal: stop.signal });
  await firstTask(writing);
  stop.abort();
  await expect(writing).rejects.toMatchObject({ name: 'AbortError' });
  expect((await applications()).at(-1)?.state).toBe('KILLED');
  await expect.poll(() => containerProcesses(/./), { timeout: 30_000 }).toEqual([]);
  expect(await names('cancelled')).toEqual([]);
  expect(await names('work')).toEqual(ONLY_THE_RUNTIME);
});

test('the queue reaches YARN, whose refusal reaches the user', async () => {
  const querying = onYarn({ hadoop: { queue: 'nowhere' } }).query('SELECT * FROM rating', { engine: 'hadoop' });
  await expect(querying).rejects.toMatchObject({ name: 'EngineError', message: expect.stringContaining('nowhere') });
  expect(await names('work')).toEqual(ONLY_THE_RUNTIME);
});
