import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import * as fc from 'fast-check';
import { afterAll, expect, test } from 'vitest';
import { Riffle, rankStatement } from '../../src/index.ts';

const folder = mkdtempSync(join(tmpdir(), 'rank-'));
const riffle = new Riffle({ reducers: 3, splitBytes: 2_000, cache: false });
afterAll(async () => {
  await riffle.close();
  rmSync(folder, { recursive: true });
});

const tsv = (rows) => rows.map((row) => `${row.join('\t')}\n`).join('');
function file(name, content) {
  writeFileSync(join(folder, name), content);
  return join(folder, name);
}
const rank = async (paths, engine = 'duckdb') => (await riffle.query(rankStatement({ paths }), { engine })).toArray();

const LOG = [
  [7, 202403010900],
  [7, 202403010900],
  [7, 202403010905],
  [10, 202403010900],
  [9, 202403012359],
  [9, 202403020000],
  [10, 202403020800],
  [10, 202403020801],
  [8, 202403020700],
  [8, 202403020701],
].map(([id, time]) => ['lte', id, 'video', time]);
const RANKING = [
  [7, '20240301', 2, '1/3'],
  [10, '20240301', 1, '2/3'],
  [9, '20240301', 1, '2/3'],
  [10, '20240302', 2, '1/3'],
  [8, '20240302', 2, '1/3'],
  [9, '20240302', 1, '3/3'],
].map(([id, ...rest]) => ['lte', id, 'video', ...rest]);

test('reads a folder of plain and gzip parts, with and without a header', async () => {
  mkdirSync(join(folder, 'parts'));
  file('parts/a.tsv', `service_type\tsubscriber id\tservice_name\ttimestamp\n${tsv(LOG.slice(0, 4))}`);
  file('parts/b.tsv.gz', gzipSync(tsv(LOG.slice(4))));
  expect(await rank([join(folder, 'parts')])).toEqual(RANKING);
});

test('an empty log has an empty ranking', async () => {
  expect(await rank([file('empty.tsv', '')])).toEqual([]);
});

test.each(['202413010900', '202302290900', '202403012400', '202403010960', '20240301090', '2024030109000', 'noon'])(
  'the timestamp %s is an error that names file and value',
  async (time) => {
    const error = await rank([file('bad.tsv', tsv([...LOG, ['lte', 1, 'video', time]]))]).catch((error) => error);
    expect(error).toMatchObject({
      name: 'InputError',
      message: expect.stringMatching(new RegExp(`(?=.*bad\\.tsv)(?=.*${time})`, 's')),
    });
  },
);

test('is one job', async () => {
  const { mapreduce } = await new Riffle().explain(rankStatement({ paths: [file('log.tsv', tsv(LOG))] }));
  expect(mapreduce.jobs).toHaveLength(1);
});

test('--steps writes the three intermediate tables', () => {
  const steps = join(folder, 'out', 'steps');
  const log = file('first-day.tsv', tsv(LOG.slice(0, 5)));
  execFileSync(process.execPath, ['dist/lib/riffle.cjs', 'rank', log, '--steps', steps, '--no-header']);
  const table = (...rows) => tsv(rows.map(([id, ...rest]) => ['lte', id, 'video', ...rest]));
  const read = (name) => readFileSync(join(steps, `${name}.tsv`), 'utf8');
  expect(read('distinct')).toBe(
    table([7, 202403010900, 2], [7, 202403010905, 1], [9, 202403012359, 1], [10, 202403010900, 1]),
  );
  expect(read('count')).toBe(table([7, 20240301, 2], [9, 20240301, 1], [10, 20240301, 1]));
  expect(read('index')).toBe(table([9, 20240301, 1, 1], [10, 20240301, 1, 2], [7, 20240301, 2, 3]));
});

/** The ranking by plain loops. */
function expectedRanking(log) {
  const times = new Map();
  for (const [type, id, name, time] of log) {
    const key = JSON.stringify([type, name, time.slice(0, 8), id]);
    times.set(key, (times.get(key) ?? new Set()).add(time));
  }
  const counts = [...times].map(([key, set]) => [...JSON.parse(key), set.size]);
  const segmentOf = (row) => row.slice(0, 3).join('\0');
  return counts
    .sort((a, b) => Buffer.compare(Buffer.from(segmentOf(a)), Buffer.from(segmentOf(b))) || b[4] - a[4] || b[3] - a[3])
    .map((row) => {
      const [type, name, day, id, count] = row;
      const peers = counts.filter((other) => segmentOf(other) === segmentOf(row));
      return [type, id, name, day, count, `${peers.filter((other) => other[4] > count).length + 1}/${peers.length}`];
    });
}

test.each([
  ['duckdb', 20],
  ['pipes', 2],
])('%s equals a plain implementation on random logs', async (engine, numRuns) => {
  const time = fc.tuple(
    fc.constantFrom('19691231', '20240229', '20240301'),
    fc.constantFrom('0000', '0001', '1200', '2359'),
  );
  const line = fc.tuple(
    fc.constantFrom('lte', 'Lte', 'é'),
    fc.integer({ min: -2, max: 11 }),
    fc.constantFrom('web', 'web tv'),
    time.map((parts) => parts.join('')),
  );
  let runs = 0;
  await fc.assert(
    fc.asyncProperty(fc.array(line, { minLength: 20, maxLength: 300, size: 'max' }), async (log) => {
      expect(await rank([file(`${engine}-${runs++}.tsv`, tsv(log))], engine)).toEqual(expectedRanking(log));
    }),
    { seed: 1, numRuns, endOnFailure: true },
  );
});
