import { randomUUID } from 'node:crypto';
import { afterAll, beforeAll, describe, test } from 'vitest';
import { cachePath } from '../../src/core/paths.ts';
import { Hdfs, Services } from '../../src/services/index.ts';
import { LATE_CASES } from '../tables/late-cases.ts';
import { PARQUET_CASES } from '../tables/parquet-cases.ts';
import { SMALL_CASES } from '../tables/small-cases.ts';
import { check } from '../tables/support.ts';

const CASES = {
  ...SMALL_CASES,
  ...Object.fromEntries(Object.entries(LATE_CASES).map(([name, given]) => [`late: ${name}`, given])),
  ...Object.fromEntries(Object.entries(PARQUET_CASES).map(([name, given]) => [`Parquet: ${name}`, given])),
};
const SPLITS = { splitBytes: 60_000 };

/** A Hadoop job takes seconds, so by default only a case of each kind runs there. */
const FEW = ['quotes', 'parts with and without a header', 'late: a fraction in an integer'];
const forHadoop = process.env.RIFFLE_ALL_CASES ? Object.keys(CASES) : FEW;
/** A fault in a small file is found before any engine starts. */
const forSpark = Object.keys(CASES).filter((name) => !(name in SMALL_CASES && CASES[name].error));

beforeAll(() => new Services().up(['hadoop', 'spark', 'yarn']));

test.each(forSpark)('spark reads %s', (name) => check(CASES[name], 'spark'));
test.each(forHadoop)('hadoop reads %s', (name) => check(CASES[name], 'hadoop', SPLITS));

describe('on HDFS', () => {
  const root = `hdfs://127.0.0.1:9000/tmp/tables ${randomUUID()}`;
  const hadoop = { confDir: cachePath('services', 'yarn', 'conf') };
  afterAll(async () => (await Hdfs.open({})).delete(root));

  async function checkThere(name: string, engine, staged) {
    const [hdfs, data] = [await Hdfs.open({}), `${root}/${randomUUID()}`];
    await check({ ...CASES[name], staged }, engine, { ...SPLITS, data, hadoop }, async (path, local) => {
      await hdfs.upload(local, `${data}/${path}`);
    });
  }

  test.each([
    ['parts with and without a header', 'duckdb', ['duckdb']],
    ['a damaged partition that is pruned', 'spark', []],
    ['Parquet: common types', 'spark', []],
    ['late: a fraction', 'spark', []],
    ['late: Latin-1', 'spark', []],
    ['late: a line break in quotes', 'hadoop', ['hadoop']],
  ])('%s on %s', checkThere);
});
