import { join } from 'node:path';
import { duckdbName, duckdbString } from '../../src/core/quote.ts';
import { duckdbType } from '../../src/functions/index.ts';
import type { TableFile } from '../inputs/dataset.ts';
import { pythonTool } from '../python.ts';
import { DUPLICATES_BOUND, MINIMUM_SUM } from '../workloads.ts';
import { type Contender, workerPath, workerRunner } from './contender.ts';

export type PeerOptions = Readonly<{ warm?: boolean; files?: 'text' | 'parquet' }>;

const nameOf = (peer: string, { warm, files }: PeerOptions) =>
  `${peer}${warm ? ', warm' : ''}${files === 'parquet' ? ', on Parquet' : ''}`;

function readSql({ path, format, delimiter = ',', header = false, columns }: TableFile): string {
  const types = `columns = {${columns.map(({ name, type }) => `${duckdbName(name)}: '${duckdbType(type)}'`)}}`;
  const file = duckdbString(path);
  if (format === 'parquet') return `read_parquet(${file})`;
  if (format === 'jsonl') return `read_json(${file}, format = 'newline_delimited', ${types})`;
  return `read_csv(${file}, auto_detect = false, header = ${header}, delim = ${duckdbString(delimiter)}, ${types})`;
}

export const duckdb = (options: PeerOptions = {}): Contender => ({
  name: nameOf('DuckDB', options),
  async start({ sql, data }) {
    const tables = (await data())[options.files ?? 'text'];
    const reads = tables.map((table) => `${table.name} AS NOT MATERIALIZED (FROM ${readSql(table)})`);
    const query = `WITH ${reads.join(', ')} ${sql.replaceAll(' DIV ', ' // ').replace(/^\s*WITH /i, ', ')}`;
    return workerRunner({ argv: [process.execPath, workerPath('duckdb.mjs')] }, { sql: query }, options.warm ?? false);
  },
});

export const polars = (options: PeerOptions = {}): Contender => ({
  name: nameOf('Polars', options),
  async start({ kind, sql, data }) {
    const tables = (await data())[options.files ?? 'text'];
    const argv = [join(await pythonTool('polars'), 'python'), workerPath('polars_peer.py')];
    const request = { kind, sql, tables, bound: DUPLICATES_BOUND, minimumSum: MINIMUM_SUM };
    return workerRunner({ argv }, request, options.warm ?? false);
  },
});
