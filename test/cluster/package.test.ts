import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { execa } from 'execa';
import { afterAll, beforeAll, expect, onTestFinished, test, vi } from 'vitest';
import { packagePath } from '../../src/core/paths.ts';

const project = mkdtempSync(join(tmpdir(), 'riffle package '));
const data = join(project, 'node_modules', 'riffleql', 'demo', 'data');
const riffle = (...args) => execa(join(project, 'node_modules', '.bin', 'riffle'), args, { cwd: project });

beforeAll(async () => {
  const npm = (...args) => execa('npm', [...args, '--no-audit', '--no-fund', '--loglevel=error'], { cwd: project });
  const { stdout } = await npm('pack', packagePath());
  writeFileSync(join(project, 'package.json'), '{ "private": true, "type": "module" }');
  await npm('install', '--prefer-offline', `./${stdout.trim().split('\n').at(-1)}`);
});
afterAll(() => rmSync(project, { recursive: true, force: true }));

test('the demo runs', async () => {
  const { stdout } = await riffle('demo', '--engine', 'duckdb,pipes');
  expect(stdout.match(/Verdict {2}agree/g)).toHaveLength(2);
});

test('a query runs on Hadoop and Spark', async () => {
  const sql = 'SELECT state, count(*) FROM users INNERJOIN zipcodes USING (zipcode) GROUPBY state';
  const { stdout } = await riffle(
    'compare',
    sql,
    '--data',
    data,
    '--engine',
    'duckdb,hadoop,spark',
    '--format',
    'json',
  );
  const { verdict, runs } = JSON.parse(stdout);
  expect(verdict).toEqual({ status: 'agree' });
  expect(runs.hadoop.jobs[0].jobId).toMatch(/^job_/);
  expect(runs.spark.steps.at(-1).kind).toBe('action');
});

async function freePort() {
  const server = createServer();
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  const { port } = server.address();
  await new Promise((resolve) => server.close(resolve));
  return port;
}

test('the service answers and has its page', async () => {
  const port = await freePort();
  const server = riffle('serve', '--port', String(port), '--data', data);
  onTestFinished(async () => {
    server.kill();
    await server.catch(() => {});
  });
  const get = (path, init) => fetch(new URL(path, `http://127.0.0.1:${port}/`), init);
  await vi.waitFor(() => get('health'), { timeout: 60_000, interval: 200 });
  const files = [...(await (await get('')).text()).matchAll(/(?:src|href)="(?!data:)([^"]+)"/g)].map(
    ([, path]) => path,
  );
  expect(files.some((path) => path.endsWith('.js'))).toBe(true);
  for (const path of files) expect((await get(path)).status, path).toBe(200);
  const body = JSON.stringify({ query: 'SELECT count(*) FROM users', engines: ['duckdb'] });
  const response = await get('query', { method: 'POST', body, headers: { 'content-type': 'application/json' } });
  expect((await response.json()).result.rows).toEqual([[200]]);
});

test('the library imports with its types', async () => {
  writeFileSync(
    join(project, 'main.ts'),
    `import { DEMO, type Report, Riffle } from 'riffleql';
     const riffle = new Riffle({ data: DEMO.data });
     const report: Report = (await riffle.compare('SELECT count(*) FROM movies', { engines: ['duckdb'] })).report;
     // @ts-expect-error The engines' names are checked.
     await riffle.query('SELECT 1', { engine: 'hive' }).catch(() => {});
     console.log(JSON.stringify(report.result.rows));
     await riffle.close();`,
  );
  const types = ['--types', 'node', '--typeRoots', packagePath('node_modules', '@types')];
  const flags = ['--strict', '--module', 'nodenext', '--target', 'es2022', ...types];
  await execa(packagePath('node_modules', '.bin', 'tsc'), [...flags, 'main.ts'], { cwd: project });
  expect((await execa(process.execPath, ['main.js'], { cwd: project })).stdout).toBe('[[80]]');
});
