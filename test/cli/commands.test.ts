import { once } from 'node:events';
import { openSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { execa } from 'execa';
import { expect, test, vi } from 'vitest';
import { packagePath } from '../../src/core/paths.ts';
import { DEMO, rankStatement } from '../../src/index.ts';
import { riffle } from '../support/cli.ts';
import { folderWith } from '../support/files.ts';
import { open } from '../tables/support.ts';

const DATA = ['--data', DEMO.data];
const ENDLESS = 'SELECT a.userid, b.userid, c.userid FROM rating a, rating b, rating c';
const NO_SPARK = ['--spark-remote', 'sc://127.0.0.1:1'];

test('flags are laid over riffle.yaml, in an awkward folder and time zone', async () => {
  const name = `it's "a", [b] *`;
  const root = folderWith({
    [`${name}/riffle.yaml`]:
      'tables:\n  t:\n    path: t.data\n    header: false\n    columns: at timestamp, zip string\n',
    [`${name}/t.data`]: '2021-03-14 02:30:00\x0101002\n2020-01-01 00:00:00\x019\n',
  });
  const args = [
    'query',
    '-f',
    '-',
    '--set',
    't.delimiter=ctrl-a',
    '-p',
    'zip=01002',
    '-p',
    'n:=2',
    '--format',
    'csv',
    '--no-header',
  ];
  const input = 'SELECT at, zip, :n + 1 FROM t WHERE zip = :zip;';
  const run = await riffle(args, { cwd: join(root, name), input, env: { TZ: 'America/New_York' } });
  expect(run).toMatchObject({ exitCode: 0, stderr: '', stdout: '2021-03-14 02:30:00,01002,3\n' });
});

test('a bad query gives 2, with position, caret and hint', async () => {
  const { exitCode, stdout, stderr } = await riffle(['query', 'SELECT agee FROM users', ...DATA]);
  expect([exitCode, stdout]).toEqual([2, '']);
  expect(stderr).toMatch(
    /^error at line 1, column 8: .*\n {2}SELECT agee FROM users\n {9}\^{4}\nhint: Did you mean "age"\?\n$/,
  );
});

test.each([
  [['query'], 2, /There is no query/],
  [['query', 'SELECT 1', '--reducers', '0'], 2, /whole number from 1/],
  [['query', 'SELECT 1', '--set', 't.delimeter=;'], 2, /Did you mean "delimiter"/],
  [['query', 'SELECT 1', ...DATA, '--set', 'user.header=false'], 2, /Did you mean "users"/],
  [['rank', DEMO.usage, '--set', 'usgae.header=false'], 2, /Did you mean "usage"/],
  [['duplicates', '2024-03-01', '--from', DEMO.events, '--set', 'event.skip=1'], 2, /Did you mean "events"/],
  [['rank', DEMO.usage, '--steps', join(DEMO.events, 'steps')], 2, /distinct\.tsv: not a directory/],
  [['query', 'SELECT 1', '-o', 'hdfs://127.0.0.1:port/out.csv'], 2, /names no name node/],
  [['explain', 'SELECT 1', '-o', 's3://bucket/plan.txt'], 2, /Cannot write to s3:/],
  [['query', 'SELECT 1 / (userid - 150) FROM users', ...DATA], 2, /by zero/],
  [['query', 'SELECT 1', '--engine', 'spark', ...NO_SPARK], 3, /127\.0\.0\.1:1/],
])('%j gives %i, no rows and no stack', async (args, status, message) => {
  const { exitCode, stdout, stderr } = await riffle(args);
  expect([exitCode, stdout]).toEqual([status, '']);
  expect(stderr).toMatch(message);
  expect(stderr).not.toMatch(/^\s+at /m);
});

test('a query may start with a comment', async () => {
  expect((await riffle(['query', '-- one\nSELECT 1 a', '--format', 'csv'])).stdout).toBe('a\n1\n');
});

test('every command is listed, and has an example in its help', async () => {
  const { stdout } = await riffle(['--help']);
  for (const file of readdirSync(packagePath('src/cli/commands'))) {
    const { command } = await import(packagePath('src/cli/commands', file));
    const help = [];
    command.configureOutput({ writeOut: (text) => help.push(text) }).outputHelp();
    expect(help.join('')).toMatch(new RegExp(`Examples?:\\n.*riffle ${command.name()}`));
    expect(stdout).toContain(`\n  ${command.name()} `);
  }
});

test('compare gives the report of the contract, and 3 when an engine is missing', async () => {
  const args = [
    'compare',
    DEMO.queries[0].sql,
    ...DATA,
    '--engine',
    'duckdb,pipes,spark',
    ...NO_SPARK,
    '--format',
    'json',
  ];
  const { exitCode, stdout } = await riffle(args);
  const { result, verdict, runs } = JSON.parse(stdout);
  expect([exitCode, verdict.status, result.rowCount, result.truncated]).toEqual([3, 'undetermined', 5, false]);
  expect(runs.pipes.jobs[0].map.input.records).toBe(200);
  expect(runs.pipes.timeMs).toBeCloseTo(runs.pipes.startupMs + runs.pipes.stagingMs + runs.pipes.workMs);
  expect(runs.spark.error.name).toBe('EngineError');
});

test('the demo shows real records at each step of the chain', async () => {
  const { exitCode, stdout } = await riffle(['demo', '--engine', 'duckdb,pipes']);
  const [, line] = /map in +200 +(\d.*)/.exec(stdout);
  expect(readFileSync(join(DEMO.data, 'users.csv'), 'utf8').split('\n')).toContain(line);
  expect(stdout).toMatch(
    /map out .*occupation=\w+ → [\s\S]*reducer 1 [\s\S]*reduce in [\s\S]*reduce out [\s\S]*Verdict {2}agree/,
  );
  expect(exitCode).toBe(0);
});

test('explain needs no server', async () => {
  const { stdout } = await riffle(['explain', DEMO.queries[0].sql, ...DATA, ...NO_SPARK]);
  expect(stdout).toMatch(
    /^Plan\n[\s\S]*^MapReduce: 1 job[\s\S]*map users:[\s\S]*-mapper[\s\S]*^Spark\n[\s\S]*groupBy/m,
  );
});

test('verify gives 1 for a difference, and writes JUnit XML', async () => {
  const folder = folderWith({ 'a.sql': 'SELECT 1', 'a.out': '1\n', 'b.sql': "SELECT '<&>'", 'b.out': '\x02\n' });
  const { exitCode, stdout } = await riffle(['verify', '.', '--engine', 'duckdb', '--junit', 'junit.xml'], {
    cwd: folder,
  });
  expect(exitCode).toBe(1);
  expect(stdout).toContain('2 files: 1 agree, 1 differ');
  expect(readFileSync(join(folder, 'junit.xml'), 'utf8')).toMatch(
    /tests="2" failures="1"[\s\S]*<failure [\s\S]*&#60;&#38;&#62;/,
  );
});

test.each(['query', 'explain'])('%s writes into a named pipe, and does not replace it', async (command) => {
  const pipe = join(folderWith(), 'pipe');
  await execa('mkfifo', [pipe]);
  const reader = execa('cat', [pipe], { timeout: 60_000 });
  const run = await riffle([command, 'SELECT 1 AS answer', '-o', pipe]);
  expect([run.exitCode, statSync(pipe).isFIFO()]).toEqual([0, true]);
  expect((await reader).stdout).toContain('answer');
});

test('a page is compressed when its name says so', async () => {
  const path = join(folderWith(), 'plan.json.gz');
  await riffle(['explain', 'SELECT 1 a', '-o', path]);
  expect(JSON.parse(gunzipSync(readFileSync(path))).columns).toEqual([{ name: 'a', type: 'int' }]);
});

test('rank makes no folder for its steps inside its input', async () => {
  const logs = folderWith({ 'day.tsv': 'data\t1\tmail\t202403010900\n' });
  const { exitCode, stderr } = await riffle(['rank', logs, '--steps', join(logs, 'steps')]);
  expect([exitCode, stderr]).toEqual([2, expect.stringContaining('output-is-input')]);
  expect(readdirSync(logs)).toEqual(['day.tsv']);
});

test('the ranking needs no parser, and is the one that the parser gives', async () => {
  const noParser = { NODE_OPTIONS: '--import="data:text/javascript,delete globalThis.WebAssembly"' };
  const { stdout } = await riffle(['rank', DEMO.usage, '--format', 'csv'], { env: noParser });
  const path = join(folderWith(), 'ranking.csv');
  await open({}).write(rankStatement({ paths: [DEMO.usage] }), path);
  expect(stdout).toBe(readFileSync(path, 'utf8'));
  expect((await riffle(['query', 'SELECT 1'], { env: noParser })).stderr).toContain('WebAssembly');
});

test('a chain of jobs runs with a relative TMPDIR', async () => {
  const cwd = folderWith({ 'tmp/.keep': '' });
  const sql = 'SELECT count(*) FROM (SELECT DISTINCT gender FROM users)';
  const args = ['query', sql, ...DATA, '--engine', 'pipes', '--format', 'csv', '--no-header'];
  expect(await riffle(args, { cwd, env: { TMPDIR: 'tmp' } })).toMatchObject({ stdout: '2\n', stderr: '' });
});

test('help ends quietly if nobody reads it', async () => {
  const running = riffle(['rank', '--help']);
  running.stdout.destroy();
  expect(await running).toMatchObject({ exitCode: 0, stderr: '' });
});

test('a closed pipe ends the run quietly', async () => {
  const TMPDIR = folderWith();
  const run = riffle(['query', ENDLESS, ...DATA, '--format', 'csv'], { buffer: { stdout: false }, env: { TMPDIR } });
  await once(run.stdout, 'data');
  run.stdout.destroy();
  expect(await run).toMatchObject({ exitCode: 0, stderr: '' });
  expect(readdirSync(TMPDIR)).toEqual([]);
});

test('a full disk gives 3', async () => {
  const { exitCode, stderr } = await riffle(['query', 'SELECT 1'], { stdout: openSync('/dev/full', 'w') });
  expect([exitCode, stderr]).toEqual([3, expect.stringContaining('no space left')]);
});

test('Ctrl-C leaves no output and no scratch files', async () => {
  const [TMPDIR, cwd] = [folderWith(), folderWith()];
  const run = riffle(['query', ENDLESS, ...DATA, '-o', 'out.csv'], { cwd, env: { TMPDIR } });
  await vi.waitUntil(() => readdirSync(cwd).length > 0, { timeout: 30_000 });
  run.kill('SIGINT');
  expect((await run).exitCode).toBe(130);
  expect([...readdirSync(TMPDIR), ...readdirSync(cwd)]).toEqual([]);
});

test('Ctrl-C ends a run whose reader has stalled', async () => {
  const run = riffle(['query', ENDLESS, ...DATA, '--format', 'csv'], { buffer: { stdout: false } });
  await once(run.stdout, 'readable');
  run.stdout.pause();
  run.kill('SIGINT');
  expect(await once(run.nodeChildProcess, 'exit')).toEqual([130, null]);
  run.stdout.destroy();
});
