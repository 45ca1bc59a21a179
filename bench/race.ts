import { mkdir, mkdtemp, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { messageOf } from '../src/core/errors.ts';
import type { Contender, Runner, Usage } from './contenders/contender.ts';
import { requireSameRows } from './same-rows.ts';
import type { Workload } from './workloads.ts';

export type RaceOptions = Readonly<{
  repeats: number;
  /** A run that takes longer is not repeated. */
  onceOverSeconds: number;
  timeoutSeconds: number;
  scratch: string;
  signal: AbortSignal;
}>;

export type Sample = Usage & Readonly<{ ms: number }>;
/** One contender's runs of one workload. `differs` says how its rows differ from the first contender's. */
export type Entry = { name: string; samples: Sample[]; failure?: string; differs?: string };
export type Race = Readonly<{ workload: string; kind: Workload['kind']; rows?: number; entries: readonly Entry[] }>;

type Lane = { entry: Entry; path: string; delimiter?: string; runner?: Runner };

/** A long-lived runner is warmed this often at most, and until this much time has gone. */
const WARM_UP = { runs: 5, ms: 5000 };

async function timed({ runner, path }: Lane, options: RaceOptions): Promise<Sample> {
  await rm(path, { recursive: true, force: true });
  const timeout = AbortSignal.timeout(options.timeoutSeconds * 1000);
  const started = performance.now();
  try {
    const { peakBytes, queryMs } = (await runner?.run(path, AbortSignal.any([timeout, options.signal]))) ?? {};
    return { ms: performance.now() - started, peakBytes, queryMs };
  } catch (error) {
    throw timeout.aborted ? new Error(`no result in ${options.timeoutSeconds} s`) : error;
  }
}

async function warmUp(lane: Lane, options: RaceOptions): Promise<void> {
  for (let [runs, ms] = [0, 0]; lane.runner?.settle && runs < WARM_UP.runs && ms < WARM_UP.ms; runs++) {
    ms += (await timed(lane, options)).ms;
    await lane.runner.settle();
  }
}

/** Runs the contenders in turn, round after round, so that a slow spell of the machine falls on all of them. */
export async function race(workload: Workload, contenders: readonly Contender[], options: RaceOptions): Promise<Race> {
  await workload.data();
  const folder = await mkdtemp(join(options.scratch, 'race-'));
  const lanes: Lane[] = [];
  const attempt = async ({ entry }: Lane, work: () => Promise<unknown>) => {
    options.signal.throwIfAborted();
    if (entry.failure) return;
    await work().catch((error) => Object.assign(entry, { failure: messageOf(error) }));
  };
  try {
    for (const [i, { name, delimiter, start }] of contenders.entries()) {
      const lane: Lane = { entry: { name, samples: [] }, path: join(folder, `output-${i}`), delimiter };
      lanes.push(lane);
      await mkdir(join(folder, `${i}`));
      await attempt(lane, async () => {
        lane.runner = await start(workload, join(folder, `${i}`));
        await warmUp(lane, options);
      });
    }
    for (let round = 0; round < options.repeats; round++) {
      for (const lane of lanes) {
        const { samples } = lane.entry;
        if (samples.some(({ ms }) => ms > options.onceOverSeconds * 1000)) continue;
        await attempt(lane, async () => samples.push(await timed(lane, options)));
      }
    }
    const rows = await compareRows(lanes, workload);
    return { workload: workload.name, kind: workload.kind, rows, entries: lanes.map(({ entry }) => entry) };
  } finally {
    for (const { runner } of lanes) await runner?.stop?.();
    await rm(folder, { recursive: true, force: true });
  }
}

async function compareRows(lanes: readonly Lane[], { ordered = false }: Workload): Promise<number | undefined> {
  const [first, ...others] = lanes.filter(({ entry }) => !entry.failure);
  let rows: number | undefined;
  for (const lane of others) {
    try {
      rows = await requireSameRows(first ?? lane, lane, ordered);
    } catch (error) {
      lane.entry.differs = messageOf(error);
    }
  }
  return rows;
}
