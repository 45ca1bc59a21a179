import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { present } from '../../../core/errors.ts';
import { duckdbString } from '../../../core/quote.ts';
import type { JobTrace } from '../../../core/report.ts';
import { scanSql } from '../../../tables/index.ts';
import { blockOptions } from '../../duckdb/row-files.ts';
import { describeJob } from '../stages/describe.ts';
import { type Broadcast, branchesOf, type Job, sourceColumns } from '../stages/job.ts';
import { mapSpecs, reduceSpec } from '../stages/print.ts';
import { reducersFor } from '../stages/sizing.ts';
import { FORMAT, JOB_FILE, type JobSpec } from '../task/spec.ts';
import { rangeBounds } from './bounds.ts';
import { type Input, inputBytes, onThisDisk, openInput, sum } from './inputs.ts';
import { fetchRows, partsIn, reportsIn } from './output.ts';
import { partsOf, type Run, type Runner, type Submission } from './run.ts';
import { shareInputs } from './splits.ts';
import { traceOf } from './trace.ts';

export type FinishedJob = Readonly<{ trace: JobTrace; startupMs: number }>;

/** Runs one job, and notes its output in `run`. */
export async function runJob(
  planned: Job,
  runner: Runner,
  progress: Submission['progress'],
  run: Run,
): Promise<FinishedJob> {
  const began = Date.now();
  const inputs: Input[] = [];
  for (const branch of branchesOf(planned.stage)) inputs.push(await openInput(branch, run));
  const job = resized(planned, inputs, run);
  const submission = { ...(await prepare(job, inputs, run)), progress };

  const launched = Date.now();
  const command = await runner(submission, run);
  const ended = Date.now();
  const parts = await partsIn(submission.output, run);
  const reports = await reportsIn(parts, run);
  const { shownRows, ...steps } = traceOf(reports, job.reducers);
  run.outputs.set(job.name, { parts, shownRows });

  const { jobId } = present(reports[0], `the reports of ${job.name}`);
  const firstRead = reports.reduce((earliest, { startedAt }) => Math.min(earliest, startedAt), ended);
  return {
    trace: { ...describeJob(job), command, jobId, timeMs: Date.now() - began, ...steps },
    startupMs: Math.max(0, firstRead - launched),
  };
}

/** The plan had only estimates of what earlier jobs would write. */
function resized(job: Job, inputs: readonly Input[], { settings, site }: Run): Job {
  if (job.stage.kind === 'map' || job.stage.singleReducerReason || settings.reducers) return job;
  const written = sum(inputs.filter(({ source }) => source.kind === 'job').map(inputBytes));
  const needed = reducersFor(written, site.slots);
  const readsOnlyJobs = inputs.every(({ source }) => source.kind === 'job');
  return { ...job, reducers: readsOnlyJobs ? needed : Math.max(job.reducers, needed) };
}

async function prepare(job: Job, inputs: readonly Input[], run: Run): Promise<Omit<Submission, 'progress'>> {
  const { name, stage, reducers } = job;
  const { site, trace } = run;
  const stem = name.replace(' ', '-');
  const folder = join(run.folder, stem);
  mkdirSync(folder);
  for (const broadcast of job.broadcasts) await writeBroadcast(broadcast, folder, run);
  const { input, fed } = await shareInputs(inputs, run);
  const deferrals = inputs.map((input) => input.deferrals);
  const maps = mapSpecs(job, { trace, deferrals, bounds: await rangeBounds(job, inputs, folder, run) });
  const spec: JobSpec = {
    format: FORMAT,
    reducers,
    trace,
    memoryBytes: site.taskMemoryBytes,
    broadcasts: job.broadcasts.map((broadcast) => broadcast.name),
    maps: maps.map((map) => ({ ...map, shownRows: run.outputs.get(map.source)?.shownRows })),
    reduce: stage.kind === 'reduce' ? reduceSpec(stage, trace) : undefined,
    fed,
    sink: job.sink,
  };
  writeFileSync(join(folder, JOB_FILE), JSON.stringify(spec));
  const files = [JOB_FILE, ...spec.broadcasts.map((relation) => `${relation}.parquet`)];
  const output = site.outputFolder(`${stem}-output`);
  return { name, folder, files, input, inputBytes: sum(inputs.map(inputBytes)), reducers, output };
}

/** Reads a small source once, so that each task need not parse it. */
async function writeBroadcast({ name, source }: Broadcast, folder: string, run: Run): Promise<void> {
  const columns = sourceColumns(source);
  const rows =
    source.kind === 'table'
      ? scanSql(await onThisDisk(source.scan, run))
      : await fetchRows(partsOf(source.name, run), columns, run);
  await run.workspace.rows(
    `COPY (${rows}) TO ${duckdbString(join(folder, `${name}.parquet`))} (${blockOptions(columns)})`,
  );
}
