import { randomUUID } from 'node:crypto';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { text } from 'node:stream/consumers';
import { afterAll, beforeAll, expect, test, vi } from 'vitest';
import { Hdfs, Services } from '../../src/services/index.ts';
import { isolate } from '../services/support.ts';

const root = `hdfs://127.0.0.1:9000/tmp/test ${randomUUID()}`;
let hdfs: Hdfs;

beforeAll(async () => {
  await new Services().up(['yarn']);
  hdfs = await Hdfs.open({});
});
afterAll(() => hdfs.delete(root));

const put = (path: string, content = '') => hdfs.writeOnce(`${root}/${path}`, () => Readable.from([content]));
const names = async (path: string) => (await hdfs.list(`${root}/${path}`)).map(({ name }) => name);

test.each(['a b.csv', "it's, [x]*.csv", '50%25 #1?.csv', 'a+b=c&d;e.csv', 'größe.csv'])(
  'round trip of %s',
  async (name) => {
    const [local, address] = [join(isolate(), 'file'), `${root}/${randomUUID()}/${name}`];
    writeFileSync(local, 'old');
    await hdfs.upload(local, address);
    writeFileSync(local, '0123456789');
    await hdfs.upload(local, address);
    expect(await hdfs.list(hdfs.resolve(address, '..'))).toMatchObject([{ path: address, name, bytes: 10 }]);
    expect(await hdfs.glob(address)).toMatchObject([{ name }]);
    expect(await text(await hdfs.read(address, { offset: 2, length: 3 }))).toBe('234');
    await hdfs.download(address, `${local}.copy`);
    expect(readFileSync(`${local}.copy`, 'utf8')).toBe('0123456789');
  },
);

test('globs', async () => {
  for (const path of ['a.csv', 'b.txt', 'day=1/c.csv', 'day=2/d.csv', 'day=2/deep/e.csv']) await put(`glob/${path}`);
  const found = async (pattern: string) => (await hdfs.glob(`${root}/glob/${pattern}`)).map(({ name }) => name).sort();
  expect(await found('*.csv')).toEqual(['a.csv']);
  expect(await found('day=?/*.csv')).toEqual(['c.csv', 'd.csv']);
  expect(await found('day={2,3}/')).toEqual(['day=2']);
  expect(await found('**/*.csv')).toEqual(['a.csv', 'c.csv', 'd.csv', 'e.csv']);
  expect(await found('none/*')).toEqual([]);
  expect(await found('none.csv')).toEqual([]);
});

test('of several writers at once, one wins and no draft stays', async () => {
  await Promise.all(['a', 'b', 'c'].map((content) => put('once/file', content)));
  const first = await hdfs.stat(`${root}/once/file`);
  await put('once/file', 'later');
  expect(await hdfs.list(`${root}/once`)).toEqual([{ ...first, bytes: 1 }]);
});

test('a failed upload keeps the old file', async () => {
  await put('failed/file', 'old');
  await expect(hdfs.upload(join(isolate(), 'missing'), `${root}/failed/file`)).rejects.toThrow('ENOENT');
  expect(await names('failed')).toEqual(['file']);
  expect(await text(await hdfs.read(`${root}/failed/file`))).toBe('old');
});

test("a missing file, a folder in the way and a refused write are the user's faults", async () => {
  const local = join(isolate(), 'file');
  writeFileSync(local, 'x');
  await hdfs.makeFolder(`${root}/closed`, '700');
  await expect(hdfs.read(`${root}/none`)).rejects.toMatchObject({ name: 'InputError', code: 'hdfs-not-found' });
  await expect(hdfs.upload(local, `${root}/closed`)).rejects.toMatchObject({ name: 'InputError' });
  vi.stubEnv('HADOOP_USER_NAME', 'visitor');
  await expect(hdfs.upload(local, `${root}/closed/file`)).rejects.toMatchObject({ code: 'hdfs-denied' });
});
