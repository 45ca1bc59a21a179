import { readdirSync } from 'node:fs';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { Riffle } from '../../src/index.ts';
import { folderWith } from '../support/files.ts';
import { awkwardData, descendants, ENDLESS, isRunning, rowsOn, VISITS } from './data.ts';

const SPREAD = { reducers: 3, broadcastBytes: 0, splitBytes: 3000 };

function open(tuning, data = awkwardData()) {
  const riffle = new Riffle({ data, cache: false, ...tuning });
  onTestFinished(() => riffle.close());
  return riffle;
}

async function jobsOf(riffle, sql, options = {}) {
  const { report, result } = await riffle.compare(sql, { engines: ['pipes'], ...options });
  await result.close();
  return report.runs.pipes.jobs;
}

test.each([
  ['NULL, NaN and zero keys', 'SELECT score + 0, count(*), avg(person) FROM visits GROUP BY score', SPREAD],
  [
    'a full join',
    'SELECT v.id, p.name FROM visits v FULL JOIN people p ON person = p.id AND v.score <=> p.score',
    SPREAD,
  ],
  ['an empty input', 'SELECT count(*), max(id) FROM nobody', SPREAD],
  ['a join with no key', 'SELECT id FROM people p WHERE NOT EXISTS (SELECT 1 FROM visits WHERE person > p.id)', SPREAD],
  ['distinct values in two jobs', 'SELECT count(DISTINCT person), count(*) FROM visits', { reducers: 2 }],
  ['a sort in ranges', 'SELECT person, id FROM visits ORDER BY person DESC NULLS FIRST, id OFFSET 3', SPREAD],
  [
    'merged first rows',
    'SELECT page, sum(id) s FROM visits GROUP BY page ORDER BY s DESC LIMIT 3 OFFSET 1',
    { reducers: 2 },
  ],
  ['rows with no columns', 'SELECT count(*) FROM visits, people, (VALUES (1), (2)) t(n)', {}],
  ['a broadcast job', 'SELECT id FROM visits WHERE id > (SELECT max(id) * 11 FROM people) UNION ALL SELECT 7', {}],
])("%s: pipes gives DuckDB's rows", async (_, sql, tuning) => {
  const riffle = open(tuning);
  const expected = await rowsOn(riffle, 'duckdb', sql);
  expect(expected.length).toBeGreaterThan(0);
  expect(await rowsOn(riffle, 'pipes', sql)).toEqual(expected);
});

describe('the trace', () => {
  test('counts rows, and follows a key from its line through the shuffle into the next job', async () => {
    const sql = 'SELECT person, count(*) n FROM visits WHERE id < 200 GROUP BY person ORDER BY n, person';
    const [first, second] = await jobsOf(open({ reducers: 2, splitBytes: 3000 }), sql);
    const { map, reduce, shuffle } = first;
    expect([map.tasks, map.input.records, reduce.tasks, reduce.output.records]).toEqual([2, 300, 2, 24]);
    expect(map.output.records).toBeLessThanOrEqual(48);
    expect(reduce.input.records).toBe(map.output.records);
    expect(shuffle[0].rows + shuffle[1].rows).toBe(map.output.records);

    const { follow, reducer, value } = reduce.output.sample[0];
    const at = ({ sample }) => sample.find((record) => record.follow === follow);
    expect(follow).toBe(String(value.person ?? 'NULL'));
    expect(at(map.input).line).toBe(VISITS.split('\n')[at(map.input).value.id]);
    expect(at(map.input).value.person).toBe(value.person);
    expect(at(map.output)).toMatchObject({ key: { person: value.person }, reducer });
    expect(at(reduce.input)).toMatchObject({ key: { person: value.person }, reducer });
    expect(second.map.input.sample).toContainEqual(expect.objectContaining({ source: 'job 1', value }));
    expect(second.shuffle.map(({ rows }) => rows)).toEqual([12, 12]);
  });

  test('has counts but no samples when it is off', async () => {
    const [{ map }] = await jobsOf(open({}), 'SELECT id FROM visits WHERE id < 5', { trace: false });
    expect(map).toEqual({ tasks: 1, input: { records: 300, sample: [] }, output: { records: 5, sample: [] } });
  });
});

test('mappers drop repeats only where there are some', async () => {
  const ids = Array.from({ length: 60_000 }, (_, i) => `${i},${i % 10}\n`).join('');
  const riffle = open({}, folderWith({ 't.csv': `id,digit\n${ids}0,0\n` }));
  const shuffled = async (column) => {
    const [{ map, reduce }] = await jobsOf(riffle, `SELECT DISTINCT ${column} FROM t`);
    return [map.output.records, reduce.output.records];
  };
  expect(await shuffled('id')).toEqual([60_001, 60_000]);
  expect(await shuffled('digit')).toEqual([10, 10]);
});

test('a reducer that gets more than its memory holds spills, an operator at a time', async () => {
  const numbers = `n\n${Array.from({ length: 1300 }, (_, i) => `${i}\n`).join('')}`;
  const sql = `SELECT count(*), sum(pairs) FROM (
    SELECT k, x DIV 2, count(*) AS pairs FROM (SELECT DISTINCT 'the only key' AS k, a.n * 1300 + b.n AS x FROM t a, t b)
    GROUP BY ALL)`;
  const riffle = open({ memoryBytes: 64 * 2 ** 20 }, folderWith({ 't.csv': numbers }));
  expect(await rowsOn(riffle, 'pipes', sql)).toEqual([[1300 ** 2 / 2, 1300 ** 2]]);
});

test("a reducer's fault is the query's own error", async () => {
  const failing = rowsOn(open({}), 'pipes', 'SELECT 1 DIV (count(*) - 300) FROM visits');
  await expect(failing).rejects.toMatchObject({ name: 'QueryError', code: 'division-by-zero' });
});

test('a bad line in a later split is named by its place in the file', async () => {
  const data = folderWith({ 'schemas.yaml': 't: {n: int}', 't.csv': `${'1\n'.repeat(900)}oops\n2\n` });
  const failing = rowsOn(open({ splitBytes: 1000 }, data), 'pipes', 'SELECT sum(n) FROM t');
  await expect(failing).rejects.toMatchObject({
    name: 'InputError',
    message: expect.stringMatching(/t\.csv.*901.*oops/s),
  });
});

test('stopping a run ends its tasks and leaves no files', async () => {
  const [data, scratch] = [awkwardData(), folderWith()];
  vi.stubEnv('TMPDIR', scratch);
  onTestFinished(() => void vi.unstubAllEnvs());
  const riffle = open({}, data);
  const stopper = new AbortController();
  const running = riffle.query(ENDLESS, { engine: 'pipes', signal: stopper.signal });
  const [task] = await vi.waitUntil(() => descendants('task.cjs').length > 0 && descendants('task.cjs'), 60_000);
  stopper.abort();
  await expect(running).rejects.toMatchObject({ name: 'AbortError' });
  await riffle.close();
  expect(isRunning(task)).toBe(false);
  expect(readdirSync(scratch)).toEqual([]);
});
