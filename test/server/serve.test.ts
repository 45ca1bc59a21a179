import { once } from 'node:events';
import { mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { execa, execaNode } from 'execa';
import { expect, onTestFinished, test } from 'vitest';

test('riffle serve offers the demo, outlives a killed runner, and leaves nothing behind', async () => {
  const scratch = mkdtempSync(join(tmpdir(), 'riffle-test-'));
  const env = { TMPDIR: scratch, RIFFLE_TOKEN: '' };
  const serve = execaNode('dist/lib/riffle.cjs', ['serve', '--port', '0', '--no-cache'], { env, reject: false });
  onTestFinished(() => {
    serve.kill();
    rmSync(scratch, { recursive: true, force: true });
  });
  const [url] = /http:\/\/127\.0\.0\.1:\d+/.exec(String(await once(serve.stdout, 'data'))) ?? [];
  const post = async (path: string, query: string) => {
    const [headers, body] = [{ 'content-type': 'application/json' }, JSON.stringify({ query, engines: ['duckdb'] })];
    return (await fetch(url + path, { method: 'POST', headers, body })).json();
  };
  const endless = 'SELECT sum(a.userid * b.userid % (c.userid + d.rating)) FROM rating a, rating b, rating c, rating d';

  const { id } = await post('/runs', endless);
  const runner = await execa`pgrep -P ${serve.pid ?? ''}`;
  process.kill(Number(runner.stdout), 'SIGKILL');
  expect(await (await fetch(`${url}/runs/${id}/events`)).text()).toContain('"code":"crashed"');
  expect((await post('/query', 'SELECT count(*) FROM users')).result.rows).toEqual([[200]]);

  await post('/runs', endless);
  serve.kill('SIGTERM');
  expect((await serve).exitCode).toBe(0);
  expect(readdirSync(scratch)).toEqual([]);
});
