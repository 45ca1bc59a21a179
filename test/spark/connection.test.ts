import { once } from 'node:events';
import { createServer } from 'node:net';
import { inspect } from 'node:util';
import { describe, expect, onTestFinished, test } from 'vitest';
import { SparkSession } from '../../src/engines/spark/client.ts';
import { parseAddress } from '../../src/engines/spark/connect/address.ts';
import { fromSpark } from '../../src/engines/spark/connect/errors.ts';

describe('addresses', () => {
  test.each([
    ['sc://host', { endpoint: 'host:15002', tls: false, headers: {} }],
    ['sc://[::1]:443/;use_ssl=TRUE', { endpoint: '[::1]:443', tls: true }],
    ['sc://host:1/;token=a%3Bb==', { tls: true, headers: { authorization: 'Bearer a;b==' } }],
    ['sc://host:1/;use_ssl=false;token=t', { tls: true }],
    ['sc://127.0.0.1.example.org/;token=t', { tls: true }],
    ['sc://localhost/;token=t;user_id=ann;X-Cluster=7', { tls: false, userId: 'ann', headers: { 'x-cluster': '7' } }],
  ])('%s', (address, expected) => expect(parseAddress(address, {})).toMatchObject(expected));

  test('the token may come from the environment', () => {
    const { headers } = parseAddress('sc://host', { SPARK_CONNECT_AUTHENTICATE_TOKEN: 't' });
    expect(headers).toEqual({ authorization: 'Bearer t' });
  });

  test.each([
    'host:15002/;token=hush',
    'sc://host:99999/;token=hush',
    'sc://ann:hush@host',
    'sc://host/;token=hush%',
    'sc://host/;token=hush%0A',
    'sc://host/;use_ssl=yes;token=hush',
  ])('%s is refused without being shown', async (remote) => {
    const error = await (async () => parseAddress(remote, {}))().catch((thrown) => thrown);
    expect(error.code).toBe('bad-spark-address');
    expect(inspect(error)).not.toContain('hush');
  });
});

describe('a server that is not there', () => {
  async function silentServer() {
    const server = createServer((socket) => onTestFinished(() => void socket.destroy())).listen(0, '127.0.0.1');
    await once(server, 'listening');
    onTestFinished(() => void server.close());
    return { server, settings: { spark: { remote: `sc://127.0.0.1:${server.address().port}/;token=hush` } } };
  }

  test('is named without its token', async () => {
    const { server, settings } = await silentServer();
    await once(server.close(), 'close');
    const error = await SparkSession.ping(settings).catch((thrown) => thrown);
    expect(error).toMatchObject({ name: 'EngineError', code: 'spark-unavailable' });
    expect(error.message).toContain('ECONNREFUSED');
    expect(inspect(error, { depth: 9 })).not.toContain('hush');
  });

  test('is given up when it says nothing', async () => {
    const { settings } = await silentServer();
    await expect(SparkSession.open(settings, { patienceMs: 200 })).rejects.toThrow(/does not answer/);
  });
});

describe("Spark's errors", () => {
  const aborted = { message: 'Job aborted due to stage failure: Task 0 failed\n\tat a.B.c(B.java:1)' };
  test.each([
    [
      '[DIVIDE_BY_ZERO] Division by zero. If necessary set "spark.sql.ansi.enabled" to "false". SQLSTATE: 22012\n== SQL ==',
      { name: 'QueryError', code: 'division-by-zero', message: 'Division by zero.' },
    ],
    ['[USER_RAISED_EXCEPTION] Too many. SQLSTATE: P0001', { name: 'QueryError', message: 'Too many.' }],
    [
      'No space left on device\n\tat a.B.c(B.java:1)',
      { name: 'EngineError', message: 'Spark failed: No space left on device' },
    ],
    ['[FAILED_READ_FILE.NO_HINT] Bad file. SQLSTATE: KD001', { name: 'EngineError', code: 'spark-read-failed' }],
  ])('%s', (message, expected) => expect(fromSpark([aborted, { message }])).toMatchObject(expected));
});
