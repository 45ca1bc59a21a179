import type { Field } from '../core/types.ts';
import { fromDuckDb } from '../embedded/errors.ts';
import { duckdbPath, readCount } from './output/rows.ts';
import type { ResultSource } from './result.ts';
import type { Run } from './run.ts';

/** The rows of a Parquet file that `Result.save` wrote. */
export async function savedSource(path: string, columns: readonly Field[], { workspace }: Run): Promise<ResultSource> {
  const file = `read_parquet(${duckdbPath(path)}, hive_partitioning = false)`;
  const relation = `FROM ${file} AS saved(${columns.map((_, i) => `c${i}`).join(', ')})`;
  const fail = (error: unknown) => Promise.reject(fromDuckDb(error));
  const rowCount = await readCount(workspace, `SELECT count(*) FROM ${file}`).catch(fail);
  return { columns, tables: [], relation, rowCount, inputs: [path], fail };
}
