import { copyFileSync, readdirSync, rmSync } from 'node:fs';
import { mkdtemp } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { DEMO } from '../../src/index.ts';
import { put } from '../duplicates/support.ts';
import { useService } from './service.ts';

const store = await mkdtemp(join(tmpdir(), 'riffle-test-'));
const service = useService({
  sources: { rank: { calls: { paths: [DEMO.usage] } }, duplicates: { collected: { store } } },
});
const rowsOf = async (route: string, fields: object) =>
  (await service.post(route, { engines: ['duckdb'], ...fields })).body.result.rows;

afterAll(() => rmSync(store, { recursive: true }));

test("a collector's store is counted, and nothing is saved in it", async () => {
  const event = { record: 'a', metric: 'clicks', time: Date.UTC(2024, 0, 1) };
  await put(store, [event, event, event]);
  const files = readdirSync(store, { recursive: true });
  expect(await rowsOf('/duplicates', { source: 'collected', date: '2024-01-01' })).toEqual([['clicks', 2]]);
  expect(readdirSync(store, { recursive: true })).toEqual(files);
});

test('a table of the catalog is offered to the job whose columns it has, and gives the same result', async () => {
  copyFileSync(DEMO.usage, join(service.data, 'log.tsv'));
  copyFileSync(DEMO.events, join(service.data, 'hits.jsonl'));
  expect((await service.call('/sources')).body).toEqual({ rank: ['calls', 'log'], duplicates: ['collected', 'hits'] });
  expect(await rowsOf('/rank', { source: 'LOG' })).toEqual(await rowsOf('/rank', { source: 'calls' }));
  expect((await service.call('/sources/hits/latest')).body).toEqual({ day: '2024-03-14' });
});
