import { execFileSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { packagePath } from '../../src/core/paths.ts';
import { rankStatement } from '../../src/index.ts';
import { Hdfs, Services, serverState, startServer, stopServer } from '../../src/services/index.ts';
import { folderWith, gateway, riffleWith, rowsOn } from '../spark/support.ts';
import { sparkCluster } from '../support/spark-cluster.ts';

const [PORT, TOKEN, HDFS] = [15100, randomUUID(), 'hdfs://127.0.0.1:9000'];
const folder = mkdtempSync(join(tmpdir(), 'riffle-spark-'));
const scratch = `/tmp/spark-test-${randomUUID()}`;
const root = `${HDFS}/tmp/spark test [${randomUUID()}]`;
const cluster = sparkCluster(folder, PORT, {
  'spark.connect.authenticate.token': TOKEN,
  'spark.driver.maxResultSize': '4m',
});
const spark = { remote: `${cluster.address}/;token=${TOKEN}` };
const pathconfig = { host_ip_port: HDFS, parent_output_dir: scratch };
const demo = (...parts) => packagePath('demo', ...parts);
const tables = { rating: { path: `${root}/rating.csv` }, users: { path: demo('data', 'users.csv') } };
let hdfs: Hdfs;

beforeAll(async () => {
  await Promise.all([new Services().up(['yarn']), startServer(cluster)]);
  hdfs = await Hdfs.open({});
  await hdfs.upload(demo('data', 'rating.csv'), tables.rating.path);
  await hdfs.makeFolder(HDFS + scratch);
});

afterAll(async () => {
  await stopServer(cluster);
  await Promise.all([hdfs.delete(root), hdfs.delete(HDFS + scratch)]);
  rmSync(folder, { recursive: true, force: true });
});

async function agreedRun(settings, statement, options = {}) {
  const { report, result } = await riffleWith(settings).compare(statement, {
    engines: ['duckdb', 'spark'],
    ...options,
  });
  await result.close();
  expect(report.runs.spark.error).toBeUndefined();
  expect(report.verdict).toEqual({ status: 'agree' });
  expect(report.result.rowCount).toBeGreaterThan(0);
  expect(JSON.stringify(report)).not.toContain(TOKEN);
  expect(await hdfs.list(HDFS + scratch)).toEqual([]);
  return report.runs.spark;
}

const JOIN = 'SELECT * FROM rating INNER JOIN users ON rating.userid = users.userid WHERE age > 30';
const GROUP_BY = 'SELECT movieid, SUM(rating) FROM rating GROUP BY movieid HAVING SUM(rating) > 50';

test('a table on HDFS is read in place, and a local one is uploaded there', async () => {
  const { staged } = await agreedRun({ spark, pathconfig, tables, reducers: 3, broadcastBytes: 0 }, JOIN);
  expect(staged).toMatchObject([{ table: 'users', reason: expect.stringContaining('HDFS') }]);
});

test('without HDFS, rows are uploaded exactly', async () => {
  const data = folderWith({
    't.csv': `s,d,ts,big,x,ok
"a ""b""",0001-01-01,9999-12-31 23:59:59.999999,-12345678901234567890.123,-0.0,true
"",9999-12-31,0001-01-01 00:00:00.000001,0.001,NaN,false
x,,,,,
,,,,,true
`,
    'schemas.yaml': 't: {s: string, d: date, ts: timestamp, big: "decimal(30,3)", x: double, ok: boolean}',
  });
  const { staged } = await agreedRun({ spark, data }, 'SELECT *, string(x), (SELECT count(*) FROM t) FROM t');
  expect(staged).toMatchObject([{ table: 't', reason: expect.stringContaining('server') }]);
});

test('TLS is verified and the token is required', async () => {
  const [key, caFile] = [join(folder, 'key.pem'), join(folder, 'cert.pem')];
  const subject = ['-subj', '/CN=localhost', '-addext', 'subjectAltName=DNS:localhost'];
  const request = ['req', '-x509', '-newkey', 'rsa:2048', '-nodes', '-keyout', key, '-out', caFile, ...subject];
  execFileSync('openssl', request, { stdio: 'ignore' });
  const { port } = await gateway(PORT, { key: readFileSync(key), cert: readFileSync(caFile) });
  const remote = (token) => `sc://localhost:${port}/;use_ssl=true;token=${token}`;
  await agreedRun({ spark: { remote: remote(TOKEN), caFile }, tables }, GROUP_BY);
  const run = (given) => rowsOn('spark', riffleWith({ spark: given }), 'SELECT 1');
  await expect(run({ remote: remote('wrong'), caFile })).rejects.toMatchObject({ code: 'spark-refused' });
  await expect(run({ remote: remote(TOKEN) })).rejects.toThrow(/certificate/);
});

test('a result that the driver may not hold comes through HDFS', async () => {
  const sql = 'SELECT n, md5(string(n)) FROM (SELECT explode(sequence(1, 200000)) AS n) ORDER BY n';
  const { steps } = await agreedRun({ spark, pathconfig, reducers: 3 }, sql);
  expect(steps.at(-1).name).toBe('save');
});

test('Spark writes a result on HDFS itself', async () => {
  const riffle = riffleWith({ spark, reducers: 3 });
  const sql = `SELECT * FROM VALUES (2, ' a,"b" ', TIMESTAMP '2020-01-31 23:59:59.000025', 0.00000001),
    (1, '', NULL, 1), (3, NULL, NULL, NULL) AS t(n, \`the text\`, ts, d) ORDER BY n`;
  for (const format of ['csv', 'jsonl', 'parquet']) {
    const [path, local] = [`${root}/out/result.${format}`, join(folderWith(), `result.${format}`)];
    await riffle.write(sql, path, { engine: 'spark' });
    await riffle.write(sql, local);
    const read = (file) => rowsOn('duckdb', riffleWith({ tables: { t: { path: file } } }), 'SELECT * FROM t');
    if (format === 'parquet') expect(await read(path)).toEqual(await read(local));
    else expect(await text(await hdfs.read(path))).toBe(readFileSync(local, 'utf8'));
  }
  const failing = riffle.write('SELECT 1 / n FROM VALUES 0, 1 AS t(n)', `${root}/out/result.csv`, { engine: 'spark' });
  await expect(failing).rejects.toThrow(/by zero/);
  expect((await hdfs.list(`${root}/out`)).map(({ name }) => name)).toEqual([
    'result.csv',
    'result.jsonl',
    'result.parquet',
  ]);
});

test.each([
  "VALUES ('a', 1), (NULL, NULL), (' ', NULL) AS t(x, n) ORDER BY x",
  "VALUES ('x', 'y'), ('a', 'b') AS t(x, y) ORDER BY x",
  "VALUES (' '), ('a;b'), ('x') AS t(x) ORDER BY x",
])('rows that look blank or like the header read back from what Spark writes: %s', async (from) => {
  const [sql, path] = [`SELECT * FROM ${from}`, `${root}/back/result.csv`];
  await riffleWith({ spark }).write(sql, path, { engine: 'spark' });
  const read = await rowsOn('duckdb', riffleWith({ tables: { t: { path } } }), 'SELECT * FROM t');
  expect(read).toEqual(await rowsOn('duckdb', riffleWith(), sql));
});

test.each(['csv', 'tsv'])('a lone column written as %s keeps its NULL', async (format) => {
  const sql = String.raw`SELECT x FROM VALUES ('a\tb'), (NULL), (''), ('c,d\n') AS t(x) ORDER BY x DESC NULLS FIRST`;
  const [path, local] = [`${root}/lone.${format}`, join(folderWith(), `lone.${format}`)];
  await riffleWith({ spark }).write(sql, path, { engine: 'spark' });
  await riffleWith().write(sql, local);
  expect(await text(await hdfs.read(path))).toBe(readFileSync(local, 'utf8'));
});

/** Calls `act` once, when Spark first reports tasks. */
function midRun(act) {
  const state = { acted: false };
  const onProgress = ({ engine, fraction }) => {
    if (state.acted || engine !== 'spark' || fraction === undefined) return;
    state.acted = true;
    act();
  };
  return { state, onProgress };
}

test('a cancelled run leaves nothing on HDFS', async () => {
  const stop = new AbortController();
  const { onProgress } = midRun(() => stop.abort(new Error('Enough')));
  const sql =
    'SELECT a.rating FROM rating a, rating b, rating c, users WHERE a.rating + b.rating + c.rating = age * 99';
  const options = { engine: 'spark', signal: stop.signal, onProgress };
  const writing = riffleWith({ spark, pathconfig, tables }).write(sql, `${HDFS + scratch}/result.csv`, options);
  await expect(writing).rejects.toThrow('Enough');
  expect(await hdfs.list(HDFS + scratch)).toEqual([]);
});

test('the ranking survives the death of an executor', async () => {
  const [, worker] = (await serverState(cluster)).pids;
  const childrenOf = (thread) => readFileSync(`/proc/${worker}/task/${thread}/children`, 'utf8').match(/\d+/g) ?? [];
  const [executor] = readdirSync(`/proc/${worker}/task`).flatMap(childrenOf);
  const { state, onProgress } = midRun(() => process.kill(Number(executor), 'SIGKILL'));
  const settings = { spark, pathconfig, reducers: 4, splitBytes: 4000 };
  await agreedRun(settings, rankStatement({ paths: [demo('usage.tsv')] }), { onProgress });
  expect(state.acted).toBe(true);
});
