import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { duplicates, Riffle } from '../../src/index.ts';
import { DAYS, LAST_DAY, oracleByDay, put, randomEvents, rowsOf, SEED, seeded } from '../duplicates/support.ts';

const root = mkdtempSync(join(tmpdir(), 'duplicates-'));
const riffle = new Riffle();

afterAll(async () => {
  await riffle.close();
  rmSync(root, { recursive: true });
});

test.each(['hadoop', 'spark'])('%s does the daily run and the ranges', async (engine) => {
  const [store, events] = [join(root, `${engine} store`), randomEvents(seeded(SEED), 2000)];
  const count = (options) =>
    rowsOf(duplicates(riffle, { store }, { date: DAYS[1], through: LAST_DAY, engine, ...options }));
  await put(store, events.slice(0, 1000));
  await count({ through: undefined });
  await put(store, events.slice(1000));
  for (const save of [true, false]) expect(await count({ save })).toEqual(await oracleByDay(events, DAYS.slice(1)));
});
