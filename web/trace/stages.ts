import type { JobTrace, Records } from '../api/types.ts';

export const STAGE_TITLES = {
  mapInput: 'Map input',
  mapOutput: 'Map output',
  reduceInput: 'Reduce input',
  reduceOutput: 'Reduce output',
} as const;
export type Stage = keyof typeof STAGE_TITLES;

export const recordsAt = ({ map, reduce }: JobTrace, stage: Stage): Records =>
  ({ mapInput: map.input, mapOutput: map.output, reduceInput: reduce.input, reduceOutput: reduce.output })[stage];

export const isMapOnly = (job: JobTrace) => job.reduce.tasks === 0;
export const lastStage = (job: JobTrace): Stage => (isMapOnly(job) ? 'mapOutput' : 'reduceOutput');
export const stagesOf = (job: JobTrace) => (Object.keys(STAGE_TITLES) as Stage[]).slice(0, isMapOnly(job) ? 2 : 4);

/** The sampled records of one key at a stage. */
export const recordsOfKey = (job: JobTrace, stage: Stage, key: string) =>
  recordsAt(job, stage).sample.filter(({ follow }) => follow === key);

/** The keys that a job sampled. Those that were seen at the most stages come first. */
export function keysOf(job: JobTrace): string[] {
  const stages = stagesOf(job);
  const keys = new Set(stages.flatMap((stage) => recordsAt(job, stage).sample.flatMap(({ follow }) => follow ?? [])));
  const reach = (key: string) => stages.filter((stage) => recordsOfKey(job, stage, key).length > 0).length;
  return [...keys].sort((a, b) => reach(b) - reach(a));
}

/** The reducers that a key went to: one, unless the job sends it to several. */
export function reducersOf(job: JobTrace, key: string): number[] {
  const shuffled = [...recordsOfKey(job, 'mapOutput', key), ...recordsOfKey(job, 'reduceInput', key)];
  return [...new Set(shuffled.flatMap(({ reducer }) => reducer ?? []))].sort((a, b) => a - b);
}
