import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { EngineError } from '../../../core/errors.ts';
import { hadoopCommand } from '../../../services/hadoop.ts';
import type { Runner, Submission } from '../run/run.ts';
import type { Site } from '../site.ts';
import { MIB } from '../stages/sizing.ts';
import { DONE_MARK } from '../task/spec.ts';
import { type Exit, runProcess } from './process.ts';
import { commandText, type Properties, type StreamingJob, streamingArgs, userProperties } from './streaming.ts';

/** What the buffers of all mappers, or of all reducers, may take of a JVM that runs the job itself. */
const BUFFERS_MB = 400;

export const runOnHadoop: Runner = async (job, { site, settings, workspace }) => {
  const launch = await site.launch(job.folder, job.files);
  const isLocal = site.confDir === undefined && !job.output.startsWith('hdfs:');
  const javaArgs = isLocal ? [`-Xmx${2 * BUFFERS_MB + 64 * site.slots}m`] : [];
  const hadoop = hadoopCommand('streaming', settings, { confDir: site.confDir, isLocal, javaArgs });
  const properties = [isLocal ? localProperties(job, site) : {}, launch.properties, userProperties(settings)];
  const command = [hadoop.file, ...hadoop.args, ...streamingArgs(streamingJob(job), launch, ...properties)];
  const exit = await runProcess({
    command,
    cwd: job.folder,
    // Java takes file names in the locale's character set.
    env: { LC_ALL: 'C.UTF-8', ...hadoop.env },
    signal: workspace.signal,
    onLine: progressReader(job),
  });
  if (exit.error || exit.status !== 0) {
    await site.kill(exit.log);
    throw exit.error ?? hadoopFailure(job.name, exit);
  }
  rmSync(join(job.folder, 'tmp'), { recursive: true, force: true });
  return commandText(command);
};

function streamingJob({ name, input, folder, output, reducers }: Submission): StreamingJob {
  if (input.kind === 'fed') return { name, inputs: input.addresses, splitBytes: input.splitBytes, output, reducers };
  const list = join(folder, 'splits.jsonl');
  writeFileSync(list, input.splits.map((split) => `${JSON.stringify(split)}\n`).join(''));
  return { name, inputs: [list], output, reducers };
}

/** Runs the job in the client's JVM, on every core, and without the waits and buffers that suit a cluster. */
function localProperties({ folder, inputBytes }: Submission, { slots }: Site): Properties {
  const shareMb = Math.max(8, Math.floor(BUFFERS_MB / slots));
  return {
    'fs.defaultFS': 'file:///',
    'mapreduce.framework.name': 'local',
    'hadoop.tmp.dir': 'tmp',
    'mapreduce.cluster.local.dir': 'tmp/local',
    'mapreduce.jobtracker.staging.root.dir': join(folder, 'tmp'),
    'mapreduce.local.map.tasks.maximum': slots,
    'mapreduce.local.reduce.tasks.maximum': slots,
    'mapreduce.client.completion.pollinterval': 10,
    'mapreduce.client.progressmonitor.pollinterval': 10,
    'mapreduce.task.io.sort.mb': Math.min(shareMb, 2 + Math.ceil(inputBytes / slots / 3 / MIB)),
    'mapreduce.reduce.memory.totalbytes': shareMb * MIB,
    'mapreduce.reduce.input.buffer.percent': 1,
    'mapreduce.reduce.shuffle.memory.limit.percent': 0.5,
    'mapreduce.fileoutputcommitter.marksuccessfuljobs': false,
    'io.file.buffer.size': 2 ** 17,
  };
}

/** Hadoop measures how much input it has fed, which says nothing when a mapper's input is one line. */
function progressReader({ input, reducers, progress }: Submission): (line: string) => void {
  let done = 0;
  return (line) => {
    if (input.kind === 'listed') {
      if (line === DONE_MARK) progress(++done / (input.splits.length + reducers));
      return;
    }
    const [, map, reduce] = / map (\d+)% reduce (\d+)%/.exec(line) ?? [];
    if (map) progress(reducers > 0 ? (Number(map) + Number(reduce)) / 200 : Number(map) / 100);
  };
}

/** For failures that no task explained: Java's innermost cause, or else the last thing that it said. */
function hadoopFailure(job: string, { status, log }: Exit): EngineError {
  const lines = log
    .split('\n')
    .filter((line) => /^\S/.test(line) && line !== DONE_MARK && !line.startsWith('Streaming Command'));
  const cause =
    lines.find((line) => /No space left|OutOfMemoryError|beyond.*memory limit/.test(line)) ??
    lines.findLast((line) => line.startsWith('Caused by')) ??
    lines.find((line) => /Exception|Error|failed with state/.test(line)) ??
    lines.at(-1) ??
    `it ended with ${status}`;
  const wasKilled = /subprocess failed with code 137/.test(log);
  const hint = wasKilled ? 'A task was killed, most likely for want of memory. Lower --memory.' : undefined;
  const message = `Hadoop could not finish ${job}: ${cause.replace(/^Caused by: /, '').slice(0, 1000)}`;
  return new EngineError({ code: 'hadoop-failed', message, hint, cause: new Error(log) });
}
