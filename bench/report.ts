import { markdownTable } from './markdown.ts';
import type { Entry, Race } from './race.ts';
import { geometricMean, median } from './statistics.ts';
import type { Target } from './targets.ts';

export type Outcome = Readonly<{ target: Target; races: readonly Race[] }>;

const counts = ({ failure, differs }: Entry) => !failure && !differs;
const medianMs = ({ samples }: Entry) => median(samples.map(({ ms }) => ms));
const seconds = (ms: number) => `${(ms / 1000).toPrecision(ms < 1e6 ? 3 : 4)} s`;
const times = (ratio: number | undefined) => (ratio === undefined ? 'none' : `${ratio.toFixed(2)}x`);

/** The fastest peer's time over that of Riffle's contender number `index`. */
function ratioOf({ ours, peers }: Target, { entries }: Race, index: number): number | undefined {
  const [entry, rivals] = [entries[index], entries.slice(ours.length, ours.length + peers.length).filter(counts)];
  return entry && counts(entry) && rivals.length > 0 ? Math.min(...rivals.map(medianMs)) / medianMs(entry) : undefined;
}

/** Whether Riffle failed, or gave rows that no peer gave. */
export const isFaulty = ({ ours }: Target, { entries }: Race) => {
  const finished = entries.slice(ours.length).filter(({ failure }) => !failure);
  return !entries.slice(0, ours.length).every(counts) || (finished.length > 0 && !finished.some(counts));
};

function cell(entry: Entry): string {
  if (!counts(entry)) return entry.failure ? 'failed' : 'other rows';
  const peak = Math.max(...entry.samples.map(({ peakBytes = 0 }) => peakBytes));
  const queryMs = entry.samples.flatMap((sample) => sample.queryMs ?? []);
  const time = `${seconds(medianMs(entry))}${queryMs.length > 0 ? ` (query ${seconds(median(queryMs))})` : ''}`;
  return peak > 0 ? `${time}, ${Math.round(peak / 2 ** 20)} MiB` : time;
}

export const describeRace = ({ workload, entries }: Race) =>
  `${workload}: ${entries.map((entry) => `${entry.name}: ${cell(entry)}`).join('; ')}`;

function summaryRow({ target, races }: Outcome): string[] {
  const results = target.ours.map((_, index) => {
    const ratios = races.flatMap((race) => ratioOf(target, race, index) ?? []);
    if (ratios.length === 0) return { text: 'none', met: false };
    const [worst, best, mean] = [Math.min(...ratios), Math.max(...ratios), geometricMean(ratios)];
    const range = ratios.length > 1 ? `${times(worst)} to ${times(best)}` : times(worst);
    const text = target.mean ? `${times(mean)} (geometric mean of ${ratios.length})` : range;
    return { text, met: (target.mean ? mean : worst) >= target.must };
  });
  const met = results.every((result) => result.met) && !races.some((race) => isFaulty(target, race));
  const measured = results.map(({ text }) => text).join('; ');
  return [target.path, target.peer, `${target.must}x`, target.aim, measured, met ? 'yes' : '**no**'];
}

function details({ target, races }: Outcome): string {
  const names = races[0]?.entries.map(({ name }) => name) ?? [];
  const rows = races.map((race) => [
    race.workload,
    race.rows?.toLocaleString('en') ?? '',
    ...race.entries.map(cell),
    target.ours.map((_, index) => times(ratioOf(target, race, index))).join('; '),
  ]);
  const faults = races.flatMap(({ workload, entries }) =>
    entries
      .filter((entry) => !counts(entry))
      .map(
        ({ name, failure, differs }) =>
          `- ${workload}, ${name}: ${(failure ?? differs)?.split('\n')[0]?.slice(0, 300)}`,
      ),
  );
  const table = markdownTable(['Workload', 'Result rows', ...names, 'Ratio'], rows);
  return [`### ${target.path}`, table, faults.join('\n')].filter(Boolean).join('\n\n');
}

/** The table of targets, then each one's medians and peak memory. */
export const formatOutcomes = (outcomes: readonly Outcome[]) =>
  [
    markdownTable(['Path', 'Peer', 'Must reach', 'Aim', 'Measured', 'Met'], outcomes.map(summaryRow)),
    ...outcomes.map(details),
  ].join('\n\n');
