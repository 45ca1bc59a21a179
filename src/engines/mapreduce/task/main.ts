// One map or reduce task: `node task.cjs map|reduce`, started in a folder that holds the job file.

import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { parquetSql } from '../../../core/duckdb-paths.ts';
import { messageOf } from '../../../core/errors.ts';
import { openDatabase, Workspace } from '../../../embedded/workspace.ts';
import { jobSetting } from './context.ts';
import { copyInput, STDERR, send, writeOutput } from './io.ts';
import { runMap } from './map.ts';
import { runReduce } from './reduce.ts';
import { DONE_MARK, FAILED_MARK, FORMAT, JOB_FILE, type JobSpec, type TaskFailure } from './spec.ts';

/** Hadoop kills a task that has been silent for ten minutes. */
const HEARTBEAT_MS = 30_000;

const phase = process.argv[2] === 'map' ? 'map' : 'reduce';
const say = (line: string) => writeFileSync(STDERR, `${line}\n`);

async function work(job: JobSpec): Promise<void> {
  // One thread, because Hadoop counts a task as one core, and because it makes a second attempt give the same rows.
  const workspace = await Workspace.open(await openDatabase('spill', { memoryBytes: job.memoryBytes, threads: 1 }));
  await workspace.rows('SET preserve_insertion_order = false');
  for (const name of job.broadcasts)
    await workspace.rows(`CREATE VIEW ${name} AS FROM ${parquetSql([`../${name}.parquet`])}`);
  await (phase === 'map' ? runMap : runReduce)({ job, workspace, startedAt: Date.now() });
}

/** Whether Hadoop will run the task again if it fails, and that might help. */
function isWorthRetrying(error: unknown): boolean {
  const attempt = Number(jobSetting('mapreduce.task.attempt.id').split('_').at(-1));
  const attempts = Number(jobSetting(`mapreduce.${phase}.maxattempts`));
  const wouldRecur = /^(?!IO |Out of Memory )[A-Za-z ]+ Error: /.test(messageOf(error));
  return attempt + 1 < attempts && !wouldRecur;
}

/** A cluster keeps a task's log to itself, so the last attempt succeeds instead, with the cause as its output. */
function fail(job: JobSpec, error: unknown): number {
  const failure: TaskFailure = { kind: 'failure', message: messageOf(error) };
  // Hadoop passes on a task's standard error in the JVM's own character set, which may be plain ASCII.
  const escaped = (c: string) => `\\u${c.charCodeAt(0).toString(16).padStart(4, '0')}`;
  say(`${FAILED_MARK}${JSON.stringify(failure.message).replace(/[^ -~]/g, escaped)}`);
  if (isWorthRetrying(error)) return 1;
  copyInput();
  if (phase === 'reduce' || !job.reduce) writeOutput([failure], []);
  else for (let reducer = 0; reducer < job.reducers; reducer++) send(reducer, job.reducers, failure);
  return 0;
}

async function main(): Promise<number> {
  const job: JobSpec = JSON.parse(readFileSync(JOB_FILE, 'utf8'));
  if (job.format !== FORMAT) throw new Error(`The job file has format ${job.format}; this task reads ${FORMAT}.`);
  setInterval(() => say(`reporter:status:${phase} is working`), HEARTBEAT_MS);
  let folder: string | undefined;
  try {
    folder = resolve(mkdtempSync('task-'));
    process.chdir(folder);
    await work(job);
    say(DONE_MARK);
    return 0;
  } catch (error) {
    return fail(job, error);
  } finally {
    if (folder) rmSync(folder, { recursive: true, force: true });
  }
}

// Exiting outright skips freeing what DuckDB holds, block by block.
void main().then(process.exit);
