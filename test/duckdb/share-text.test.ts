import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { Workspace } from '../../src/embedded/workspace.ts';
import { folderWith } from '../support/files.ts';
import { ask, columnsOf, open } from '../tables/support.ts';

const KINDS = ['a,b', '#1', '=2+2', "é'"];
const line = (i) => `${KINDS[i % 4]}\t${(i * i) % 1009}\t2024022${7 + (i % 3)}${1000 + (i % 59)}\n`;

function log() {
  const data = folderWith({ 'log.tsv': Array.from({ length: 150_000 }, (_, i) => line(i)).join('') });
  const options = { columns: columnsOf('kind string; id bigint; at timestamp'), timestampFormat: 'yyyyMMddHHmm' };
  return open({ data, tables: { log: options }, cache: false });
}

const COUNTS = 'SELECT kind, id, CAST(at AS DATE) AS day, count(DISTINCT at) AS n FROM log GROUP BY ALL';
const ranking = (items, partition = 'kind, day', order = 'kind, day, n DESC, id') =>
  `SELECT ${items} FROM (SELECT *, rank() OVER (PARTITION BY ${partition} ORDER BY n) AS r FROM (${COUNTS})) ORDER BY ${order}`;

/** Checks that a written file has the bytes of the stored rows, and says whether its text was shared. */
async function isShared(sql, options = { format: 'csv' }) {
  const riffle = log();
  const statements = vi.spyOn(Workspace.prototype, 'rows');
  onTestFinished(() => statements.mockRestore());
  const path = join(folderWith(), 'out');
  await riffle.write(sql, path, options);
  const shared = statements.mock.calls.some(([statement]) => statement.includes('AS ENUM'));
  const result = await riffle.query(sql);
  await result.page(0, 1);
  expect(readFileSync(path, 'utf8')).toBe(String(await buffer(result.bytes(options))));
  return shared;
}

const AWKWARD = ['""', '"a\\"b"', '"a\\nb"', '"a\\rb"', '"a\\tb"', '" a "', '"a\\0b"', 'CAST(NULL AS STRING)'];
const textBy = (number) => `array(${AWKWARD})[CAST(${number} % ${AWKWARD.length} AS INT)]`;
const valuesBy = (x) =>
  `${textBy(x)}, nullif(${x} % 2, 0), ${x} / 7, ${x} * 0.10, ${x} > 9, array(kind, ${textBy(x)}), ${x} * 9007199254740993`;

describe('a ranking is written the same from shared text', () => {
  test.each([
    { format: 'csv' },
    { format: 'csv', header: false, spreadsheet: true },
    { format: 'tsv' },
    { format: 'json' },
    { format: 'jsonl' },
  ])('as %j', async (options) => {
    expect(await isShared(ranking(`kind, ${valuesBy('id')}, day, r, ${valuesBy('n')}, id`), options)).toBe(true);
  });

  test.each([
    ranking('id, r'),
    ranking('r, r, kind'),
    ranking('*', 'kind', 'id, day, kind'),
    `${ranking('*')} LIMIT 7 OFFSET 3`,
    `${ranking('*')} LIMIT 5 OFFSET 1000000`,
  ])('for %s', async (sql) => expect(await isShared(sql)).toBe(true));

  test('as rows, time after time', async () => {
    const riffle = log();
    const { rows } = await ask(riffle, ranking('*'));
    const result = await riffle.query(ranking('*'));
    for (let time = 0; time < 2; time++) {
      const read = [];
      for await (const row of result) read.push(row);
      expect(read).toEqual(rows);
    }
  });
});

test.each([
  ['rows may be blank', ranking('nullif(id % 2, 0), nullif(r, 1)')],
  ['most rows have a rank to themselves', ranking('*', 'id, day')],
  ['the text is long', `${ranking('id, r, repeat(concat(kind, n), 200000)')} LIMIT 2`],
  ['there are no rows', ranking('*').replace('FROM log', 'FROM log WHERE id >= 0 AND id + 1 > 5000')],
])('no text is shared where %s', async (_, sql) => expect(await isShared(sql)).toBe(false));
