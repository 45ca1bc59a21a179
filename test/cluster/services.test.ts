import { expect, test } from 'vitest';
import { Services } from '../../src/services/index.ts';
import { listeningHosts } from '../services/processes.ts';

test.each(['spark', 'kafka', 'cassandra'])('%s starts once and listens only on loopback', async (name) => {
  const services = new Services();
  const [status] = await services.up([name]);
  expect(status).toMatchObject({ name, state: 'running', pids: [expect.any(Number)] });
  expect(await services.up([name])).toEqual([status]);
  expect(listeningHosts(status?.pids)).toEqual(['127.0.0.1']);
});
