import { skewOf } from '../../core/skew.ts';
import { cellText, type JobTrace, type NamedCells, printable, type Records, type SampleRecord } from '../../index.ts';
import { routeText } from './explanation.ts';
import { byteSize, clip, counted, duration, grouped, indent, type Paint } from './style.ts';

const SAMPLES_SHOWN = 3;
const REDUCERS_SHOWN = 8;
const LABEL_WIDTH = 26;

/** Each job with the counts and a few real records of its four steps. */
export const chainText = (jobs: readonly JobTrace[], paint: Paint) => jobs.map((job) => jobText(job, paint)).join('\n');

function jobText(job: JobTrace, paint: Paint): string {
  const { map, reduce } = job;
  const followed = followedKeys(job);
  const step = (label: string, records: Records) => stepText(label, records, followed, paint);
  const facts = `${job.jobId}, ${counted(map.tasks, 'mapper')}, ${duration(job.timeMs)}`;
  const lines = [
    paint('dim', printable(routeText(job))),
    step('map in', map.input),
    step('map out', map.output),
    ...(reduce.tasks > 0
      ? [shuffleText(job, paint), step('reduce in', reduce.input), step('reduce out', reduce.output)]
      : []),
  ];
  return `${paint('cyan', job.name)}: ${printable(job.summary)}  ${paint('dim', facts)}\n${indent(lines.filter(Boolean).join('\n'))}\n`;
}

/** The keys that were seen at the most steps come first, so that a reader can follow them down the page. */
function followedKeys({ map, reduce }: JobTrace): string[] {
  const steps = [reduce.output, reduce.input, map.output, map.input].map(
    ({ sample }) => new Set(sample.flatMap(({ follow }) => follow ?? [])),
  );
  const seenAt = (key: string) => steps.filter((keys) => keys.has(key)).length;
  return [...new Set(steps.flatMap((keys) => [...keys]))].sort((a, b) => seenAt(b) - seenAt(a));
}

function stepText(label: string, { records, sample }: Records, followed: readonly string[], paint: Paint): string {
  const rank = ({ follow }: SampleRecord) => (follow === undefined ? followed.length : followed.indexOf(follow));
  // One record from each source for a key, before a second one from any.
  const repeats = (record: SampleRecord) =>
    sample
      .slice(0, sample.indexOf(record))
      .filter(({ follow, source }) => follow === record.follow && source === record.source).length;
  const shown = sample
    .toSorted(
      (a, b) =>
        Math.max(0, repeats(a) - 1) - Math.max(0, repeats(b) - 1) || rank(a) - rank(b) || repeats(a) - repeats(b),
    )
    .slice(0, SAMPLES_SHOWN);
  const namesSource = new Set(sample.map(({ source }) => source)).size > 1;
  const lines = shown.map((record) => recordText(record, namesSource, paint));
  return labelled(`${label.padEnd(11)}${grouped(records).padStart(LABEL_WIDTH - 13)}`, lines);
}

const labelled = (label: string, lines: readonly string[]) =>
  `${label.padEnd(LABEL_WIDTH)}${lines.join(`\n${' '.repeat(LABEL_WIDTH)}`)}`.trimEnd();

const cellsText = (cells: NamedCells) =>
  Object.entries(cells)
    .map(([name, cell]) => `${printable(name)}=${cellText(cell)}`)
    .join(' ');

function recordText({ source, line, key, value }: SampleRecord, namesSource: boolean, paint: Paint): string {
  const room = Math.max(50, (process.stdout.columns || 120) - LABEL_WIDTH - 5);
  const from = namesSource && source ? `${printable(source)}: ` : '';
  const keyText = key ? `${clip(cellsText(key) || '()', room / 2)} → ` : '';
  const rest = clip(
    line === undefined ? cellsText(value) || '()' : printable(line),
    room - from.length - keyText.length,
  );
  return `${paint('dim', from)}${paint('yellow', keyText)}${rest}`;
}

function shuffleText(job: JobTrace, paint: Paint): string {
  const { shuffle } = job;
  if (shuffle.length === 0) return '';
  const largest = shuffle.toSorted((a, b) => b.rows - a.rows).slice(0, REDUCERS_SHOWN);
  const most = largest[0]?.rows || 1;
  const lines = largest
    .toSorted((a, b) => a.reducer - b.reducer)
    .map(({ reducer, rows, bytes }) => {
      const bar = '█'.repeat(Math.ceil((rows / most) * 16)).padEnd(16);
      return `reducer ${String(reducer).padEnd(String(shuffle.length).length)} ${paint('cyan', bar)} ${counted(rows, 'row')}, ${byteSize(bytes)}`;
    });
  if (shuffle.length > largest.length) lines.push(`and ${counted(shuffle.length - largest.length, 'smaller one')}`);
  const skew = skewOf(job);
  if (skew) lines.push(`skew: the busiest reducer has ${skew.toFixed(1)} times the mean`);
  return labelled('shuffle', lines);
}
