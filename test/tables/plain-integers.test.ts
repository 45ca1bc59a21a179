import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { openDatabase, Workspace } from '../../src/embedded/workspace.ts';
import { MISLEADING } from '../../src/tables/misleading-bytes.ts';
import { fitsType } from '../../src/tables/values/fit.ts';
import { folderWith } from '../support/files.ts';
import { nearMisses } from './near-misses.ts';
import { columnsOf, open } from './support.ts';

const HALF = 60_000;
const USUAL = '12345,7,ab\n';
const DECLARED = { columns: columnsOf('id int required; n bigint; note string') };

/** Sums a file of over a mebibyte with `late` in its middle. The clock stands still, so no search is cut short. */
async function sum(late, t = DECLARED, header = 'id,n,note\n') {
  const clock = vi.spyOn(performance, 'now').mockReturnValue(0);
  onTestFinished(() => clock.mockRestore());
  const data = folderWith({ 't.csv': header + USUAL.repeat(HALF) + late + USUAL.repeat(HALF) });
  const riffle = open({ data, tables: { t }, cache: false });
  const { result, runs } = await riffle.report(`SELECT sum(n) - ${14 * HALF}, max(id) FROM t`, { engines: ['duckdb'] });
  return [result.rows[0][0], runs.duckdb.sql.includes("'_c1': 'BIGINT'") ? 'by the reader' : 'as text'];
}

test.each([
  ['1,5,x\n', 5, 'by the reader'],
  ['1,-005,x\n1,2,x\n1,1e2,x\n1,,x\n', 97, 'by the reader'],
  ['1,5,a.b\n', 5, 'as text'],
  ['1,5.0,x\n', 5, 'as text'],
  ['1, ,x\n', 0, 'as text'],
  ['1,"",x\n', 0, 'as text'],
  [',,\n', 0, 'as text'],
  ['id,n,note\n', 0, 'as text'],
])('with %j, integers add up to %d and are read %s', async (late, total, how) => {
  expect(await sum(late)).toEqual([total, how]);
});

test.each([
  '2.7',
  '27e-1',
  '27E-1',
  '0x1F',
  '0X1F',
  '0b11',
  '0B11',
  '1_000',
  'n/a',
  '1_0e7',
  '-',
  '- ',
  '9223372036854775808',
])('%s is refused', (value) =>
  expect(sum(`1,${value},x\n`)).rejects.toThrow(`t.csv:${HALF + 2}: "${value.trim()}" in column n`),
);

test('so is a value that two reads of the search share', async () => {
  const before = 2 ** 20 - 'id,n,note\n'.length - USUAL.length * HALF - '1,1,\n1,0'.length;
  await expect(sum(`1,1,${'a'.repeat(before)}\n1,0x1F,x\n`)).rejects.toThrow('"0x1F" in column n');
});

test('a required integer is still required', () => expect(sum(',1,x\n')).rejects.toThrow('Column id has no value'));

test('an inferred type still goes by the text', async () => {
  expect(await sum('007,1,x\n', {})).toEqual([1, 'as text']);
});

test('a header is not searched, but one that could pass for a row leaves the integers as text', async () => {
  const t = { columns: columnsOf('id int; n bigint; a_note string') };
  expect(await sum('', t, 'id,n,a_note\n')).toEqual([0, 'by the reader']);
  const years = { header: true, columns: columnsOf('id int; n bigint; 2024 string') };
  expect(await sum('', years, 'id,n,2024\n')).toEqual([0, 'as text']);
});

test('the search knows all that misleads the reader', async () => {
  const texts = nearMisses(['7', '-25', '1e2', '11111']).filter(
    (text) => !MISLEADING.some((part) => text.includes(part)),
  );
  const folder = folderWith({ 't.csv': texts.map((text) => `${text},${text}\n`).join('') });
  const workspace = await Workspace.open(await openDatabase(folder));
  onTestFinished(() => workspace.close());
  const columns = "columns = {text: 'VARCHAR', n: 'BIGINT'}, header = false, auto_detect = false, ignore_errors = true";
  const rows = await workspace.rows(`FROM read_csv('${join(folder, 't.csv')}', ${columns}) WHERE text IS NOT NULL`);
  const fits = fitsType('bigint', {});
  expect(rows.length).toBeGreaterThan(1000);
  expect(
    rows.filter(([text, n]) => !(fits(text) || /^0e/i.test(text)) || Number(text) !== Number(n) + 0).slice(0, 30),
  ).toEqual([]);
});

test('a plain LIMIT waits for no search', async () => {
  const riffle = open({ data: folderWith({ 't.csv': USUAL.repeat(2 * HALF) }), tables: { t: DECLARED } });
  const { runs } = await riffle.report('SELECT n FROM t WHERE id > 0 LIMIT 5', { engines: ['duckdb'] });
  expect(runs.duckdb.sql).toContain("'_c1': 'VARCHAR'");
});

test.each([
  ['', 0, true],
  ['1,5.0\n', 5, false],
])(
  'a large GROUP BY starts during the search, and with a late %j its rows are still in order',
  async (late, more, isEarly) => {
    const clock = vi.spyOn(performance, 'now').mockReturnValue(0);
    onTestFinished(() => clock.mockRestore());
    const half = '3,1\n1,2\n2,3\n'.repeat(200_000);
    const t = { columns: columnsOf('k int; n int') };
    const riffle = open({ data: folderWith({ 't.csv': half + late + half }), tables: { t }, cache: false });
    const sql = 'SELECT k, sum(n) FROM t GROUP BY k ORDER BY k DESC';
    const { result, runs } = await riffle.report(sql, { engines: ['duckdb'] });
    expect(result.rows).toEqual([
      [3, 400_000],
      [2, 1_200_000],
      [1, 800_000 + more],
    ]);
    expect(runs.duckdb.sql.includes('CREATE TEMP TABLE')).toBe(isEarly);
  },
);
