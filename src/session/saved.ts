import { resolve } from 'node:path';
import { parquetSql } from '../core/duckdb-paths.ts';
import type { Field } from '../core/types.ts';
import { fromDuckDb } from '../embedded/errors.ts';
import { checkDestination } from '../tables/index.ts';
import type { ResultSource } from './result.ts';
import type { Run } from './run.ts';

/** The rows of a Parquet file that `Result.save` wrote. */
export async function savedSource(path: string, columns: readonly Field[], { workspace }: Run): Promise<ResultSource> {
  const file = parquetSql([resolve(path)]);
  const relation = `FROM ${file} AS saved(${columns.map((_, i) => `c${i}`).join(', ')})`;
  const fail = (error: unknown) => Promise.reject(fromDuckDb(error));
  const rowCount = await workspace.count(`SELECT count(*) FROM ${file}`).catch(fail);
  return { columns, tables: [], relation, rowCount, checkDestination: (to) => checkDestination(to, [path]), fail };
}
