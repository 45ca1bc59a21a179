import { describe, expect, test } from 'vitest';
import { rankStatement } from '../../src/index.ts';
import { folderWith } from '../support/files.ts';
import { ask, columnsOf, open } from '../tables/support.ts';

const ROWS = 120_000;
const MIDDLE = ROWS / 2;
const KINDS = ['lte', "o'brien", 'é'];
const NAMES = ['video', 'a very long service name', 'Mail', 'mail', 'error(1)'];
const two = (n) => String(n).padStart(2, '0');

const LINES = Array.from({ length: ROWS }, (_, i) => {
  const time = `2024022${7 + (i % 3)}${two(i % 4 ? 23 : 0)}${two((i * 7) % 13 ? i % 7 : 59)}`;
  return [KINDS[(i >> 1) % 3], 1000 + ((i * 7919) % 1009), NAMES[i % 5], time];
});

/** With no space in them, these have their integers parsed by DuckDB's reader. */
const UNSPACED = LINES.map((line) => line.with(2, line[2].replaceAll(' ', '')));

/** The log with `late` in its middle, beyond the sample. */
function log({ lines = LINES, late = [], seconds = '', ...settings } = {}) {
  const text = lines.map((line) => line.join('\t') + seconds).toSpliced(MIDDLE, 0, ...late);
  const columns = columnsOf('kind string; id bigint; name string; at timestamp');
  const timestampFormat = `yyyyMMddHHmm${seconds && 'ss'}`;
  const data = folderWith({ 'log.tsv': `${text.join('\n')}\n` });
  const riffle = open({ data, tables: { log: { columns, timestampFormat } }, cache: false, ...settings });
  return Object.assign(riffle, { path: `${data}/log.tsv` });
}

/** A limit between the table and the aggregate keeps the keys as they are. */
const unpacked = (sql) => sql.replace('FROM log', 'FROM (SELECT * FROM log LIMIT 1000000)');

async function expectSameRows(riffle, sql, isPacked) {
  const { result, runs } = await riffle.report(sql, { engines: ['duckdb'], maxRows: 5000 });
  expect(runs.duckdb.sql.includes('riffle-no-code')).toBe(isPacked);
  expect(result.rows.length).toBeGreaterThan(0);
  expect(result.rows).toEqual((await ask(riffle, unpacked(sql))).rows.slice(0, 5000));
}

const DAY = 'CAST(at AS DATE)';
const VISITS = `SELECT kind, id, name, day, count(*) AS n FROM (SELECT DISTINCT *, ${DAY} AS day FROM log) GROUP BY ALL`;
const BY_COUNT = `${VISITS} ORDER BY n, id DESC, kind, name, day`;

describe('packed keys give the same rows', () => {
  test.each([
    BY_COUNT,
    `SELECT name, ${DAY}, count(DISTINCT at), count(at), max(at), sum(id) FROM log GROUP BY 1, 2 ORDER BY 1, 2`,
    `SELECT ${DAY}, count(*) FILTER (WHERE name = 'mail') FROM log WHERE kind <> 'lte' GROUP BY 1 ORDER BY 1`,
    `SELECT kind, id, id % 7, count(DISTINCT at), min(kind), name FROM log GROUP BY ALL ORDER BY 2, 1, 6`,
    `SELECT kind, id, day, max(at) FROM (SELECT DISTINCT kind, id, at, ${DAY} AS day FROM log) GROUP BY ALL ORDER BY 2, 1, 3`,
    `SELECT *, rank() OVER (PARTITION BY kind, day ORDER BY n) FROM (${VISITS}) ORDER BY id, kind, name, day`,
    `SELECT *, rank() OVER (PARTITION BY kind, id ORDER BY name), max(kind) OVER (PARTITION BY id) FROM (${VISITS}) ORDER BY id, kind, name, day`,
  ])('%s', (sql) => expectSameRows(log(), sql, true));

  test('with seconds', () =>
    expectSameRows(log({ seconds: '00', late: ['lte\t1000\tvideo\t20240227000059'] }), BY_COUNT, true));

  test.each(['', '00'])('for every time of a day, with seconds %j', async (seconds) => {
    const minutes = Array.from(
      { length: 1440 },
      (_, i) => `lte\t1\tvideo\t20240227${two(Math.floor(i / 60))}${two(i % 60)}`,
    );
    const late = minutes.flatMap((line) => (seconds ? ['00', '01', '59'].map((second) => line + second) : line));
    const sql = `SELECT n FROM (${VISITS}) ORDER BY id LIMIT 1`;
    const { result, runs } = await log({ late, seconds }).report(sql, { engines: ['duckdb'] });
    expect([result.rows, runs.duckdb.sql.includes('riffle-no-code')]).toEqual([[[late.length]], true]);
  });

  test('when the search finds, far into the file, what would mislead the reader', () =>
    expectSameRows(log({ lines: UNSPACED, late: ['lte\t1000.0\tvideo\t202402270001'] }), BY_COUNT, true));

  test('in slices', () =>
    expectSameRows(
      log({ memoryBytes: 48 * 2 ** 20, late: Array(50_000).fill('lte\t1\tvideo\t202402270000') }),
      BY_COUNT,
      true,
    ));

  test('for a quoted string', () =>
    expectSameRows(log({ late: ['"lte"\t1000\tvideo\t202402270001'] }), BY_COUNT, true));

  test('for a time as a spreadsheet writes it', () =>
    expectSameRows(log({ late: ['lte\t1\tvideo\t2.024021E+11'] }), BY_COUNT, true));

  test('for other spellings of an integer', () =>
    expectSameRows(log({ late: ['lte\t01000\tvideo\t202402270001', 'lte\t 0\tvideo\t202402270001'] }), BY_COUNT, true));
});

test.each([
  ['a new string beside a negative integer', 'gsm\t-1\tvideo\t202402270000'],
  ['a NULL integer', 'lte\t\tvideo\t202402270000'],
  ['a NULL time', 'lte\t1\tvideo\t'],
  ['a negative integer', 'lte\t-1\tvideo\t202402270000'],
  ['a huge integer', 'lte\t9223372036854775807\tvideo\t202402270000'],
  ['a padded time', 'lte\t1\tvideo\t 202402270000'],
  ['an early year', 'lte\t1\tvideo\t099902270000'],
  ['a late year', 'lte\t1\tvideo\t999902270000'],
])('%s has no code, so the query runs without them', (_, line) =>
  expectSameRows(log({ late: [line] }), BY_COUNT, false),
);

test.each([
  '202302290000',
  '202413010000',
  '202402272400',
  '202402270060',
  '20240227000',
  '0x2f201d8b30',
  '2024022700.4',
  '+202402270000',
])('the time %s is refused, even where only the groups are counted', async (time) => {
  const counting = ask(log({ late: [`lte\t1\tvideo\t${time}`] }), `SELECT count(*) FROM (${VISITS})`);
  await expect(counting).rejects.toThrow(`log.tsv:${MIDDLE + 1}: "${time}" in column at`);
});

test.each([
  ['2.7', '202402270000'],
  ['0b11', '202402270000'],
  ['1', '0x2f201d8b30'],
  ['1', '-202402270000'],
  ['1', '-1'],
  ['1', '99902270000'],
  ['1', '202402270060'],
  ['1', '202402272400'],
])('the id %s with the time %s is refused, though the reader has begun to parse integers', async (id, time) => {
  const asking = ask(log({ lines: UNSPACED, late: [`lte\t${id}\tvideo\t${time}`] }), VISITS);
  await expect(asking).rejects.toThrow(`log.tsv:${MIDDLE + 1}: "${id === '1' ? time : id}"`);
});

test.each(['20240227000060', '20240227006000', '20240227240000'])('the time %s is refused', async (time) => {
  await expect(ask(log({ seconds: '30', late: [`lte\t1\tvideo\t${time}`] }), VISITS)).rejects.toThrow(`"${time}"`);
});

test('the ranking is packed, and agrees with pipes', async () => {
  const riffle = log();
  const { runs, verdict } = await riffle.report(rankStatement({ paths: [riffle.path] }), {
    engines: ['duckdb', 'pipes'],
  });
  expect(runs.duckdb.sql).toContain('riffle-no-code');
  expect(verdict.status).toBe('agree');
});

test.each([
  'SELECT kind, name, count(*) FROM log GROUP BY ALL',
  'SELECT DISTINCT * FROM log',
  `SELECT DISTINCT md5(kind || id), ${DAY} FROM log`,
])('nothing is packed for %s', async (sql) => expect((await log().explain(sql)).duckdb.sql).toMatch(/^WITH/));

test('engines agree on a time with zeros in front, whoever parses the integers', async () => {
  const lines = Array(ROWS).fill('202402270000,1\n').with(MIDDLE, '0202402280000,1\n');
  const t = { columns: columnsOf('at timestamp; n int'), timestampFormat: 'yyyyMMddHHmm' };
  const riffle = open({ data: folderWith({ 't.csv': lines.join('') }), tables: { t } });
  const sql = `SELECT ${DAY}, sum(n) FROM t GROUP BY 1 ORDER BY 2`;
  const { result, verdict } = await riffle.report(sql, { engines: ['duckdb', 'pipes'] });
  expect([result.rows[0], verdict.status]).toEqual([['2024-02-28', 1], 'agree']);
});

test.each([
  ['one value', () => 'video'],
  ['sorted values', (i) => NAMES[Math.floor((i / ROWS) * NAMES.length)]],
])('a string with %s does not keep the other keys from being packed', async (_, nameOf) => {
  await expectSameRows(log({ lines: LINES.map((line, i) => line.with(2, nameOf(i))) }), BY_COUNT, true);
});

test.each(['gsm', ''])('after the unlisted string %j, the numbers are still packed', (kind) =>
  expectSameRows(log({ late: [`${kind}\t1\tvideo\t202402270000`] }), BY_COUNT, true),
);
