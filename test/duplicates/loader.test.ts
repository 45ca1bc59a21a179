import { setImmediate as nextTurn } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { Loader } from '../../src/jobs/duplicates/collector/loader.ts';
import { Slice } from '../../src/jobs/duplicates/slice.ts';
import { TOPIC } from './support.ts';

const start = { topic: TOPIC.name, topicId: TOPIC.id, partition: 0, first: 0, next: 0, events: 0 };
const mebibyte = (next) => Object.assign(new Slice(0, next), { bytes: 1 << 20 });
const loaderOver = (append) =>
  new Loader({ append: async () => ({ close: async () => {}, ...append }) }, TOPIC, [start], () => {});

test('a store that does not answer stops the reading within two commits', async () => {
  const loader = loaderOver({ add: async () => {}, commit: () => new Promise(() => {}) });
  void (async () => {
    for (let next = 1; next <= 1000; next++) await loader.add(mebibyte(next));
  })();
  await nextTurn();
  expect(loader.next(0)).toBeGreaterThan(0);
  expect(loader.next(0)).toBeLessThanOrEqual(64);
});

test('after a failed write, no position moves', async () => {
  const commits = [];
  const add = async ({ next }) => {
    if (next === 2) throw new Error('lost');
  };
  const loader = loaderOver({ add, commit: async (moves) => commits.push(...moves) });
  await loader.add(mebibyte(1));
  await expect(loader.add(mebibyte(2))).rejects.toThrow('lost');
  await expect(loader.flush()).rejects.toThrow('lost');
  expect(commits).toEqual([]);
});
