import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { evenBounds } from '../../src/engines/mapreduce/run/bounds.ts';
import { commandText } from '../../src/engines/mapreduce/runners/streaming.ts';
import { cutIntoJobs } from '../../src/engines/mapreduce/stages/cut.ts';
import { describeJob } from '../../src/engines/mapreduce/stages/describe.ts';
import { rankStatement } from '../../src/index.ts';
import { optimize } from '../../src/optimizer/index.ts';
import { compile } from '../../src/sql/index.ts';

const SLOTS = 4;
const TABLES = {
  orders: [2e7, 'id bigint, customer int, city int, day date, total double'],
  items: [8e7, 'order bigint, price double'],
  customers: [5e6, 'id int, name string'],
  cities: [100, 'id int, name string'],
  usage: [1e7, 'service_type string, subscriber_id bigint, service_name string, timestamp timestamp'],
};

const catalog = {
  names: async () => Object.keys(TABLES),
  async table(name) {
    const [rows, schema] = TABLES[name];
    const columns = schema.split(', ').map((text) => ({ name: text.split(' ')[0], type: text.split(' ')[1] }));
    return { name, columns, rows, bytes: rows * columns.length * 8, source: { files: [] } };
  },
};

const jobsOf = async (sql, tuning = {}) =>
  cutIntoJobs(optimize(await compile(sql, catalog)), tuning, SLOTS).jobs.map(describeJob);

function jobText({ name, summary, inputs, broadcasts, shuffleKey, reducers, singleReducerReason }) {
  const facts = [
    `reads ${inputs.join(', ')}`,
    broadcasts.length > 0 && `broadcasts ${broadcasts.join(', ')}`,
    `${reducers} reducers${shuffleKey.length > 0 ? ` on ${shuffleKey.join(', ')}` : ''}`,
    singleReducerReason,
  ];
  return `  ${name}: ${summary}\n    ${facts.filter(Boolean).join('; ')}\n`;
}

const queries = readFileSync(new URL('fixtures/jobs.sql', import.meta.url), 'utf8')
  .split(';\n')
  .filter(Boolean);

test.each([
  ['default', {}],
  ['no-broadcast', { reducers: 3, broadcastBytes: 0 }],
])('jobs with %s tuning', async (name, tuning) => {
  const texts = [];
  for (const sql of queries) texts.push(`${sql}\n${(await jobsOf(sql, tuning)).map(jobText).join('')}`);
  await expect(texts.join('\n')).toMatchFileSnapshot(`fixtures/${name}.jobs`);
});

test('the ranking, in its final order, is one job on all cores', async () => {
  const jobs = await jobsOf(rankStatement({ table: 'usage' }).sql);
  expect(jobs).toMatchObject([{ shuffleKey: ['service_type', 'service_name', 'day'], reducers: SLOTS }]);
});

test('a job has the reducers asked for, or says why it has one', async () => {
  for (const sql of queries) {
    for (const job of await jobsOf(sql, { reducers: 7, broadcastBytes: 0 })) {
      expect(job.broadcasts).toEqual([]);
      expect(job.singleReducerReason ? [1] : [0, 7]).toContain(job.reducers);
    }
  }
});

test.each([
  [{ a: 49, b: 51 }, 2, ['b']],
  [{ a: 51, b: 49 }, 2, ['b']],
  [{ a: 1, b: 1, c: 1, d: 1, e: 1, f: 1 }, 3, ['c', 'e']],
  [{ a: 1, b: 1000, c: 1 }, 4, ['b', 'c']],
  [{ a: 5 }, 3, []],
  [{}, 3, []],
])('keys %o are cut for %i reducers at %o', (counts, reducers, bounds) => {
  expect(evenBounds(Object.entries(counts), reducers)).toEqual(bounds);
});

test.each([
  'fs.s3a.secret.key=hush',
  'fs.azure.sas.logs.account.blob=hush',
  'mapreduce.map.env=TZ=UTC,AWS_SECRET_ACCESS_KEY=hush',
  'mapreduce.reduce.java.opts=-Xmx1g -Ddb.password=hush',
  'source.url=https://ana:hush@example.com/feed',
])('a shown command hides the value of %s', (setting) => {
  const [name] = setting.split('=');
  expect(commandText(['hadoop', '-D', setting, '-D', 'a.b=c d'])).toBe(`hadoop -D '${name}=***' -D 'a.b=c d'`);
});
