import { expect, test } from 'vitest';
import type { Settings } from '../../src/index.ts';
import { folderWith, riffleWith } from './support.ts';

const FILES = { 'big.csv': `k,v\n${'1,2\n'.repeat(100)}`, 'small.csv': 'k,name\n1,one\n' };
const JOIN = 'SELECT name, sum(v) AS total FROM big JOIN small USING (k) WHERE v > 1 GROUP BY name ORDER BY total';

const explain = async (sql: string, settings: Settings = {}) =>
  (await riffleWith({ data: folderWith(FILES), ...settings }).explain(sql)).spark;
const namesOf = async (sql: string, settings?: Settings) =>
  (await explain(sql, settings)).steps.map(({ name }) => name).filter((name) => name !== 'selectExpr');

test('steps come in the order applied, and end in the one action', async () => {
  const { steps, pyspark } = await explain(JOIN);
  expect(steps.map(({ kind }) => kind).indexOf('action')).toBe(steps.length - 1);
  expect(pyspark).toContain(steps.map(({ code }) => code).join('\n'));
  expect(pyspark).not.toContain('spark.sql(');
  expect((await namesOf(JOIN)).join(' ')).toMatch(
    /^read .*hint.* join .*groupBy.agg repartition sortWithinPartitions collect$/,
  );
});

test('tuning reaches the session and the chain', async () => {
  const settings = { reducers: 3, splitBytes: 1000, broadcastBytes: 0 };
  const { pyspark } = await explain(JOIN, settings);
  expect(pyspark).toContain('"spark.sql.shuffle.partitions", "3"');
  expect(pyspark).toContain('"spark.sql.adaptive.coalescePartitions.enabled", "false"');
  expect(pyspark).toContain('"spark.sql.files.maxPartitionBytes", "1000"');
  expect(pyspark).toContain('"spark.sql.autoBroadcastJoinThreshold", "-1"');
  expect(await namesOf(JOIN, settings)).toContain('orderBy');
  expect(await namesOf(JOIN, settings)).not.toContain('hint');
});

test('a side that may multiply is not broadcast', async () => {
  const sql = 'SELECT k FROM big LEFT JOIN (SELECT explode(sequence(1, k)) AS n FROM small) s ON n = v';
  expect(await namesOf(sql)).not.toContain('hint');
});

test('secrets stay out of the program', async () => {
  const spark = { remote: 'sc://localhost/;token=hush', properties: { 'fs.s3a.secret.key': 'hush' } };
  expect(JSON.stringify(await explain(JOIN, { spark }))).not.toContain('hush');
});

test('distinct values in fine groups take one shuffle, and in coarse ones are first dropped where they are read', async () => {
  const fine = 'SELECT k, v, n, count(*) FROM (SELECT DISTINCT k, v, k + v AS n, k * v AS m FROM big) GROUP BY k, v, n';
  expect(await namesOf(fine)).toContain('repartition');
  expect(await namesOf('SELECT k, count(DISTINCT v) FROM big GROUP BY k')).not.toContain('repartition');
});

test('the program reads fields with line breaks whole', async () => {
  const data = folderWith({ 'notes.csv': 'id,note\n1,"two\nlines"\n' });
  expect((await explain('SELECT * FROM notes', { data })).pyspark).toContain('.option("multiLine", "true")');
});

test.each([
  ['a key', 'k,name\n1,one\n2,two\n', 2],
  ['repeated values', 'k,name\n1,one\n1,uno\n', 1],
])('a join on %s is broadcast only if it cannot multiply rows', async (_, small, hints) => {
  const riffle = riffleWith({ data: folderWith({ ...FILES, 'small.csv': small }) });
  const sql = 'SELECT * FROM big LEFT JOIN (SELECT a.k, b.name FROM small a JOIN small b USING (k)) USING (k)';
  const { steps } = (await riffle.explain(sql)).spark;
  expect(steps.filter(({ name }) => name === 'hint')).toHaveLength(hints);
});
