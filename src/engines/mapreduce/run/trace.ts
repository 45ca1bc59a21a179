import type { JobTrace, PhaseTrace, Records } from '../../../core/report.ts';
import { allRecords } from '../task/context.ts';
import type { TaskRecord, TaskReport } from '../task/spec.ts';
import type { JobOutput } from './run.ts';

const FOLLOWED_KEYS = 3;
const RECORDS_PER_SOURCE = 3;

type Side = 'input' | 'output';
type Traced = Pick<JobTrace, 'map' | 'reduce' | 'shuffle'> & Pick<JobOutput, 'shownRows'>;

/** Adds up the tasks' reports, and keeps the records of the keys that can be followed the farthest. */
export function traceOf(reports: readonly TaskReport[], reducers: number): Traced {
  const of = (phase: TaskReport['phase']) => reports.filter((r) => r.phase === phase).sort((a, b) => a.task - b.task);
  const [maps, reduces] = [of('map'), of('reduce')];
  const followed = farthest([maps, reduces].flatMap((tasks) => [added(tasks, 'input'), added(tasks, 'output')]));
  const step = (tasks: readonly TaskReport[], side: Side): Records => {
    const { records, sample } = added(tasks, side);
    return { records, sample: chosen(sample, followed).map(({ row: _, ...record }) => record) };
  };
  const phase = (tasks: readonly TaskReport[], count: number): PhaseTrace => ({
    tasks: count,
    input: step(tasks, 'input'),
    output: step(tasks, 'output'),
  });
  const shuffle = Array.from({ length: reducers }, (_, reducer) => {
    const report = reduces.find(({ task }) => task === reducer);
    return { reducer, rows: report?.input.records ?? 0, bytes: report?.bytes ?? 0 };
  });
  const shownRows = chosen(added(reduces, 'output').sample, followed).flatMap(({ row }) => row ?? []);
  return { map: phase(maps, maps.length), reduce: phase(reduces, reducers), shuffle, shownRows };
}

const added = (reports: readonly TaskReport[], side: Side) => allRecords(reports.map((report) => report[side]));

/** A key counts once for each step and source that it was seen in, and far more for linking this job to another. */
function farthest(steps: readonly Readonly<{ sample: readonly TaskRecord[] }>[]): string[] {
  const scores = new Map<string, number>();
  for (const { sample } of steps) {
    const seen = new Map(sample.map((record) => [JSON.stringify([record.follow, record.source]), record]));
    for (const { follow, row } of seen.values()) {
      if (follow !== undefined) scores.set(follow, (scores.get(follow) ?? 0) + (row ? 10 : 1));
    }
  }
  const best = [...scores].sort(([, a], [, b]) => b - a);
  return best.slice(0, FOLLOWED_KEYS).map(([follow]) => follow);
}

/** The followed keys' records, and a few others of any source that has none of them. */
function chosen(sample: readonly TaskRecord[], followed: readonly string[]): TaskRecord[] {
  const kept = followed.flatMap((label) => sample.filter(({ follow }) => follow === label));
  const others = [...new Set(sample.map(({ source }) => source))]
    .filter((source) => kept.every((record) => record.source !== source))
    .flatMap((source) => sample.filter((record) => record.source === source).slice(0, RECORDS_PER_SOURCE));
  return [...kept, ...others.map(({ follow: _, ...record }) => record)];
}
