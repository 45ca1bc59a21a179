import type { Workspace } from '../../../embedded/workspace.ts';
import type { Block } from '../../duckdb/row-files.ts';
import type { JobSpec, TaskRecords, TaskReport } from './spec.ts';

/** A running task. Its working folder is its own scratch folder. */
export type Task = Readonly<{ job: JobSpec; workspace: Workspace; startedAt: number }>;

/** Streaming gives a task the job's settings as environment variables. */
export const jobSetting = (name: string) => process.env[name.replaceAll('.', '_')] ?? '';

export const taskNumber = () => Number(jobSetting('mapreduce.task.partition'));

export const rowsIn = (blocks: readonly Block[]) => blocks.reduce((sum, { rows }) => sum + rows, 0);

export const allRecords = (parts: readonly TaskRecords[]): TaskRecords => ({
  records: parts.reduce((sum, { records }) => sum + records, 0),
  sample: parts.flatMap(({ sample }) => sample),
});

export function reportOf({ startedAt }: Task, work: Pick<TaskReport, 'phase' | 'bytes' | 'input' | 'output'>) {
  const identity = { task: taskNumber(), jobId: jobSetting('mapreduce.job.id'), startedAt };
  return { kind: 'report', ...identity, ...work } satisfies TaskReport;
}
