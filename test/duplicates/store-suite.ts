import { expect, test } from 'vitest';
import { deadLetters, duplicates, type Riffle } from '../../src/index.ts';
import { Overtaken } from '../../src/jobs/duplicates/collector/loader.ts';
import {
  DAYS,
  endOf,
  expectStored,
  LAST_DAY,
  loaderOf,
  oracle,
  oracleByDay,
  put,
  randomEvents,
  rowsOf,
  SEED,
  seeded,
  sliceOf,
  withStore,
} from './support.ts';

export const byDayAndMetric = (rows) => rows.map((row) => JSON.stringify(row)).sort();

/** What both kinds of store must do. `saved` gives a store's saved (day, metric, dup). */
export function storeSuite(riffle: Riffle, newStore: () => string, saved: (store: string) => Promise<unknown[]>) {
  const count = (store, options) => rowsOf(duplicates(riffle, { store }, options));
  const expectSaved = async (store, events, dates) =>
    expect(byDayAndMetric(await saved(store))).toEqual(byDayAndMetric(await oracleByDay(events, dates)));

  test('counting refuses a missing store, and finds nothing in an empty one', async () => {
    const store = newStore();
    await expect(count(store, { date: LAST_DAY })).rejects.toMatchObject({ code: 'no-store' });
    await put(store);
    expect(await count(store, { date: LAST_DAY })).toEqual([]);
    expect(await count(store, { date: LAST_DAY, metric: 'A' })).toEqual([['A', 0]]);
    expect(await count(store, { before: 0 })).toEqual([]);
    expect(await rowsOf(deadLetters(riffle, store))).toEqual([]);
  });

  test('late events correct the saved days, and only cumulative runs save', async () => {
    const [store, random] = [newStore(), seeded(SEED)];
    const events = randomEvents(random, 600);
    await put(store, events.slice(0, 200));
    expect(await count(store, { date: DAYS[1] })).toEqual(await oracle(events.slice(0, 200), endOf(DAYS[1])));

    await put(store, events.slice(200));
    expect(await count(store, { before: 1234 })).toEqual(await oracle(events, 1234));
    expect(await count(store, { date: DAYS[2], through: DAYS[2], dayOnly: true })).toEqual(
      await oracleByDay(events, [DAYS[2]], true),
    );
    expect(await count(store, { date: DAYS[0], save: false })).toEqual(await oracle(events, endOf(DAYS[0])));
    await expectSaved(store, events.slice(0, 200), [DAYS[1]]);

    expect(await count(store, { date: DAYS[3], metric: 'none' })).toEqual([['none', 0]]);
    await expectSaved(store, events, [DAYS[1], DAYS[3]]);
    for (const _rerun of [1, 2]) {
      expect(await count(store, { date: DAYS[0], through: LAST_DAY })).toEqual(await oracleByDay(events, DAYS));
      await expectSaved(store, events, DAYS);
    }
  });

  test('the daily run reads only new events, through merges of events and of its own state', async () => {
    const [store, random] = [newStore(), seeded(SEED + 1)];
    const events = [];
    for (let run = 0; run < 19; run++) {
      const added = randomEvents(random, 30, 20);
      events.push(...added);
      await put(store, added.slice(0, 10), added.slice(10));
      const read = await withStore(store, async (open) => open.events((await open.state()).state?.counted ?? []));
      expect(read.rows).toBe(30);
      expect(await count(store, { date: DAYS[run % 5] })).toEqual(await oracle(events, endOf(DAYS[run % 5])));
    }
    await expectSaved(store, events, DAYS);
    expect((await withStore(store, (open) => open.state())).state.seen.length).toBeLessThan(16);
  });

  test('runs at the same time each give the right answer and keep each other’s days', async () => {
    const [store, events] = [newStore(), randomEvents(seeded(SEED + 2), 500)];
    await put(store, events);
    const results = await Promise.all(DAYS.slice(0, 3).map((date) => count(store, { date })));
    for (const [index, rows] of results.entries()) expect(rows).toEqual(await oracle(events, endOf(DAYS[index])));
    await expectSaved(store, events, DAYS.slice(0, 3));
  });

  test('of two writers at the same offset one wins, and uncommitted rows do not count', async () => {
    const [store, events] = [newStore(), randomEvents(seeded(SEED + 3), 300)];
    const messages = [...events.slice(0, 100), 'bad', ...events.slice(100), 'bad too'];
    await withStore(store, async (open) => {
      const [first, second] = [await loaderOf(open), await loaderOf(open)];
      await first.add(sliceOf(0, messages.slice(0, 201)));
      await first.flush();
      await expect(second.add(sliceOf(0, messages)).then(() => second.flush())).rejects.toThrow(Overtaken);
    });
    await expectStored(riffle, store, events.slice(0, 200));
    expect((await rowsOf(deadLetters(riffle, store))).map((row) => row.slice(0, 5))).toEqual([
      ['records', 0, 100, 'the message is not a JSON object', '"bad"'],
    ]);
    await put(store, messages.slice(201));
    await expectStored(riffle, store, events);
  });
}
