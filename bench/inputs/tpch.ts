import { readdir, readFile } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { execa } from 'execa';
import { duckdbString } from '../../src/core/quote.ts';
import { pythonTool } from '../python.ts';
import { dataset } from './dataset.ts';

/** TPC-H's tables, separated by pipes: their comments hold commas, and Hive's text tables know no quotes. */
export const tpchTables = (scale: number) =>
  dataset(`tpch-${scale}`, async (scratch) => {
    await execa(join(await pythonTool('tpchgen-cli'), 'tpchgen-cli'), ['parquet', '-s', `${scale}`, '-o', scratch]);
    return (await readdir(scratch)).map((file) => ({
      name: basename(file, '.parquet'),
      delimiter: '|',
      sql: `FROM read_parquet(${duckdbString(join(scratch, file))})`,
    }));
  });

/** The query texts, which are not ours to ship: `.sql` files, or a `cases.jsonl` with each text at `args[1]`. */
export async function tpchQueries(folder: string): Promise<string[]> {
  const read = (name: string) => readFile(join(folder, name), 'utf8');
  const names = (await readdir(folder)).sort(new Intl.Collator('en', { numeric: true }).compare);
  if (names.includes('cases.jsonl')) {
    return (await read('cases.jsonl'))
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line).args[1]);
  }
  const texts = await Promise.all(names.filter((name) => name.endsWith('.sql')).map(read));
  return texts.map((text) => text.trim().replace(/;$/, ''));
}
