// Shares a job's input among its mappers.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { TableFile } from '../../../plan/table-source.ts';
import { leadingLines, scanSql, splitSql } from '../../../tables/index.ts';
import { sourceColumns } from '../stages/job.ts';
import { noRowsSql } from '../stages/print.ts';
import { MIB, tasksFor } from '../stages/sizing.ts';
import {
  BLOCK_FOLDER,
  type ByteRange,
  fileKey,
  HEAD_FILE,
  type JobSpec,
  SPLIT_FILE,
  type Split,
} from '../task/spec.ts';
import { type Input, inputBytes, scanOf, sum, weightOf, withFiles } from './inputs.ts';
import type { JobInput, Run } from './run.ts';

/** A mapper on a shared disk starts a process and copies its lines, but waits for no container. */
const MOST_LISTED_BYTES = 1024 * MIB;
const MOST_FED_BYTES = 256 * MIB;
/** However small `splitBytes` is, one job starts about this many mappers at most. */
const MAX_MAPPERS = 10_000;
/** A last piece this small stays with its file. */
const SLOP = 1.1;
const KEY_PICKERS = 4;

export type Sharing = Readonly<{ input: JobInput; fed?: JobSpec['fed'] }>;

/** `inputs` has one for each of the job's maps, and each gets at least one mapper even if it is empty. */
export async function shareInputs(inputs: readonly Input[], run: Run): Promise<Sharing> {
  const { site, settings } = run;
  const total = sum(inputs.map(inputBytes));
  const tasks = tasksFor(total, site.sharesDisk ? MOST_LISTED_BYTES : MOST_FED_BYTES, site.slots);
  const splitBytes = Math.ceil(Math.max(1, settings.splitBytes ?? total / tasks, total / MAX_MAPPERS));
  if (!site.sharesDisk) return fedSplits(inputs, splitBytes, run);
  // The largest go first, so that no long mapper is left to run alone.
  const listed = inputs.flatMap((input, map) => listedSplits(input, map, splitBytes)).sort((a, b) => b.bytes - a.bytes);
  return { input: { kind: 'listed', splits: listed.map(({ split }) => split) } };
}

type Reading = Omit<Split, 'reads'> & Readonly<{ sql: string; headSql?: string }>;

const splitOf = ({ sql, headSql, ...rest }: Reading, map: number, picksKeys: boolean): Split => ({
  ...rest,
  reads: [{ map, sql, headSql, picksKeys }],
});

const nothing = ({ source }: Input): Reading => ({ sql: noRowsSql(sourceColumns(source)) });
const blocks = (input: Input, ranges?: readonly ByteRange[]): Reading => ({
  ...nothing(input),
  fills: BLOCK_FOLDER,
  ranges,
});
const asText = ({ deferrals }: Input) => deferrals.map(({ column }) => column);
const headSql = (input: Input, file: TableFile) => splitSql(scanOf(input), file, { path: HEAD_FILE, first: false });

function lines(input: Input, file: TableFile, first: boolean, ranges?: readonly ByteRange[]): Reading {
  return {
    fills: SPLIT_FILE,
    ranges,
    head: { path: SPLIT_FILE, gzip: false, skip: first ? leadingLines(file) : 0 },
    sql: splitSql(scanOf(input), file, { path: SPLIT_FILE, first }, asText(input)),
    headSql: headSql(input, file),
  };
}

function inPlace(input: Input, files: readonly TableFile[]): Reading {
  const [file] = files;
  const sql = scanSql(withFiles(scanOf(input), files), asText(input));
  if (!file || file.format === 'parquet') return { sql };
  return { sql, head: { path: file.path, gzip: file.gzip, skip: leadingLines(file) }, headSql: headSql(input, file) };
}

/** Cuts large files into ranges, and gives small ones to a mapper together. */
function listedSplits(input: Input, map: number, splitBytes: number) {
  const files = input.text.map(({ file }) => file);
  const isCut = (file: TableFile) => !file.gzip && leadingLines(file) <= 1 && file.bytes > splitBytes * SLOP;
  const whole = [files.filter((file) => !isCut(file)), input.parquet].flatMap((alike) =>
    packed(alike, weightOf, splitBytes),
  );
  const blockBytes = splitBytes * (sum(input.blocks.map(({ bytes }) => bytes)) / Math.max(1, inputBytes(input)));
  const blockRanges = input.blocks.flatMap(({ address, bytes }) => rangesOf(address, bytes, Math.max(blockBytes, MIB)));
  const readings = [
    ...files.filter(isCut).flatMap((file) =>
      rangesOf(file.path, file.bytes, splitBytes).map((range) => ({
        reading: lines(input, file, range.start === 0, [range]),
        bytes: lengthOf(range),
      })),
    ),
    ...whole.map(({ items, bytes }) => ({ reading: inPlace(input, items), bytes })),
    ...packed(blockRanges, lengthOf, blockBytes).map(({ items, bytes }) => ({ reading: blocks(input, items), bytes })),
  ];
  if (readings.length === 0) readings.push({ reading: nothing(input), bytes: 0 });
  return readings.map(({ reading, bytes }, i) => ({ split: splitOf(reading, map, i < KEY_PICKERS), bytes }));
}

const lengthOf = ({ start, end }: ByteRange) => end - start;

function rangesOf(path: string, bytes: number, splitBytes: number): ByteRange[] {
  const count = Math.max(1, Math.ceil(bytes / splitBytes - (SLOP - 1)));
  const edge = (i: number) => Math.ceil((bytes * i) / count);
  return Array.from({ length: count }, (_, i) => ({ path, start: edge(i), end: edge(i + 1) }));
}

/** Groups neighbours. An item joins a group if at least half of it fits, so even shares need no extra group. */
function packed<T>(items: readonly T[], sizeOf: (item: T) => number, most: number) {
  const groups: { items: T[]; bytes: number }[] = [];
  for (const item of items) {
    const last = groups.at(-1);
    if (last && last.bytes + sizeOf(item) / 2 <= most) {
      last.items.push(item);
      last.bytes += sizeOf(item);
    } else groups.push({ items: [item], bytes: sizeOf(item) });
  }
  return groups;
}

/** Hadoop feeds each file once, so one mapper serves all the maps that read it. */
async function fedSplits(inputs: readonly Input[], splitBytes: number, run: Run): Promise<Sharing> {
  const byAddress = new Map<string, { first: Split; later: Split }>();
  const add = (address: string, first: Split, later: Split) => {
    const known = byAddress.get(address);
    const both = (split: Split, earlier?: Split) => ({ ...split, reads: [...(earlier?.reads ?? []), ...split.reads] });
    byAddress.set(address, { first: both(first, known?.first), later: both(later, known?.later) });
  };
  for (const [map, input] of inputs.entries()) {
    const feeds = [
      ...input.text.map(({ address, file }) => ({ address, read: (first: boolean) => lines(input, file, first) })),
      ...input.blocks.map(({ address }) => ({ address, read: () => blocks(input) })),
    ];
    if (feeds.length === 0) feeds.push({ address: await emptyFile(run), read: () => nothing(input) });
    for (const [i, { address, read }] of feeds.entries()) {
      add(address, splitOf(read(true), map, i < KEY_PICKERS), splitOf(read(false), map, false));
    }
  }
  const fed = Object.fromEntries([...byAddress].map(([address, splits]) => [fileKey(address), splits]));
  return { input: { kind: 'fed', addresses: [...byAddress.keys()], splitBytes }, fed };
}

/** Hadoop starts one mapper for a file, even an empty one. */
function emptyFile({ folder, site }: Run): Promise<string> {
  const path = join(folder, 'empty.txt');
  writeFileSync(path, '');
  return site.upload(path);
}
