import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { duplicates, duplicatesStatement, Riffle } from '../../src/index.ts';
import { DAYS, endOf, LAST_DAY, oracle, oracleByDay, randomEvents, rowsOf, SEED, seeded } from './support.ts';

const folder = mkdtempSync(join(tmpdir(), 'duplicates-'));
const events = randomEvents(seeded(SEED), 400);
const fileOf = (name, lines) => {
  writeFileSync(join(folder, name), lines.map((line) => `${JSON.stringify(line)}\n`).join(''));
  return join(folder, name);
};
const paths = [fileOf('a.jsonl', events.slice(0, 150)), fileOf('b.jsonl', events.slice(150))];
const riffle = new Riffle({ tables: { 'my events': { path: paths } } });
const count = (options, source = { paths }) => rowsOf(duplicates(riffle, source, options));

afterAll(async () => {
  await riffle.close();
  rmSync(folder, { recursive: true });
});

test.each(DAYS)('%s counts up to the midnight that ends it', async (date) => {
  expect(await count({ date })).toEqual(await oracle(events, endOf(date)));
  expect(await count({ date, dayOnly: true })).toEqual(
    (await oracleByDay(events, [date], true)).map((row) => row.slice(1)),
  );
});

test('an exact bound leaves out the event at it', async () => {
  const twice = {
    paths: [
      fileOf(
        'twice.jsonl',
        [-7, -5].map((time) => ({ record: 'r', metric: 'm', time })),
      ),
    ],
  };
  expect([await count({ before: -5 }, twice), await count({ before: -4 }, twice)]).toEqual([[], [['m', 1]]]);
});

test.each([false, true])('a range gives each of its days (day only: %s)', async (dayOnly) => {
  const dates = [...DAYS.slice(1), '1970-01-04'];
  const [range, wanted] = [
    { date: '31.12.1969', through: '4.1.1970', dayOnly },
    await oracleByDay(events, dates, dayOnly),
  ];
  expect(await count(range)).toEqual(wanted);
  const own = dates.map(
    (date) => wanted.find(([day, metric]) => day === date && metric === "it's") ?? [date, "it's", 0],
  );
  expect(await count({ ...range, metric: "it's" })).toEqual(own);
  expect(await count({ ...range, metric: 'none' })).toEqual(dates.map((date) => [date, 'none', 0]));
});

test('a named metric is text, and gives 0 if it has no duplicates', async () => {
  expect(await count({ date: LAST_DAY, metric: "' OR ''='" })).toEqual([["' OR ''='", 0]]);
  expect(await count({ date: LAST_DAY, metric: '' })).toEqual(
    (await oracle(events, endOf(LAST_DAY))).filter(([metric]) => !metric),
  );
});

test('a table of the catalog can be the source', async () => {
  expect(await count({ date: LAST_DAY }, { table: 'my events' })).toEqual(await oracle(events, endOf(LAST_DAY)));
});

test.each([
  { record: 'r', metric: 'm' },
  { metric: 'm', time: 1 },
  { record: 'r', metric: 'm', time: 1.5 },
])('a file with %j is refused by name', async (line) => {
  const bad = { paths: [fileOf('bad.jsonl', [events[0], line])] };
  await expect(count({ date: LAST_DAY }, bad)).rejects.toMatchObject({
    name: 'InputError',
    message: expect.stringContaining('bad.jsonl'),
  });
});

test.each([
  '31.02.2017',
  '29.02.2100',
  '2017-13-01',
  '00.01.2017',
  '05/11/2017',
  '11.05.17',
  '0000-01-01',
  '2017-05-11T10:00',
  '',
])('"%s" is not a date', (date) =>
  expect(() => duplicatesStatement({ paths }, { date })).toThrow(`"${date}" is not a date`),
);

test.each([
  {},
  { before: 1, date: LAST_DAY },
  { before: 1, dayOnly: true },
  { before: 0.5 },
  { date: LAST_DAY, through: DAYS[0] },
  { date: LAST_DAY, through: '9999-01-01' },
])('%j is no period', (options) =>
  expect(() => duplicatesStatement({ paths }, options)).toThrow(expect.objectContaining({ code: 'invalid-period' })),
);
