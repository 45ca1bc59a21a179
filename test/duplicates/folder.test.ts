import { randomUUID } from 'node:crypto';
import { cpSync, mkdtempSync, readdirSync, readFileSync, rmSync, truncateSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import * as fc from 'fast-check';
import { afterAll, expect, test } from 'vitest';
import { parquetSql } from '../../src/core/duckdb-paths.ts';
import { duplicates, Riffle } from '../../src/index.ts';
import { commit, Loader } from '../../src/jobs/duplicates/collector/loader.ts';
import { Commit } from '../../src/jobs/duplicates/stores/folder/commit.ts';
import { CommitLog } from '../../src/jobs/duplicates/stores/folder/commit-log.ts';
import { unseal } from '../../src/jobs/duplicates/stores/versioned.ts';
import { storeSuite } from './store-suite.ts';
import { expectStored, LAST_DAY, put, randomEvents, SEED, seeded, sliceOf, withStore } from './support.ts';

const root = mkdtempSync(join(tmpdir(), 'folder-store-'));
const riffle = new Riffle();
const newStore = () => join(root, `it's "a" [store], *?`, 'metric=x', randomUUID());
const saved = (store) =>
  withStore(store, ({ workspace }) =>
    workspace.rows(`SELECT day::VARCHAR, metric, dup::INTEGER FROM ${parquetSql([join(store, 'duplicates.parquet')])}`),
  );
const latestCommit = (store) =>
  readdirSync(join(store, 'collected'))
    .filter((name) => name.startsWith('commit'))
    .sort()
    .at(-1);

afterAll(async () => {
  await riffle.close();
  rmSync(root, { recursive: true });
});

storeSuite(riffle, newStore, saved);

test('a trickle of commits leaves few files, and a merge takes none from under a reader', async () => {
  const [store, events] = [newStore(), randomEvents(seeded(SEED), 40)];
  await put(store, ...events.slice(0, 5).map((event) => [event]));
  await withStore(store, async (reader) => {
    const { paths } = await reader.events([]);
    await put(store, ...events.slice(5).map((event) => [event]));
    expect(await reader.workspace.rows(`SELECT count(*) FROM ${parquetSql(paths)}`)).toEqual([[5n]]);
  });
  expect(readdirSync(join(store, 'collected')).length).toBeLessThanOrEqual(32);
  await expectStored(riffle, store, events);
});

test('a writer that slept until its commit number was free again does not win', async () => {
  const log = new CommitLog(mkdtempSync(join(root, 'log-')), Commit);
  const empty = { positions: [], events: [], deadLetters: [] };
  for (let number = 1; number <= 20; number++) expect(await log.publish(number, empty)).toBe(true);
  await log.sweep(20, []);
  expect([await log.publish(2, empty), await log.publish(20, empty)]).toEqual([false, false]);
  expect((await log.latest()).number).toBe(20);
});

test('a cut segment and a newer format are refused', async () => {
  const store = newStore();
  await put(store, randomEvents(seeded(SEED), 50));
  const segment = readdirSync(join(store, 'collected')).find((name) => name.endsWith('.parquet'));
  truncateSync(join(store, 'collected', segment), 100);
  const count = () => duplicates(riffle, { store }, { date: LAST_DAY });
  await expect(count()).rejects.toMatchObject({ code: 'store-damaged', message: expect.stringContaining(segment) });
  writeFileSync(join(store, 'riffle-store.json'), '{"version":2}');
  await expect(count()).rejects.toMatchObject({ code: 'store-version' });
});

test('a damaged commit file is refused, or else read as it was written', async () => {
  const store = newStore();
  await put(store, [...randomEvents(seeded(SEED), 5), 'bad']);
  const text = readFileSync(join(store, 'collected', latestCommit(store)), 'utf8');
  const original = unseal(text, Commit, 'commit');
  const splice = fc.tuple(fc.nat(text.length), fc.nat(3), fc.oneof(fc.string({ maxLength: 2 }), fc.nat(9).map(String)));
  const damaged = fc.oneof(
    { weight: 8, arbitrary: splice.map(([at, cut, added]) => text.slice(0, at) + added + text.slice(at + cut)) },
    fc.nat(text.length).map((length) => text.slice(0, length)),
    fc.json(),
    fc.jsonValue().map((body) => JSON.stringify({ ...JSON.parse(text), body })),
  );
  const outcome = (content) => {
    try {
      return unseal(content, Commit, 'commit');
    } catch (error) {
      return error.code;
    }
  };
  return fc.assert(
    fc.asyncProperty(
      damaged,
      (content) => void expect([original, 'store-damaged', 'store-version']).toContainEqual(outcome(content)),
    ),
    { seed: SEED, numRuns: 2000 },
  );
});

test('writers of different topics commit and merge side by side, while the daily run goes on', async () => {
  const [store, events] = [newStore(), randomEvents(seeded(SEED), 60, 3)];
  await put(store);
  const write = (writer) =>
    withStore(store, async (open) => {
      const topic = { id: `topic-${writer}`, name: `topic-${writer}` };
      const start = { topic: topic.name, topicId: topic.id, partition: 0, first: 0, next: 0, events: 0 };
      await commit(await open.append(topic), [{ from: undefined, to: start }]);
      const loader = new Loader(open, topic, [start], () => {});
      for (const [offset, event] of events.slice(20 * writer, 20 * writer + 20).entries()) {
        await loader.add(sliceOf(offset, [event]));
        await loader.flush();
        if (offset % 8 === writer) await (await duplicates(riffle, { store }, { date: LAST_DAY })).close();
      }
    });
  await Promise.all([0, 1, 2].map(write));
  await expectStored(riffle, store, events);
});

test('a copy of a store is another store to its collectors', async () => {
  const [store, copy] = [newStore(), newStore()];
  await put(store);
  cpSync(store, copy, { recursive: true });
  const idOf = (address) => withStore(address, async ({ id }) => id);
  expect(await idOf(`${store}/.`)).toBe(await idOf(store));
  expect(await idOf(copy)).not.toBe(await idOf(store));
});
