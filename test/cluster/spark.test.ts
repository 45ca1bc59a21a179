import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { beforeAll, describe, expect, onTestFinished, test, vi } from 'vitest';
import { collect, Frame, SparkSession } from '../../src/engines/spark/client.ts';
import { SpareSession } from '../../src/engines/spark/spare-session.ts';
import { Services } from '../../src/services/index.ts';
import { folderWith, gateway, openWorkspace, riffleWith, rowsOn } from '../spark/support.ts';
import { columnsOf } from '../tables/support.ts';

beforeAll(() => new Services().up(['spark']));

const lines = (count, line) => Array.from({ length: count }, (_, i) => `${line(i)}\n`).join('');
const FILES = {
  'orders.csv': `id,person,qty\n${lines(300, (i) => `${i},${i % 7 === 0 ? '' : i % 5},${i % 11}`)}`,
  'people.csv': 'id,name\n1,Ann Lee\n2,Bo\n3,\n9,Zoë\n',
  'nothing.csv': 'id\n',
};
const operatorsOf = (operator) => [operator, ...operator.children.flatMap(operatorsOf)];

describe.each([{}, { reducers: 3, splitBytes: 1000, broadcastBytes: 0 }])('with %j', (tuning) => {
  test.each([
    'SELECT count(*), 1 FROM orders',
    'SELECT 1 FROM orders HAVING TRUE',
    'SELECT count(*), max(id) FROM nothing',
    'SELECT DISTINCT person FROM orders ORDER BY 1 DESC NULLS FIRST',
    'SELECT id FROM orders ORDER BY qty, id LIMIT 5 OFFSET 3',
    'SELECT id FROM orders ORDER BY qty, id OFFSET 295',
    'SELECT name, sum(qty) FILTER (WHERE qty > 2) FROM orders FULL JOIN people ON person = people.id GROUP BY name',
    'SELECT p.id, o.id FROM people p LEFT JOIN orders o ON o.id < p.id AND o.qty > 1',
    'SELECT id FROM people p WHERE id IN (SELECT person FROM orders) AND id NOT IN (SELECT qty + 2 FROM orders)',
    'SELECT count(*) FROM orders a JOIN orders b ON a.person <=> b.person',
    'WITH t AS (SELECT id FROM people) SELECT id, id FROM t UNION ALL SELECT a.id, b.id FROM t a, t b',
    'SELECT id, rank() OVER (PARTITION BY person ORDER BY qty) FROM orders',
    "SELECT id, at, word FROM people LATERAL VIEW OUTER posexplode(split(name, ' ')) w AS at, word",
    "SELECT * FROM VALUES (1, 'a', NULL), (2.5, NULL, NULL) AS t(`a b`, `a.b`, `A B2`)",
  ])('%s', async (sql) => {
    const riffle = riffleWith({ data: folderWith(FILES), ...tuning });
    const { report } = await riffle.compare(sql, { engines: ['duckdb', 'spark'] });
    expect(report.runs.spark.error).toBeUndefined();
    expect(report.verdict).toEqual({ status: 'agree' });
    const untraced = await riffle.report(sql, { engines: ['duckdb', 'spark'], trace: false });
    expect(untraced.verdict).toEqual({ status: 'agree' });
  });
});

test('a later run has the same session, and sees the files as they are now', async () => {
  const { port, calls } = await gateway(15002);
  const data = folderWith(FILES);
  const riffle = riffleWith({ data, spark: { remote: `sc://127.0.0.1:${port}` } });
  const count = () => rowsOn('spark', riffle, 'SELECT count(*) FROM people');
  // A file gets no stamp until the clock tick in which it changed is over.
  await sleep(50);
  expect([await count(), await count()]).toEqual([[[4]], [[4]]]);
  appendFileSync(join(data, 'people.csv'), '10,Kim\n');
  await sleep(50);
  expect(await count()).toEqual([[5]]);
  expect(calls.filter((name) => name === 'CloneSession')).toHaveLength(1);
  expect(await Promise.all([count(), count(), count()])).toEqual([[[5]], [[5]], [[5]]]);
});

test('a kept session that the server has lost is replaced', async () => {
  const spare = new SpareSession();
  onTestFinished(() => spare.close());
  const lost = await spare.take({}, {});
  await lost.close();
  spare.keep(lost);
  const session = await spare.take({}, {});
  spare.keep(session);
  expect(session).not.toBe(lost);
  expect(await session.get('spark.sql.session.timeZone')).toBe('UTC');
});

test("the report has Spark's own version and row counts, and the session is released", async () => {
  const { port, calls } = await gateway(15002);
  const riffle = riffleWith({ data: folderWith(FILES), spark: { remote: `sc://127.0.0.1:${port}` } });
  const { report } = await riffle.compare('SELECT person, count(*) FROM orders GROUP BY person', {
    engines: ['spark'],
  });
  const { version, staged, steps, physicalPlan } = report.runs.spark;
  expect({ version, staged, last: steps.at(-1).name }).toEqual({ version: '4.2.0', staged: [], last: 'collect' });
  const operators = operatorsOf(physicalPlan).map(({ name, rows }) => `${name} ${rows}`);
  expect(operators).toEqual(expect.arrayContaining(['HashAggregate 6', 'Exchange 6', 'Scan csv 300']));
  await riffle.close();
  expect(calls.at(-1)).toBe('ReleaseSession');
});

describe('results', () => {
  async function sessionWith(settings = {}, options = {}) {
    const session = await SparkSession.open(settings, options);
    onTestFinished(() => session.close());
    return session;
  }

  test('arrive exactly', async () => {
    const values = {
      '-9.9BD': '-9.9',
      '-1234567.89BD': '-1234567.89',
      '-123456789012345.678BD': '-123456789012345.678',
      [`-${'9'.repeat(38)}BD`]: `-${'9'.repeat(38)}`,
      '-9223372036854775808L': '-9223372036854775808',
      "double('-0.0')": '-0.0',
      "float('NaN')": 'nan',
      "DATE '0001-01-01'": '0001-01-01',
      "TIMESTAMP '9999-12-31 23:59:59.999999'": '9999-12-31 23:59:59.999999',
      "'twelve bytes'": 'twelve bytes',
      "'thirteen \\u0000bü'": 'thirteen \0bü',
      "''": '',
      'array(array(1.5, NULL), array(), NULL)': '[[1.5, NULL], [], NULL]',
      NULL: null,
    };
    const workspace = await openWorkspace();
    const { table } = await collect(await sessionWith(), Frame.sql(`SELECT ${Object.keys(values)}`), workspace);
    expect(await workspace.rows(`SELECT COLUMNS(*)::VARCHAR FROM ${table}`)).toEqual([Object.values(values)]);
  });

  const MANY = `SELECT n, nullif(n % 3, 0) = 1, repeat('é', n % 9), CAST(nullif(n % 5, 0) * n AS DECIMAL(12, 2)),
    CASE WHEN n % 4 > 0 THEN array(nullif(n % 7, 0), n) END, NULL, timestamp_micros(n - 50000000000000000)
    FROM (SELECT explode(sequence(1, 100000)) AS n) ORDER BY n DESC`;

  test('keep their values and order over many batches', async () => {
    const { report } = await riffleWith({ reducers: 3 }).compare(MANY, { engines: ['duckdb', 'spark'] });
    expect(report).toMatchObject({ verdict: { status: 'agree' }, runs: { spark: { rowCount: 100_000 } } });
  });

  test('come as files when they are expected to be huge', async () => {
    const data = folderWith({ 't.csv': `n\n${lines(20_000, (i) => i)}` });
    const few = '(SELECT n FROM t WHERE NOT n > 20 OR NOT n < 19990 OR NOT n <> 500)';
    const sql = `SELECT a.n, b.n, NULL, timestamp_micros(a.n - 50000000000000000) FROM ${few} a, ${few} b ORDER BY 1, 2 DESC`;
    const { report } = await riffleWith({ data, reducers: 3 }).compare(sql, { engines: ['duckdb', 'spark'] });
    expect(report.runs.spark.steps.at(-1).name).toBe('save');
    expect(report).toMatchObject({ verdict: { status: 'agree' }, runs: { spark: { rowCount: 32 * 32 } } });
  });

  const SLEEP = Frame.sql("SELECT java_method('java.lang.Thread', 'sleep', 3600000L + id) FROM range(0, 256, 1, 256)");

  test('a cancelled job frees every core', async () => {
    const [session, stop] = [await sessionWith(), new AbortController()];
    const running = collect(session, SLEEP, await openWorkspace(stop.signal), () => stop.abort(new Error('Enough')));
    await expect(running).rejects.toThrow('Enough');
    const workspace = await openWorkspace();
    const { table } = await collect(session, Frame.range(2), workspace);
    expect(await workspace.rows(`FROM ${table}`)).toEqual([[0n], [1n]]);
  });

  test.each(['die', 'hang'])('a server that comes to %s mid-query is an error', async (fault) => {
    const between = await gateway(15002);
    const session = await sessionWith({ spark: { remote: `sc://127.0.0.1:${between.port}` } }, { patienceMs: 2000 });
    const running = collect(
      session,
      Frame.sql("SELECT java_method('java.lang.Thread', 'sleep', 8000L)"),
      await openWorkspace(),
    );
    await vi.waitUntil(() => between.calls.includes('ExecutePlan'), 10_000);
    between[fault]();
    await expect(running).rejects.toMatchObject({ name: 'EngineError', code: 'spark-unavailable' });
  });
});

test.each([
  ['SELECT 1 / (qty - 3) FROM orders', 'division-by-zero', /by zero/],
  ['SELECT 2147483647 + CAST(qty AS INT) FROM orders', 'overflow', /overflow/],
  ['SELECT CAST(name AS INT) FROM people', 'invalid-cast', /Ann Lee/],
  ['SELECT (SELECT id FROM people)', 'invalid-value', /more than one row/i],
])('%s fails with its own cause', async (sql, code, cause) => {
  const error = await rowsOn('spark', riffleWith({ data: folderWith(FILES) }), sql).catch((thrown) => thrown);
  expect(error).toMatchObject({ name: 'QueryError', code, message: expect.stringMatching(cause) });
  expect(error.message).not.toMatch(/\n|org\.apache|SQLSTATE|spark\.sql/);
});

test('a bad row is named by file and line', async () => {
  const data = folderWith({
    't.csv': `n\n${lines(200_000, (i) => i)}oops\n`,
    'schemas.yaml': 't:\n  n: IntegerType\n',
  });
  const error = await rowsOn('spark', riffleWith({ data }), 'SELECT sum(n) FROM t').catch((thrown) => thrown);
  expect(error).toMatchObject({ name: 'InputError', message: expect.stringMatching(/t\.csv.*200,?002.*oops/s) });
});

describe("a small table's declared integers", () => {
  const HALF = 15_000;
  const sumWith = (value) => {
    const half = lines(HALF, () => 'abc,0,1');
    const data = folderWith({ 't.csv': `note,n,m\n${half}x,${value},1\n${half}` });
    const riffle = riffleWith({ data, tables: { t: { columns: columnsOf('note string; n smallint; m bigint') } } });
    return riffle.report('SELECT sum(n), sum(m) FROM t', { engines: ['spark'] });
  };

  test("are left to Spark's parser", async () => {
    const { runs } = await sumWith('7');
    expect(JSON.stringify(runs.spark.steps)).toContain('_c0 string, _c1 smallint, _c2 bigint');
  });

  test.each([
    ['+7', 7],
    ['-007', -7],
    [' 7', 7],
    ['7.0', 7],
    ['', 0],
    ['""', 0],
  ])('may be spelled %j', async (value, sum) => {
    expect((await sumWith(value)).result.rows).toEqual([[sum, 2 * HALF + 1]]);
  });

  test.each(['2.7', '0x1F', '٣', '７', '-', '32768', '1_0', '7L'])('may not be spelled %j', (value) =>
    expect(sumWith(value)).rejects.toThrow(`t.csv:${HALF + 2}: "${value}" in column n`),
  );
});

test('tabs around a late date or decimal are ignored', async () => {
  const half = lines(15_000, () => '2024-01-02,1.50');
  const data = folderWith({ 't.csv': `d,x\n${half}\t2024-03-04\t,\t2.25\n2024-01-02,\t\n${half}` });
  const riffle = riffleWith({ data, tables: { t: { columns: columnsOf('d date; x decimal(5,2)') } } });
  const { result } = await riffle.report('SELECT max(d), max(x), count(x) FROM t', { engines: ['spark'] });
  expect(result.rows).toEqual([['2024-03-04', '2.25', 30_001]]);
});
