import type { Explanation } from '../../core/report.ts';
import type { Settings } from '../../core/settings.ts';
import type { Query } from '../../plan/plan.ts';
import { localSlots } from './local-site.ts';
import { commandText, streamingArgs, userProperties } from './runners/streaming.ts';
import { cutIntoJobs } from './stages/cut.ts';
import { describeJob } from './stages/describe.ts';
import type { Job } from './stages/job.ts';
import { JOB_FILE } from './task/spec.ts';

/** The jobs as this machine would run them. A run's own trace has each command with its real paths. */
export function explainMapReduce(query: Query, settings: Settings): Explanation['mapreduce'] {
  const { jobs } = cutIntoJobs(query, settings, localSlots());
  return { jobs: jobs.map((job) => ({ ...describeJob(job), command: commandOf(job, settings) })) };
}

function commandOf({ name, reducers, broadcasts }: Job, settings: Settings): string {
  const files = ['task.cjs', JOB_FILE, ...broadcasts.map((broadcast) => `${broadcast.name}.parquet`)];
  const job = { name, reducers, inputs: ['splits.jsonl'], output: `${name.replace(' ', '-')}-output` };
  const launch = { options: ['-files', files.join(',')], task: ['node', 'task.cjs'] };
  return commandText([
    'hadoop',
    'jar',
    'hadoop-streaming.jar',
    ...streamingArgs(job, launch, userProperties(settings)),
  ]);
}
