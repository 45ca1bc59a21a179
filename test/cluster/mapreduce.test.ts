import { mkdirSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { Keeper } from '../../src/core/keeper.ts';
import { openDatabase, Workspace } from '../../src/embedded/workspace.ts';
import { runMapReduce } from '../../src/engines/mapreduce/index.ts';
import { localSite } from '../../src/engines/mapreduce/local-site.ts';
import { Riffle } from '../../src/index.ts';
import { optimize } from '../../src/optimizer/index.ts';
import { fieldsOf } from '../../src/plan/walk.ts';
import { readRows } from '../../src/session/output/rows.ts';
import { compile } from '../../src/sql/index.ts';
import { openCatalog } from '../../src/tables/index.ts';
import { awkwardData, descendants, ENDLESS, isRunning, rowsOn } from '../mapreduce/data.ts';
import { folderWith } from '../support/files.ts';

const SPREAD = { reducers: 3, broadcastBytes: 0, splitBytes: 3000 };
const CHAIN = `SELECT name, count(*) AS n, min(b.id) AS earliest
  FROM visits a JOIN visits b ON a.person = b.person JOIN people ON people.id = a.person
  GROUP BY name ORDER BY name DESC`;

function open(settings) {
  const riffle = new Riffle({ cache: false, ...settings });
  onTestFinished(() => riffle.close());
  return riffle;
}

function scratchNamed(name) {
  const scratch = join(folderWith(), name);
  mkdirSync(scratch);
  vi.stubEnv('TMPDIR', scratch);
  onTestFinished(() => void vi.unstubAllEnvs());
  return scratch;
}

test('Hadoop runs a chain as pipes does, in a folder with an awkward name', async () => {
  const data = awkwardData();
  scratchNamed(`it's "é", [a]*{b} 100%`);
  const { report, result } = await open({ data, ...SPREAD }).compare(CHAIN, { engines: ['duckdb', 'pipes', 'hadoop'] });
  await result.close();
  const { hadoop, pipes } = report.runs;
  expect(hadoop.error).toBeUndefined();
  expect(report.verdict.status).toBe('agree');
  expect(hadoop.jobs.map(({ jobId }) => jobId)).toEqual(Array(2).fill(expect.stringMatching(/^job_local\d+_0001$/)));
  const counts = ({ map, reduce, shuffle }) => [map.tasks, map.input.records, reduce.output.records, shuffle];
  expect(hadoop.jobs.map(counts)).toEqual(pipes.jobs.map(counts));
  expect(hadoop.jobs[0].shuffle.filter(({ rows }) => rows > 0)).toHaveLength(3);
});

test.each(['SELECT count(*) FROM nobody', 'SELECT v.id, name FROM visits v LEFT JOIN people p ON person = p.id'])(
  '%s',
  async (sql) => {
    const riffle = open({ data: awkwardData() });
    expect(await rowsOn(riffle, 'hadoop', sql)).toEqual(await rowsOn(riffle, 'duckdb', sql));
  },
);

test("a failed task gives its own cause, and a failed Hadoop gives Java's", async () => {
  const data = awkwardData();
  await expect(rowsOn(open({ data }), 'hadoop', 'SELECT CAST(name AS INT) FROM people')).rejects.toMatchObject({
    name: 'QueryError',
    message: expect.stringContaining('é0'),
  });
  const broken = open({ data, hadoop: { properties: { 'mapreduce.task.io.sort.mb': '9999' } } });
  await expect(rowsOn(broken, 'hadoop', 'SELECT count(*) FROM people')).rejects.toMatchObject({
    name: 'EngineError',
    message: expect.stringContaining('mapreduce.task.io.sort.mb'),
  });
});

test('stopping a run ends the JVM and its tasks, and leaves no files', async () => {
  const data = awkwardData();
  const scratch = scratchNamed('scratch');
  const riffle = open({ data });
  const stopper = new AbortController();
  const running = riffle.query(ENDLESS, { engine: 'hadoop', signal: stopper.signal });
  const started = await vi.waitUntil(() => descendants('task.cjs').length > 1 && descendants('task.cjs'), 120_000);
  stopper.abort();
  await expect(running).rejects.toMatchObject({ name: 'AbortError' });
  await riffle.close();
  await vi.waitUntil(() => !started.some(isRunning), 30_000);
  expect(readdirSync(scratch)).toEqual([]);
});

describe('with no shared disk, Hadoop feeds the splits', () => {
  async function fed(sql, settings) {
    const workspace = await Workspace.open(await openDatabase(''));
    onTestFinished(() => workspace.close());
    const query = optimize(await compile(sql, openCatalog(settings, workspace)));
    const site = { ...localSite(settings, workspace.scratchPath()), sharesDisk: false };
    const context = { settings, workspace, keeper: new Keeper(), trace: true, progress: () => {} };
    const { relation, trace } = await runMapReduce('hadoop', query, context, site);
    expect(await readRows(workspace, fieldsOf(query), relation)).toEqual(await rowsOn(open(settings), 'duckdb', sql));
    return trace;
  }

  test('of a table that is read twice, of gzip, and of an earlier job', async () => {
    // The local job runner cuts files only at block boundaries.
    const hadoop = { properties: { 'fs.local.block.size': '1024' } };
    const { jobs, staged } = await fed(CHAIN, { data: awkwardData(), ...SPREAD, hadoop });
    expect(jobs[0].map).toMatchObject({ tasks: 4, input: { records: 622 } });
    expect(staged).toEqual([]);
  });

  test('of awkward names, and of files that it must be given as blocks', async () => {
    const data = folderWith({
      't/city=Köln, [a]/part.csv': 'n\n1\n2\n',
      't/city=東京/part.csv': 'n\n3\n',
      'quoted.csv': 'n,city\n4,"two\nlines"\n',
    });
    const sql = "SELECT n, city FROM t UNION ALL SELECT n, city FROM quoted UNION ALL SELECT 5, 'here' ORDER BY n";
    const { staged } = await fed(sql, { data, reducers: 2 });
    expect(staged).toMatchObject([{ table: 'quoted' }]);
  });
});
