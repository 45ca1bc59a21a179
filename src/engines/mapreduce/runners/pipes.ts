// Runs a job's tasks as child processes, and gives them the bytes that Hadoop would.
import { setMaxListeners } from 'node:events';
import { closeSync, mkdirSync, openSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import pLimit from 'p-limit';
import { EngineError, InternalError } from '../../../core/errors.ts';
import type { Run, Runner, Submission } from '../run/run.ts';
import { readAt, readerOf, withFile } from '../task/io.ts';
import { recordsOf, reducerOf } from '../task/wire.ts';
import { runProcess } from './process.ts';

type Task = Readonly<{ phase: 'map' | 'reduce'; number: number; input: Iterable<Buffer>; output: string }>;

export const runOnPipes: Runner = async (job, run) => {
  const { input, reducers, folder, output } = job;
  if (input.kind !== 'listed') throw new InternalError('The pipes engine needs a shared disk.');
  const part = (number: number) => join(output, `part-${String(number).padStart(5, '0')}`);
  const runAll = await taskPool(job, input.splits.length + reducers, run);
  mkdirSync(output);

  const maps = input.splits.map(
    (split, number): Task => ({
      phase: 'map',
      number,
      input: [Buffer.from(`${JSON.stringify(split)}\n`)],
      output: reducers > 0 ? join(folder, `map-${number}`) : part(number),
    }),
  );
  await runAll(maps);
  if (reducers === 0) return undefined;
  const spills = maps.map((map) => map.output);
  const reduces = [...shuffle(spills, reducers)].map(
    ([number, records]): Task => ({ phase: 'reduce', number, input: bytesOf(records), output: part(number) }),
  );
  await runAll(reduces);
  for (const spill of spills) rmSync(spill);
  return undefined;
};

type Place = Readonly<{ path: string; start: number; bytes: number }>;

/** Where each reducer's records are. One that gets none is left out, as Hadoop would drop its output. */
function shuffle(paths: readonly string[], reducers: number): Map<number, Place[]> {
  const places = new Map<number, Place[]>();
  for (const path of paths) {
    withFile(path, 'r', (file) => {
      let start = 0;
      for (const { key, value } of recordsOf(readerOf(file))) {
        const [reducer, bytes] = [reducerOf(key, reducers), 4 + key.length + 4 + value.length];
        if (!places.has(reducer)) places.set(reducer, []);
        places.get(reducer)?.push({ path, start, bytes });
        start += bytes;
      }
    });
  }
  return places;
}

function* bytesOf(places: readonly Place[]): Generator<Buffer> {
  for (const { path, start, bytes } of places) yield withFile(path, 'r', (file) => readAt(file, start, bytes));
}

let jobsRun = 0;

/** Gives a function that runs tasks, a few at once. The first failure stops the others. */
async function taskPool(job: Submission, total: number, { site, workspace }: Run) {
  const { task: program } = await site.launch(job.folder, job.files);
  const jobId = `pipes_${process.pid}_${String(++jobsRun).padStart(4, '0')}`;
  const limit = pLimit(site.slots);
  let done = 0;

  async function runTask({ phase, number, input, output }: Task, signal: AbortSignal): Promise<void> {
    signal.throwIfAborted();
    const file = openSync(output, 'w');
    const { status, log, error } = await runProcess({
      command: [...program, phase],
      cwd: job.folder,
      env: { mapreduce_job_id: jobId, mapreduce_task_partition: String(number) },
      signal,
      feed: (stdin) => pipeline(input, stdin),
      output: file,
    }).finally(() => closeSync(file));
    if (error) throw error;
    if (status !== 0) {
      const message = `The ${phase} task ${number} of ${job.name} ended with ${status}. ${log.slice(-1000)}`.trim();
      throw new EngineError({ code: 'task-failed', message });
    }
    job.progress(++done / total);
  }

  return async (tasks: readonly Task[]) => {
    const failed = new AbortController();
    const signal = AbortSignal.any([workspace.signal, failed.signal]);
    setMaxListeners(site.slots + 1, signal);
    await Promise.all(tasks.map((task) => limit(() => runTask(task, signal).catch((error) => failed.abort(error)))));
    signal.throwIfAborted();
  };
}
