import { expect, test, vi } from 'vitest';
import * as replies from '../../src/server/schemas/replies.ts';
import { ENDLESS, useService } from '../server/service.ts';

const service = useService();

test('POST /query runs on real Hadoop and Spark by default, and reports both', async () => {
  const body = new URLSearchParams({
    query: 'SELECT city, SUM(amount) FROM sales GROUPBY city HAVING SUM(amount) > 9',
  });
  const { result, verdict, runs } = replies.report.parse((await service.call('/query', { method: 'POST', body })).body);
  expect([result.rows, verdict.status]).toEqual([[['Oslo', 20]], 'agree']);
  expect(runs.hadoop?.jobs?.[0]).toMatchObject({
    jobId: expect.stringMatching(/^job_/),
    map: { input: { records: 6 } },
  });
  expect(runs.spark?.steps?.at(-1)?.kind).toBe('action');
});

test.each(['hadoop', 'spark'])('a run on %s can be cancelled, and the next one works', async (engine) => {
  const engines = [engine];
  const { id } = await service.start(ENDLESS, { engines });
  const isUnderWay = async () => expect((await service.call(`/runs/${id}`)).body.progress?.fraction).toBeDefined();
  await vi.waitFor(isUnderWay, { timeout: 120_000, interval: 200 });
  expect((await service.post(`/runs/${id}/cancel`, {})).body.state).toBe('cancelled');
  expect((await service.query('SELECT max(n) FROM numbers', { engines })).body.result.rows).toEqual([[2500]]);
});
