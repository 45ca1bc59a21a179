import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { DEMO } from '../../src/index.ts';
import * as replies from '../../src/server/schemas/replies.ts';
import { MARKUP, NUMBERS, useService } from './service.ts';

const service = useService({
  sources: { rank: { calls: { paths: [DEMO.usage] } }, duplicates: { clicks: { paths: [DEMO.events] } } },
});
const TOTALS = 'SELECT city, sum(amount) AS total FROM sales GROUP BY city';

describe('POST /query', () => {
  test('gives the report of every engine asked for, as OpenAPI describes it', async () => {
    const { status, body } = await service.query(TOTALS, { engines: ['duckdb', 'pipes'] });
    expect(status).toBe(200);
    expect(body.result.rows.sort()).toEqual([
      ['Lima', 9],
      ['Oslo', 20],
      ['Pune', 1],
    ]);
    expect(body.verdict.status).toBe('agree');
    expect(body.runs.pipes.jobs[0].map.input.records).toBe(6);
    replies.report.parse(body);
  });

  test('takes a form', async () => {
    const body = new URLSearchParams({
      query: 'SELECT :a + 1',
      engines: 'duckdb',
      parameters: '{"a":41}',
      maxRows: '5',
    });
    expect((await service.call('/query', { method: 'POST', body })).body.result.rows).toEqual([[42]]);
  });

  test('says what is wrong with a form that was not encoded', async () => {
    const headers = { 'content-type': 'application/x-www-form-urlencoded' };
    const send = async (body: string) => (await service.call('/query', { method: 'POST', headers, body })).body;
    expect((await send('{"query": "SELECT 1"}')).error.hint).toContain('application/json');
    expect((await send("query=SELECT 'cab' LIKE '%ab%'")).error.hint).toContain('%25');
    expect((await send("engines=duckdb&query=SELECT 'xy' LIKE '%y%'")).result.rows).toEqual([[true]]);
  });

  test('keeps parameters as values', async () => {
    const parameters = { text: "'; DROP TABLE sales; --", yes: true, none: null };
    const { body } = await service.query('SELECT :text, :yes, :none', { parameters });
    expect(body.result.rows).toEqual([Object.values(parameters)]);
  });

  test('gives overlapping requests their own answers', async () => {
    const limits = Array.from({ length: 20 }, (_, i) => i + 1);
    const answers = await Promise.all(
      limits.map((most) => service.query('SELECT sum(n) FROM numbers WHERE n <= :most', { parameters: { most } })),
    );
    expect(answers.map(({ body }) => body.result.rows[0][0])).toEqual(limits.map((n) => (n * (n + 1)) / 2));
  });

  test('places a fault in the query', async () => {
    const { status, body } = await service.query('SELECT city,\n  amuont FROM sales');
    expect(status).toBe(400);
    expect(body.error).toMatchObject({ code: 'unknown-column', line: 2, column: 3, hint: 'Did you mean "amount"?' });
  });

  test.each([
    [{ query: undefined }, 'query'],
    [{ engines: ['hive'] }, 'engines'],
    [{ engines: [] }, 'engines'],
    [{ maxRows: 1e6 }, 'maxRows'],
    [{ parameters: { id: 2 ** 60 } }, 'parameters.id'],
    [{ tables: { other: { path: DEMO.usage } } }, 'tables'],
  ])('refuses %j by name', async (fields, name) => {
    const { status, body } = await service.query('SELECT 1', fields);
    expect([status, body.error.code]).toEqual([400, 'bad-request']);
    expect(body.error.message).toContain(name);
  });

  test('words broken JSON, an unknown media type and an unknown route alike', async () => {
    const answers = await Promise.all([
      service.post('/query', undefined, { body: '{"query":' }),
      service.call('/query', { method: 'POST', body: 'SELECT 1' }),
      service.call('/nowhere'),
      service.call('/tables/%zz'),
    ]);
    expect(answers.map(({ status }) => status)).toEqual([400, 415, 404, 400]);
    for (const { body } of answers) replies.failure.parse(body);
  });

  test.each([
    `SELECT * FROM '${DEMO.usage}'`,
    `SELECT * FROM \`${DEMO.usage}\``,
    `SELECT * FROM csv.\`${DEMO.usage}\``,
    `SELECT * FROM read_csv('${DEMO.usage}')`,
    "SELECT getenv('HOME')",
    'SELECT * FROM duckdb_settings()',
    "COPY sales TO 'copy.csv'",
  ])('reaches nothing but the catalog: %#', async (sql) => {
    const { status, body } = await service.query(sql);
    expect([status, body.error.name]).toEqual([400, 'QueryError']);
  });
});

describe('runs', () => {
  test('are followed to their report, then paged in order', async () => {
    const { id, report, state } = await service.finish('SELECT n, n FROM numbers ORDER BY 1 DESC', { maxRows: 2 });
    expect(state).toBe('done');
    expect(report.result).toMatchObject({ rowCount: NUMBERS, truncated: true });
    replies.runStatus.parse((await service.call(`/runs/${id}`)).body);
    const { body } = await service.call(`/runs/${id}/rows?offset=${NUMBERS - 2}&limit=5`);
    expect(body.rows).toEqual([
      [2, 2],
      [1, 1],
    ]);
    expect(body.columns.map(({ name }) => name)).toEqual(['n', 'n']);
  });

  test('keep every type as the report shows it', async () => {
    const sql = `SELECT NULL, 1.50, 9007199254740993, CAST(0.1 AS FLOAT), CAST('NaN' AS DOUBLE), DATE '0001-01-01',
      TIMESTAMP '2020-01-31 23:59:59.25', array(1, NULL), '', CAST(1 AS TINYINT)`;
    const { id, report } = await service.finish(sql);
    expect((await service.call(`/runs/${id}/rows`)).body).toEqual(report.result);
  });

  test('download in full, with formulas made text unless asked otherwise', async () => {
    const { id } = await service.finish('SELECT id, note AS `@note` FROM notes ORDER BY id', { maxRows: 0 });
    const download = async (options: string) =>
      Buffer.from(await (await fetch(`${service.url}/runs/${id}/download?${options}`)).arrayBuffer()).toString();
    expect(await download('format=csv')).toBe(`\ufeffid,'@note\n-1,'=1+1\n2,${MARKUP}\n`);
    expect(await download('format=tsv&spreadsheet=false')).toBe(`id\t@note\n-1\t=1+1\n2\t${MARKUP}\n`);
    expect(JSON.parse(await download('format=json')).rows[0]).toEqual([-1, '=1+1']);
    expect(await download('format=parquet')).toMatch(/^PAR1.*PAR1$/s);
  });

  test('end with the error of a failed query, and have no rows', async () => {
    const { id, state, error } = await service.finish('SELECT 1 / (n - 9) FROM numbers');
    expect([state, error.name]).toEqual(['failed', 'QueryError']);
    expect((await service.call(`/runs/${id}/rows`)).status).toBe(409);
  });

  test('are gone once deleted', async () => {
    const { id } = await service.finish('SELECT 1');
    expect((await service.call(`/runs/${id}`, { method: 'DELETE' })).status).toBe(204);
    expect((await service.call(`/runs/${id}`)).status).toBe(404);
  });
});

describe('built-in jobs', () => {
  test("rank the operator's source", async () => {
    const { body } = await service.post('/rank', { source: 'calls', engines: ['duckdb'], maxRows: 1 });
    expect(body.result.columns.at(-1).name).toBe('rank');
    expect(body.result.rows[0].at(-1)).toMatch(/^1\/\d+$/);
  });

  test('count the same duplicates for a day alone and in a range', async () => {
    const count = async (days: object) =>
      (await service.post('/duplicates', { source: 'clicks', engines: ['duckdb'], ...days })).body.result.rows;
    const { day } = (await service.call('/sources/clicks/latest')).body;
    const range = await count({ date: '2024-03-10', through: day });
    expect(day).toBe('2024-03-14');
    expect(range.filter((row) => row[0] === day).map((row) => row.slice(1))).toEqual(
      await count({ date: '14.03.2024' }),
    );
    expect(range.length).toBeGreaterThan(5);
  });

  test.each(['rank', 'duplicates'])('%s never reads a path from the request', async (job) => {
    const paths = [DEMO.usage, join(service.data, 'sales.csv'), '../sales', '*', '__proto__', 'constructor'];
    for (const source of paths) {
      const { status, body } = await service.post(`/${job}`, { source, engines: ['duckdb'] });
      expect([status, body.error.code]).toEqual([400, 'unknown-source']);
    }
  });
});

describe('look-ups', () => {
  test('list and preview the tables', async () => {
    const tables = replies.tables.parse((await service.call('/tables')).body);
    expect(tables.map(({ name }) => name).sort()).toEqual(['notes', 'numbers', 'sales']);
    expect((await service.call('/tables/sales')).body.rows[0]).toEqual(['Oslo', 10]);
    expect((await service.call('/tables/..%2Fsales')).status).toBe(404);
    expect((await service.call('/sources')).body).toEqual({ rank: ['calls'], duplicates: ['clicks'] });
  });

  test('give examples that run', async () => {
    const { body } = await service.call('/examples');
    expect(body).toHaveLength(6);
    for (const { sql } of body) expect((await service.query(sql)).status).toBe(200);
  });

  test('explain and check without running', async () => {
    const explanation = replies.explanation.parse((await service.post('/explain', { query: TOTALS })).body);
    expect(explanation.mapreduce.jobs[0]?.shuffleKey).toEqual(['city']);
    const { body } = await service.post('/check', { query: 'SELECT 1 / (n - n) AS x FROM numbers' });
    expect(body.columns).toEqual([{ name: 'x', type: 'double' }]);
    expect((await service.post('/explain', { query: TOTALS, rank: { source: 'calls' } })).status).toBe(400);
  });

  test('describe the routes in OpenAPI', async () => {
    const { paths } = (await service.call('/openapi.json')).body;
    expect(Object.keys(paths)).toEqual(expect.arrayContaining(['/query', '/health', '/runs/{id}/rows', '/duplicates']));
    expect(paths['/query'].post.requestBody.content['application/json'].schema.required).toEqual(['query']);
    expect(paths['/runs/{id}/rows'].get.parameters.map(({ name }) => name)).toEqual(['offset', 'limit', 'id']);
  });
});
