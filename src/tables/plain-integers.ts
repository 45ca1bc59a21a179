// DuckDB's reader parses integers far faster than SQL can check their text, but it rounds `2.7` and takes `0x1F`.
// A search of the file for what could mislead it costs a fraction of that difference.
import { availableParallelism } from 'node:os';
import { isHdfs } from '../core/addresses.ts';
import { isInteger } from '../core/types.ts';
import type { Workspace } from '../embedded/workspace.ts';
import type { Query, Scan } from '../plan/plan.ts';
import type { TableFile } from '../plan/table-source.ts';
import { nodesOf, scansOf, scanUnder } from '../plan/walk.ts';
import { withFiles } from './description.ts';
import { hasNothingMisleading } from './misleading-bytes.ts';
import { replaceScans } from './replace-scans.ts';
import { readColumnsOf } from './sql/rows.ts';
import { isDigitTimePattern } from './values/datetimes.ts';
import type { DescribedColumn } from './values/profile.ts';

const LEAST_BYTES = 2 ** 20;
/** The processor time that the reader saves on one value. */
const SAVED_MS = 20e-6;
const GRACE_MS = 15;
/** With more, DuckDB reads faster than one thread can search. */
const MOST_CORES = 16;

/** Spellings such as `007` decide an inferred type, so those need the text. */
export const isDeclaredInteger = ({ type, reading }: DescribedColumn) =>
  isInteger(type) && reading.plain === true && !reading.inferred && !reading.partition;

/** Marks the local files in which DuckDB's reader may parse the integers. All of a scan's files are, or none. */
export async function findPlainIntegers(query: Query, signal: AbortSignal): Promise<Query> {
  return marked(query, await plainAmong(candidatesIn(query), signal, () => 0));
}

/**
 * Does `work` on the query that `findPlainIntegers` gives. It begins as soon as a file starts well, and is stopped and
 * done again if the rest of the search says otherwise.
 */
export async function withPlainIntegers<T>(
  query: Query,
  workspace: Workspace,
  work: (query: Query, isAgain: boolean) => Promise<T>,
): Promise<T> {
  const candidates = candidatesIn(query);
  let early: Timed<T> | undefined;
  const workMeanwhile = () => {
    if (availableParallelism() > MOST_CORES) return 0;
    early ??= timed(marked(query, candidates).then((hoped) => work(hoped, false)));
    // The search has the time that the work took anyway, and that it would take again.
    return 2 * early.takenMs();
  };
  const plain = await plainAmong(candidates, workspace.signal, workMeanwhile);
  if (early && plain.length === candidates.length) return early.working;
  if (early) await workspace.interrupt(early.working);
  return work(await marked(query, plain), early !== undefined);
}

type Timed<T> = Readonly<{ working: Promise<T>; takenMs: () => number }>;

function timed<T>(working: Promise<T>): Timed<T> {
  const startedAt = performance.now();
  let endedAt: number | undefined;
  const end = () => {
    endedAt = performance.now();
  };
  working.then(end, end);
  return { working, takenMs: () => (endedAt ?? performance.now()) - startedAt };
}

const marked = (query: Query, plain: readonly Scan[]) =>
  replaceScans(query, async (scan) => {
    if (!plain.includes(scan)) return scan;
    const files = scan.table.source.files.map((file) => ({
      ...file,
      csv: file.csv && { ...file.csv, plainIntegers: true },
    }));
    return { ...scan, table: withFiles(scan.table, files) };
  });

const bytesOf = ({ table }: Scan) => table.source.files.reduce((sum, file) => sum + file.bytes, 0);

function candidatesIn({ plan }: Query): Scan[] {
  // A plain LIMIT may need only a table's first rows.
  const limited = nodesOf(plan).map((node) => node.kind === 'sort' && node.keys.length === 0 && scanUnder(node.input));
  return [...new Set(scansOf(plan))].filter(
    (scan) =>
      !limited.includes(scan) &&
      bytesOf(scan) >= LEAST_BYTES &&
      scan.table.source.files.every(mayBePlain) &&
      readColumnsOf(scan).some(isDeclaredInteger),
  );
}

function mayBePlain({ path, csv, gzip, checked }: TableFile): boolean {
  if (!csv || csv.width === 1 || csv.nullMarker !== undefined || gzip || checked || isHdfs(path)) return false;
  // The reader must fail on a second header.
  return (csv.headerCells ?? []).every((name) => /^[\p{L}_]/u.test(name ?? ''));
}

/** Until something misleading is found, `onPiece` is called after each piece. It gives the search more milliseconds. */
async function plainAmong(scans: readonly Scan[], signal: AbortSignal, onPiece: () => number): Promise<Scan[]> {
  const plain: Scan[] = [];
  for (const [i, scan] of scans.entries())
    if (await isPlain(scan, signal, plain.length === i ? onPiece : () => 0)) plain.push(scan);
  return plain;
}

async function isPlain(scan: Scan, signal: AbortSignal, onPiece: () => number): Promise<boolean> {
  const bytes = bytesOf(scan);
  // The search ends once it costs more than it will save, as with many cores or a file that comes from the disk.
  const numbers = readColumnsOf(scan).filter(
    (column) => isDeclaredInteger(column) || isDigitTimePattern(column.reading.pattern),
  );
  const savedMs = (scan.table.rows * numbers.length * SAVED_MS) / availableParallelism();
  let deadline = performance.now() + GRACE_MS;
  const isInTime = (searched: number) => {
    deadline += (savedMs * searched) / bytes;
    return onPiece() + deadline > performance.now() && !signal.aborted;
  };
  for (const file of scan.table.source.files) if (!(await hasNothingMisleading(file, isInTime))) return false;
  return true;
}
