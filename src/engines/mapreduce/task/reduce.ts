import { constants, writeSync } from 'node:fs';
import { parquetSql } from '../../../core/duckdb-paths.ts';
import { messageOf, present } from '../../../core/errors.ts';
import type { Records } from '../../../core/report.ts';
import { uniqueColumns } from '../../../plan/expr.ts';
import { type Block, byNumber, WIDE_ROWS } from '../../duckdb/row-files.ts';
import { BYTES_PER_CELL } from '../../duckdb/steps.ts';
import { storeStep } from '../../duckdb/store-step.ts';
import { writeBlocks } from './blocks.ts';
import { allRecords, reportOf, rowsIn, type Task, taskNumber } from './context.ts';
import { readerOf, STDIN, withFile, writeOutput } from './io.ts';
import { recordOf, sample } from './samples.ts';
import { deliver } from './sink.ts';
import type { FollowedKey, Notice, ReduceSpec, ShuffleSpec } from './spec.ts';
import { damaged, openEnvelope, recordsOf } from './wire.ts';

type Received = Readonly<{
  files: ReadonlyMap<string, Readonly<{ shuffle: number; size: number }>>;
  followed: readonly FollowedKey[];
  notices: readonly Notice[];
}>;

export async function runReduce(task: Task): Promise<void> {
  const reduce = present(task.job.reduce, 'the work of a reducer');
  const { files, followed, notices } = receive();
  if (notices.some(({ kind }) => kind === 'failure')) return writeOutput(notices, []);

  const inputs: Records[] = [];
  for (const [index, shuffle] of reduce.shuffles.entries()) {
    // Blocks arrive in any order. Sorted, they make every attempt at this task give the same rows.
    const paths = [...files].flatMap(([path, file]) => (file.shuffle === index ? [path] : [])).sort(byNumber);
    inputs.push(await openShuffle(task, shuffle, paths, followed));
  }
  const cells = reduce.shuffles.reduce((sum, { columns }, i) => sum + columns.length * (inputs[i]?.records ?? 0), 0);
  const blocks = await compute(task, reduce, cells * BYTES_PER_CELL < task.job.memoryBytes);
  const output = { records: rowsIn(blocks), sample: await sampleOutput(task, reduce, blocks, followed) };
  const bytes = [...files.values()].reduce((sum, { size }) => sum + size, 0);
  const report = reportOf(task, { phase: 'reduce', bytes, input: allRecords(inputs), output });
  writeOutput([...notices, report], await deliver(task, blocks));
}

/** Each of DuckDB's operators can spill, but several at once can still run out of memory, so they then take turns. */
async function compute(task: Task, reduce: ReduceSpec, shouldFit: boolean): Promise<Block[]> {
  const columns = uniqueColumns([...reduce.columns, ...(reduce.key ?? [])]);
  const write = (sql: string, folder: string) => writeBlocks(task.workspace, { sql, columns }, folder, WIDE_ROWS);
  const { steps, sql } = reduce.stepwise;
  try {
    if (shouldFit) return await write(reduce.sql, 'output');
  } catch (error) {
    if (steps.length === 0 || !messageOf(error).startsWith('Out of Memory')) throw error;
  }
  for (const step of steps)
    await storeStep(step, { workspace: task.workspace, folder: '.', memoryBytes: task.job.memoryBytes });
  return write(sql, 'stepwise-output');
}

/** Puts the mappers' files together again from their pieces. */
function receive(): Received {
  const files = new Map<string, { shuffle: number; size: number; missing: number }>();
  const followed = new Map<string, FollowedKey>();
  const notices: Notice[] = [];
  for (const { value } of recordsOf(readerOf(STDIN))) {
    const { message, payload } = openEnvelope(value);
    if (message.kind === 'follow') followed.set(message.key.hash, message.key);
    else if (message.kind !== 'piece') notices.push(message);
    else {
      const path = `${message.file}.parquet`;
      const file = files.get(path) ?? { ...message, missing: message.size };
      file.missing -= withFile(path, constants.O_WRONLY | constants.O_CREAT, (to) =>
        writeAt(to, payload, message.offset),
      );
      files.set(path, file);
    }
  }
  const failed = notices.some(({ kind }) => kind === 'failure');
  if (!failed && [...files.values()].some(({ missing }) => missing !== 0)) throw damaged('a block is incomplete');
  return { files, followed: [...followed.values()], notices };
}

function writeAt(file: number, bytes: Buffer, offset: number): number {
  let written = 0;
  while (written < bytes.length) written += writeSync(file, bytes, written, bytes.length - written, offset + written);
  return written;
}

async function openShuffle(
  { job, workspace }: Task,
  { name, sql, source, columns, key }: ShuffleSpec,
  paths: readonly string[],
  followed: readonly FollowedKey[],
): Promise<Records> {
  await workspace.rows(`CREATE VIEW ${name} AS ${paths.length > 0 ? `FROM ${parquetSql(paths)}` : sql}`);
  if (paths.length === 0) return { records: 0, sample: [] };
  const rows = job.trace ? await sample(workspace, { relation: name, columns, key }, followed) : [];
  return {
    records: await workspace.count(`SELECT count(*) FROM ${name}`),
    sample: rows.map((row) => ({ source, ...recordOf(row, columns, key), follow: row.follow, reducer: taskNumber() })),
  };
}

async function sampleOutput(
  { job, workspace }: Task,
  { columns, key }: ReduceSpec,
  blocks: readonly Block[],
  followed: readonly FollowedKey[],
) {
  if (!job.trace || blocks.length === 0) return [];
  const rows = await sample(
    workspace,
    { relation: parquetSql(blocks.map(({ path }) => path)), columns, key },
    followed,
  );
  return rows.map((row) => ({ ...recordOf(row, columns), follow: row.follow, reducer: taskNumber(), row: row.hash }));
}
