import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { parquetSql } from '../../core/duckdb-paths.ts';
import type { Workspace } from '../../embedded/workspace.ts';
import { hashSql, writePartitions, writeWhole } from './row-files.ts';
import { BYTES_PER_CELL, type Groups, SLICE, type Step } from './steps.ts';

/** The share of the memory that one slice's hash table is meant to take. */
const SLICE_SHARE = 0.6;
const PROBED_ROWS = 400_000;
/** A quarter of DuckDB's own number, so that a thread's rows for all slices stay in the cache. */
const BUFFERED_ROWS = 2 ** 17;

/** Where steps are stored, and how much memory one may take. */
export type Storing = Readonly<{ workspace: Workspace; folder: string; memoryBytes: number }>;

/** Computes a step into files, and makes them a view of the step's name. Insertion order must be off. */
export async function storeStep(step: Step, storing: Storing): Promise<void> {
  const { workspace, folder } = storing;
  const slices = join(folder, `${step.name}-slices`);
  const paths: string[] = [];
  for (const input of step.groups ? await slicesOf(step.groups, slices, storing) : [undefined]) {
    if (input) await workspace.rows(`CREATE OR REPLACE TEMP VIEW ${SLICE} AS ${input}`);
    const path = join(folder, `${step.name}-${paths.length}`);
    await writeWhole(workspace, step, path);
    paths.push(path);
  }
  rmSync(slices, { recursive: true, force: true });
  await workspace.rows(`CREATE OR REPLACE TEMP VIEW ${step.name} AS FROM ${parquetSql(paths)}`);
}

/** DuckDB is slow to spill an aggregate with very many groups, and can fail to, so its input is cut into slices that fit. */
async function slicesOf(groups: Groups, folder: string, { workspace, memoryBytes }: Storing): Promise<string[]> {
  const slicesFor = (rows: number) =>
    Math.ceil((rows * groups.columns.length * BYTES_PER_CELL) / (memoryBytes * SLICE_SHARE));
  const rows = groups.rows ?? (await workspace.count(`SELECT count(*) FROM (${groups.sql})`));
  const count = slicesFor(rows) > 1 ? slicesFor(await mostGroups(groups, rows, workspace)) : 1;
  if (count <= 1) return [groups.sql];
  await workspace.rows(`SET SESSION partitioned_write_flush_threshold = ${BUFFERED_ROWS}`);
  // Hashed twice, because these rows may have come to a reducer by the same key's hash.
  const files = await writePartitions(workspace, groups, folder, `(hash(${hashSql(groups.key)}) >> 24) % ${count}`);
  const slices = [...new Set(files.map(({ partition }) => partition))].sort((a, b) => a - b);
  const pathsOf = (slice: number) => files.flatMap(({ partition, path }) => (partition === slice ? path : []));
  return slices.length > 0 ? slices.map((slice) => `FROM ${parquetSql(pathsOf(slice))}`) : [groups.sql];
}

/** How many groups there are if new ones keep coming as often as they do in the second half of the first rows. */
async function mostGroups({ sql, grain }: Groups, rows: number, workspace: Workspace): Promise<number> {
  if (!grain) return rows;
  const first = `SELECT ${hashSql(grain)} AS key, row_number() OVER () AS place FROM (FROM (${sql}) LIMIT ${PROBED_ROWS})`;
  const [[seen, early, probed] = []] = await workspace.rows(
    `SELECT count(DISTINCT key), count(DISTINCT key) FILTER (place <= ${PROBED_ROWS / 2}), count(*) FROM (${first})`,
  );
  if (Number(probed) < PROBED_ROWS) return Number(seen);
  return Number(seen) + ((Number(seen) - Number(early)) / (PROBED_ROWS / 2)) * Math.max(0, rows - PROBED_ROWS);
}
