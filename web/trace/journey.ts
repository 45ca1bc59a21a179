import type { JobTrace, NamedCells, ResultPage, SampleRecord } from '../api/types.ts';
import { lastStage, recordsAt, recordsOfKey } from './stages.ts';

/** A key's way through one job. */
export type Leg = Readonly<{ job: JobTrace; key: string }>;

/** Rows of the result, by their place in it. `sameKeyOnly` says that later jobs did not sample the key. */
export type Arrival = Readonly<{
  rows: readonly Readonly<{ place: number; cells: NamedCells }>[];
  sameKeyOnly: boolean;
}>;

const cellsOf = ({ key, value }: SampleRecord): NamedCells => ({ ...key, ...value });

const isSame = (a: unknown, b: unknown) => JSON.stringify(a) === JSON.stringify(b);

/** Whether two records have columns in common, and equal values in all of those. */
function agree(a: NamedCells, b: NamedCells): boolean {
  const shared = Object.keys(a).filter((name) => Object.hasOwn(b, name));
  return shared.length > 0 && shared.every((name) => isSame(a[name], b[name]));
}

const outputsOf = ({ job, key }: Leg) => recordsOfKey(job, lastStage(job), key).map(cellsOf);

/** Labels belong to one job, so a key crosses into another only where both sampled the same record. */
function onward(leg: Leg, jobs: readonly JobTrace[]): Leg[] {
  const outputs = outputsOf(leg);
  for (const job of jobs.slice(jobs.indexOf(leg.job) + 1)) {
    const key = job.map.input.sample.find(
      (read) =>
        read.source === leg.job.name && read.follow !== undefined && outputs.some((out) => agree(out, cellsOf(read))),
    )?.follow;
    if (key !== undefined) return [leg, ...onward({ job, key }, jobs)];
  }
  return [leg];
}

function before(leg: Leg, jobs: readonly JobTrace[]): Leg[] {
  const inputs = recordsOfKey(leg.job, 'mapInput', leg.key);
  for (const job of jobs.slice(0, jobs.indexOf(leg.job))) {
    const reads = inputs.filter(({ source }) => source === job.name).map(cellsOf);
    const key = recordsAt(job, lastStage(job)).sample.find(
      (out) => out.follow !== undefined && reads.some((read) => agree(read, cellsOf(out))),
    )?.follow;
    if (key !== undefined) return [...before({ job, key }, jobs), { job, key }];
  }
  return [];
}

/** A key's way through its own job, and through earlier and later ones as far as the samples reach. */
export const journeyOf = (leg: Leg, jobs: readonly JobTrace[]): Leg[] => [...before(leg, jobs), ...onward(leg, jobs)];

/** The rows of the result that the end of a journey leads to. */
export function arrivalOf(end: Leg, jobs: readonly JobTrace[], result: ResultPage): Arrival {
  const rows = namedRows(result);
  const outputs = outputsOf(end);
  const agreeing = (records: readonly NamedCells[]) =>
    rows.filter(({ cells }) => records.some((one) => agree(one, cells)));
  if (end.job === jobs.at(-1)) {
    // The result may give a column another name than the job did, so equal values count for more than names.
    const equal = rows.filter(({ cells }) => outputs.some((output) => hasAllValues(output, cells)));
    return { rows: equal.length > 0 ? equal : agreeing(outputs), sameKeyOnly: false };
  }
  const inResult = (key: NamedCells) =>
    Object.keys(key).every((name) => result.columns.some((one) => one.name === name));
  const keys = recordsOfKey(end.job, 'mapOutput', end.key).flatMap(({ key }) => (key && inResult(key) ? [key] : []));
  return { rows: outputs.length > 0 ? agreeing(keys) : [], sameKeyOnly: true };
}

/** Whether each of a row's values is in a record, under its own name if the record has that name. */
function hasAllValues(record: NamedCells, row: NamedCells): boolean {
  const renamed = Object.keys(record).filter((name) => !Object.hasOwn(row, name));
  return Object.entries(row).every(([name, cell]) =>
    (Object.hasOwn(record, name) ? [name] : renamed).some((own) => isSame(record[own], cell)),
  );
}

/** Of two columns with one name, records give the plain name to the first. */
function namedRows({ columns, rows }: ResultPage): Arrival['rows'] {
  const firsts = columns
    .map(({ name }, at) => ({ name, at }))
    .filter(({ name, at }) => columns.findIndex((other) => other.name === name) === at);
  return rows.map((row, i) => ({
    place: i + 1,
    cells: Object.fromEntries(firsts.map(({ name, at }) => [name, row[at] ?? null])),
  }));
}
