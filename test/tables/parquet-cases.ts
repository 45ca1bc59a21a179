import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { makeScratchFolder, openDatabase } from '../../src/embedded/workspace.ts';
import type { Case } from './support.ts';

const folder = makeScratchFolder();
const database = await openDatabase(folder, { threads: 1 });
const connection = await database.connect();

async function parquet(select: string) {
  await connection.run(`COPY (SELECT ${select}) TO '${join(folder, 'p')}' (FORMAT parquet)`);
  return readFileSync(join(folder, 'p'));
}

const one = await parquet("'a' AS K, 1 AS n");

// biome-ignore format: one case a line
export const PARQUET_CASES: Record<string, Case> = {
  'common types': { files: { 't.parquet': await parquet("200::UTINYINT AS a, 1.50 AS b, TIMESTAMP '2020-01-01 10:00:00' AS c, TIMESTAMPTZ '2020-01-01 10:00:00+02' AS d, [1, 2] AS e") }, types: 'smallint decimal(3,2) timestamp timestamp array<int>', rows: [[200, '1.50', '2020-01-01 10:00:00', '2020-01-01 08:00:00', [1, 2]]] },
  'types that Spark lacks': { files: { 't.parquet': await parquet("TIMESTAMP_NS '2020-01-01 10:00:00.5' AS a, TIME '10:00' AS b") }, rows: [['2020-01-01 10:00:00.5', '10:00:00']], staged: ['spark'] },
  'partitions and no extension': { files: { 't/y=1/part-0': one, 't/y=2/part-0': one }, rows: [['a', 1, 1], ['a', 1, 2]] },
  'parts that differ': { files: { 't/1.parquet': one, 't/2.parquet': await parquet('5000000000 AS n') }, rows: [['a', 1], [null, 5000000000]], staged: ['spark'] },
  'a wider declared type': { files: { 't.parquet': one }, columns: 'n bigint; k string', rows: [[1, 'a']] },
  'a declared type that would round': { files: { 't.parquet': await parquet('2.7::DOUBLE AS n') }, columns: 'n int', error: /column n: "2.7" is not a valid int/ },
  'its end missing': { files: { 't.parquet': one.subarray(0, 40) }, error: /Parquet.*t\.parquet/ },
};

connection.closeSync();
database.closeSync();
rmSync(folder, { recursive: true });
