import type { JobTrace, PhaseTrace, SampleRecord } from '../../../core/report.ts';
import { allRecords } from '../task/context.ts';
import type { TaskReport } from '../task/spec.ts';

const FOLLOWED_KEYS = 3;
const RECORDS_PER_SOURCE = 3;

/** Adds up the tasks' reports, and keeps the records of the keys that can be followed the farthest. */
export function traceOf(
  reports: readonly TaskReport[],
  reducers: number,
): Pick<JobTrace, 'map' | 'reduce' | 'shuffle'> {
  const of = (phase: TaskReport['phase']) => reports.filter((r) => r.phase === phase).sort((a, b) => a.task - b.task);
  const [maps, reduces] = [of('map'), of('reduce')];
  const followed = farthest([maps, reduces].flatMap((tasks) => [added(tasks, 'input'), added(tasks, 'output')]));
  const phase = (tasks: readonly TaskReport[], count: number): PhaseTrace => {
    const step = (side: Side) => ({ ...added(tasks, side), sample: chosen(added(tasks, side).sample, followed) });
    return { tasks: count, input: step('input'), output: step('output') };
  };
  const shuffle = Array.from({ length: reducers }, (_, reducer) => {
    const report = reduces.find(({ task }) => task === reducer);
    return { reducer, rows: report?.input.records ?? 0, bytes: report?.bytes ?? 0 };
  });
  return { map: phase(maps, maps.length), reduce: phase(reduces, reducers), shuffle };
}

type Side = 'input' | 'output';
const added = (reports: readonly TaskReport[], side: Side) => allRecords(reports.map((report) => report[side]));

/** A key counts once for each step and source that it was seen in, and most for reaching the output. */
function farthest(steps: readonly Readonly<{ sample: readonly SampleRecord[] }>[]): string[] {
  const scores = new Map<string, number>();
  for (const [at, { sample }] of steps.entries()) {
    const seen = new Map(sample.map(({ follow, source }) => [JSON.stringify([follow, source]), follow]));
    for (const follow of seen.values()) {
      if (follow !== undefined) scores.set(follow, (scores.get(follow) ?? 0) + (at === steps.length - 1 ? 3 : 1));
    }
  }
  const best = [...scores].sort(([, a], [, b]) => b - a);
  return best.slice(0, FOLLOWED_KEYS).map(([follow]) => follow);
}

/** The followed keys' records, and a few others of any source that has none of them. */
function chosen(sample: readonly SampleRecord[], followed: readonly string[]): SampleRecord[] {
  const kept = followed.flatMap((label) => sample.filter(({ follow }) => follow === label));
  const others = [...new Set(sample.map(({ source }) => source))]
    .filter((source) => kept.every((record) => record.source !== source))
    .flatMap((source) => sample.filter((record) => record.source === source).slice(0, RECORDS_PER_SOURCE));
  return [...kept, ...others.map(({ follow: _, ...record }) => record)];
}
