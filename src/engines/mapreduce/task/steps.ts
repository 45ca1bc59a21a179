// The steps of a reducer whose input outgrows its memory.
import { rmSync } from 'node:fs';
import { parquetSql } from '../../../core/duckdb-paths.ts';
import { writeShuffle, writeWhole } from './blocks.ts';
import type { Task } from './context.ts';
import { hashSql } from './samples.ts';
import { SLICE, type Step } from './spec.ts';

/** What a value takes in one of DuckDB's hash tables, roughly. */
export const BYTES_PER_CELL = 16;
/** The share of the task's memory that one slice's hash table is meant to take. */
const SLICE_SHARE = 0.6;

/** Computes a step into files, and makes them a view of the step's name. */
export async function storeStep(task: Task, step: Step): Promise<void> {
  const { workspace } = task;
  const folder = `${step.name}-slices`;
  const paths: string[] = [];
  for (const input of await slicesOf(task, step, folder)) {
    if (input) await workspace.rows(`CREATE OR REPLACE VIEW ${SLICE} AS ${input}`);
    const path = `${step.name}-${paths.length}`;
    await writeWhole(workspace, step, path);
    paths.push(path);
  }
  rmSync(folder, { recursive: true, force: true });
  await workspace.rows(`CREATE VIEW ${step.name} AS FROM ${parquetSql(paths)}`);
}

/** DuckDB can fail to spill an aggregate with very many groups, so its input is cut by key into slices that fit. */
async function slicesOf({ workspace, job }: Task, { groups }: Step, folder: string): Promise<(string | undefined)[]> {
  if (!groups) return [undefined];
  const cells = groups.columns.length * (await workspace.count(`SELECT count(*) FROM (${groups.sql})`));
  const count = Math.ceil((cells * BYTES_PER_CELL) / (job.memoryBytes * SLICE_SHARE));
  if (count <= 1) return [groups.sql];
  // Hashed twice, because these rows may have come to this reducer by the same key's hash.
  const files = await writeShuffle(workspace, groups, folder, `(hash(${hashSql(groups.key)}) >> 24) % ${count}`);
  const slices = [...new Set(files.map(({ reducer }) => reducer))].sort((a, b) => a - b);
  return slices.map(
    (slice) => `FROM ${parquetSql(files.flatMap(({ reducer, path }) => (reducer === slice ? path : [])))}`,
  );
}
