import { describe, expect, test, vi } from 'vitest';
import { ENDLESS, useService } from './service.ts';

describe('with room for one run and one in the queue', () => {
  const service = useService({
    limits: { running: 1, queued: 1, bodyBytes: 100_000, keptRuns: 2, keptBytes: 200_000 },
    settings: { memoryBytes: 64 * 2 ** 20 },
  });
  const stateOf = async (id: string) => (await service.call(`/runs/${id}`)).body.state;
  const untilState = (id: string, state: string) =>
    vi.waitFor(async () => expect(await stateOf(id)).toBe(state), { timeout: 60_000 });
  const cancel = async (id: string) => (await service.post(`/runs/${id}/cancel`, {})).body.state;
  const expectWorking = async () => expect((await service.query('SELECT 6 * 7')).body.result.rows).toEqual([[42]]);

  test('a large request gets 413', async () => {
    const { status, body } = await service.query(`SELECT '${'x'.repeat(100_000)}'`);
    expect([status, body.error.code]).toEqual([413, 'too-large']);
  });

  test('a full queue gets 429 and holds up no look-up, and cancelling frees its places', async () => {
    const [working, waiting] = [await service.start(ENDLESS), await service.start(ENDLESS)];
    expect([await stateOf(working.id), await stateOf(waiting.id)]).toEqual(['running', 'queued']);
    const refused = await service.query('SELECT 1');
    expect([refused.status, refused.headers.get('retry-after')]).toEqual([429, '1']);
    expect((await service.start('SELECT 1')).error.code).toBe('queue-full');
    expect((await service.call('/tables')).status).toBe(200);

    expect(await cancel(waiting.id)).toBe('cancelled');
    const next = await service.start('SELECT 1');
    expect(await cancel(working.id)).toBe('cancelled');
    await untilState(next.id, 'done');
    expect(await cancel(next.id)).toBe('done');
  });

  test('a client that goes away cancels its query', async () => {
    const client = new AbortController();
    const first = await service.start(ENDLESS);
    // Of two that come for the one place, the refused one shows that the other has been let in.
    const rivals = [1, 2].map(() => service.query(ENDLESS, {}, { signal: client.signal }));
    expect((await Promise.race(rivals)).status).toBe(429);
    await cancel(first.id);
    client.abort();
    await Promise.allSettled(rivals);
    await expectWorking();
  });

  test('a follower that asked for it cancels the run by going away', async () => {
    const { id } = await service.start(ENDLESS);
    const stream = await fetch(`${service.url}/runs/${id}/events?cancelOnClose=true`);
    await stream.body?.cancel();
    await untilState(id, 'cancelled');
  });

  test('only the latest results are kept, and none that is too large', async () => {
    const [oldest, older] = [await service.finish('SELECT 1'), await service.finish('SELECT 2')];
    const large = await service.finish(
      'SELECT md5(CAST(a.n * 9 + b.n AS STRING)) FROM numbers a, numbers b WHERE b.n < 9',
    );
    expect(large).toMatchObject({ state: 'done', kept: false });
    const statuses = [oldest, older, large].map(async ({ id }) => (await service.call(`/runs/${id}/rows`)).status);
    expect(await Promise.all(statuses)).toEqual([404, 200, 410]);
  });

  test.each([
    ['a long chain', `SELECT 1${'+1'.repeat(30_000)}`],
    ['deep nesting', `SELECT ${'('.repeat(30_000)}1${')'.repeat(30_000)}`],
    ['a huge row', "SELECT repeat('x', 34000000)"],
    ['huge values', 'SELECT repeat(CAST(n AS STRING), 1000000) FROM numbers'],
  ])('%s fails alone', async (_, sql) => {
    const { body } = await service.query(sql);
    expect(body.error.name).toMatch(/QueryError|EngineError|RequestError/);
    await expectWorking();
  });
});

describe('with a time limit', () => {
  const service = useService({ limits: { runSeconds: 0.2 } });

  test('a long run is stopped with 504', async () => {
    const { status, body } = await service.query(ENDLESS);
    expect([status, body.error.code]).toEqual([504, 'timed-out']);
  });
});
