import { readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import * as fc from 'fast-check';
import { describe, expect, onTestFinished, test } from 'vitest';
import { parquetSql } from '../../src/core/duckdb-paths.ts';
import { EngineError } from '../../src/core/errors.ts';
import { openDatabase, Workspace } from '../../src/embedded/workspace.ts';
import { unpackBlocks, writeBlocks } from '../../src/engines/mapreduce/task/blocks.ts';
import { aligned } from '../../src/engines/mapreduce/task/io.ts';
import {
  blockIn,
  blockLine,
  keyFor,
  noticeIn,
  openEnvelope,
  recordHead,
  recordsOf,
  reducerOf,
} from '../../src/engines/mapreduce/task/wire.ts';
import { folderWith } from '../support/files.ts';

const seeded = { seed: 7 };

function parse(bytes) {
  let at = 0;
  const read = (length) => {
    at += length;
    return bytes.subarray(at - length, at);
  };
  return [...recordsOf(read)].map(({ value }) => openEnvelope(value));
}

describe('the shuffle', () => {
  const message = { kind: 'piece', shuffle: 0, file: '1-0-0', size: 9, offset: 4 };
  const record = Buffer.concat([recordHead(keyFor(1, 3), message, 5), Buffer.from('hello')]);

  test("hashes a key as Hadoop's BytesWritable does, with signed bytes", () => {
    expect(reducerOf(Buffer.of(1, 0xff), 2 ** 30)).toBe((31 + 1) * 31 - 1);
  });

  test('has a key for every reducer', () => {
    const pairs = fc
      .integer({ min: 1, max: 100_000 })
      .chain((count) => fc.tuple(fc.nat(count - 1), fc.constant(count)));
    return fc.assert(
      fc.asyncProperty(pairs, ([reducer, count]) => reducerOf(keyFor(reducer, count), count) === reducer),
      seeded,
    );
  });

  test('reads what it wrote', () => {
    expect(parse(Buffer.concat([record, record]))).toEqual(Array(2).fill({ message, payload: Buffer.from('hello') }));
  });

  test('refuses a record that is cut anywhere', () => {
    for (let end = 1; end < record.length; end++) expect(() => parse(record.subarray(0, end))).toThrow(/damaged/);
  });

  test.each([{ file: '../x' }, { offset: 5 }, { offset: -1 }, { kind: 'other' }])(
    'refuses a header with %o',
    (change) => {
      const head = recordHead(keyFor(0, 1), { ...message, ...change }, 5);
      expect(() => parse(Buffer.concat([head, Buffer.from('hello')]))).toThrow(/damaged/);
    },
  );

  test('meets any changed byte with its own error, or none', () => {
    const property = fc.asyncProperty(fc.nat(record.length - 1), fc.nat(255), (at, byte) => {
      try {
        parse(Buffer.from(record).fill(byte, at, at + 1));
      } catch (error) {
        expect(error).toBeInstanceOf(EngineError);
      }
    });
    return fc.assert(property, { ...seeded, numRuns: 2000 });
  });
});

describe("a job's output", () => {
  async function throughLines(sql, types) {
    const workspace = await Workspace.open(await openDatabase('', { threads: 1 }));
    onTestFinished(() => workspace.close());
    const folder = folderWith();
    const columns = types.map((type, id) => ({ kind: 'column', id, name: 'c', type }));
    const named = `FROM (${sql}) AS t(${columns.map(({ id }) => `c_${id}`)})`;
    const blocks = await writeBlocks(workspace, { sql: named, columns }, join(folder, 'out'));
    const lines = blocks.map(({ path }) => blockLine(readFileSync(path)).subarray(0, -1));
    const paths = await unpackBlocks(lines, join(folder, '[in]*'));
    const digest = (from) => workspace.rows(`SELECT md5(string_agg(t::VARCHAR, '')) FROM (${from}) AS t`);
    expect(await digest(`FROM ${parquetSql(paths)}`)).toEqual(await digest(named));
    return paths;
  }

  test.each([
    ['double', "['0.0', '-0.0', 'nan', '-inf', '5e-324', NULL]::DOUBLE[]"],
    ['array<float>', "[['0.0', '-0.0'], [], NULL, [NULL]]::FLOAT[][]"],
    ['string', "['', NULL, chr(0), chr(10) || chr(13) || chr(9), '😀']"],
    ['decimal(38,0)', `[${'9'.repeat(38)}, -${'9'.repeat(38)}]::DECIMAL(38, 0)[]`],
    ['timestamp', "['0001-01-01', '9999-12-31 23:59:59.999999']::TIMESTAMP[]"],
  ])('keeps each %s', async (type, values) => {
    await throughLines(`SELECT unnest(${values}) FROM range(1000)`, [type]);
  });

  test('keeps integers whose differences overflow', async () => {
    const swinging = (type, max) => `(CASE WHEN i % 2 = 0 THEN ${max} - i ELSE -${max} - 1 + (i - 1) END)::${type}`;
    const list = `${swinging('INTEGER', 2 ** 31 - 1)}, ${swinging('BIGINT', 2n ** 63n - 1n)}`;
    await throughLines(`SELECT ${list} FROM range(10000) AS r(i)`, ['int', 'bigint']);
  });

  test('keeps wide rows in order, in blocks of a few MiB', async () => {
    const wide =
      "SELECT i, array_to_string([md5((i * 1000 + n)::VARCHAR) FOR n IN range(300)], '') FROM range(1500) r(i)";
    const paths = await throughLines(wide, ['bigint', 'string']);
    expect(paths.length).toBeGreaterThan(2);
    for (const path of paths) expect(statSync(path).size).toBeLessThanOrEqual(4 * 2 ** 20);
  });

  test('refuses a cut block, another version and a broken notice', () => {
    const line = blockLine(Buffer.from('PAR1 rows PAR1')).subarray(0, -1);
    expect(blockIn(line)?.toString()).toBe('PAR1 rows PAR1');
    expect(() => blockIn(line.subarray(0, -4))).toThrow(/cut short/);
    expect(() => blockIn(Buffer.from(line.toString().replace(/\d/, '9')))).toThrow(/unknown/);
    expect(() => noticeIn(Buffer.from('riffle1:notice\tnull'))).toThrow(/damaged/);
  });
});

test('ranges that meet share out every line once, wherever they are cut', () => {
  const text = 'a\r\n\nlonger line\nb\nno line feed';
  const path = join(folderWith({ file: text }), 'file');
  for (let cut = 1; cut < text.length; cut++) {
    const [first, second] = [aligned({ path, start: 0, end: cut }), aligned({ path, start: cut, end: text.length })];
    expect([first.start, first.end, second.end]).toEqual([0, second.start, text.length]);
    expect(first.end === text.length || text[first.end - 1] === '\n').toBe(true);
  }
});
