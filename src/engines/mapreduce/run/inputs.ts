import { mkdtempSync, readFileSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { present } from '../../../core/errors.ts';
import type { StagedTable } from '../../../core/report.ts';
import type { Scan } from '../../../plan/plan.ts';
import type { TableFile } from '../../../plan/table-source.ts';
import { outputOf } from '../../../plan/walk.ts';
import { leadingLines, scanSql, stageFor } from '../../../tables/index.ts';
import { type Deferral, deferralsIn } from '../../duckdb/convert-late.ts';
import type { SiteFile } from '../site.ts';
import type { Branch, Source } from '../stages/job.ts';
import { writeBlocks } from '../task/blocks.ts';
import { withFile } from '../task/io.ts';
import { SPLIT } from '../task/spec.ts';
import { blockLine } from '../task/wire.ts';
import { partsOf, type Run } from './run.ts';

export type TextFile = SiteFile & Readonly<{ file: TableFile }>;

/** A source's files, by how a mapper reads them. Parquet files remain only on a shared disk. */
export type Input = Readonly<{
  source: Source;
  text: readonly TextFile[];
  parquet: readonly TableFile[];
  blocks: readonly SiteFile[];
  /** The columns that the mappers read as text, and where in their plan they convert each. */
  deferrals: readonly Deferral[];
}>;

/** How much a compressed byte stands for, in sizing tasks. */
const EXPANSION = 4;

export const weightOf = ({ bytes, gzip, format }: TableFile) => bytes * (gzip || format === 'parquet' ? EXPANSION : 1);

export const sum = (numbers: readonly number[]) => numbers.reduce((a, b) => a + b, 0);

export const inputBytes = ({ text, parquet, blocks }: Input) =>
  sum([
    ...text.map(({ file }) => weightOf(file)),
    ...parquet.map(weightOf),
    ...blocks.map(({ bytes }) => bytes * EXPANSION),
  ]);

export const withFiles = (scan: Scan, files: readonly TableFile[]): Scan => ({
  ...scan,
  table: { ...scan.table, source: { ...scan.table.source, files } },
});

export function scanOf({ source }: Input): Scan {
  return present(source.kind === 'table' ? source.scan : undefined, 'the table of a file');
}

export async function openInput({ source, plan }: Branch, run: Run): Promise<Input> {
  const none = { source, text: [], parquet: [], blocks: [], deferrals: [] };
  if (source.kind === 'values') return none;
  if (source.kind === 'job') return { ...none, blocks: partsOf(source.name, run) };
  const { sharesDisk } = run.site;
  const scan = sharesDisk ? await onThisDisk(source.scan, run) : source.scan;
  const { files } = scan.table.source;
  const isText = (file: TableFile) => file.format !== 'parquet' && (sharesDisk || canBeFed(file));
  const upload = async (file: TableFile) => ({ file, bytes: file.bytes, address: await run.site.upload(file.path) });
  const text = await Promise.all(files.filter(isText).map(upload));
  const others = files.filter((file) => !isText(file));
  if (sharesDisk || others.length === 0) {
    const ofSplit = deferralsIn(plan, new Set()).filter((deferral) => deferral.scan.table.name === SPLIT);
    return { ...none, text, parquet: others, deferrals: ofSplit.map((deferral) => ({ ...deferral, scan })) };
  }
  return { ...none, text, blocks: [await stageBlocks(withFiles(source.scan, others), run)] };
}

/** A table is listed once, with its first reason and all its time. */
function noteStaged(entry: StagedTable, { staged }: Run): void {
  const earlier = staged.find(({ table }) => table === entry.table);
  if (earlier) staged[staged.indexOf(earlier)] = { ...earlier, timeMs: earlier.timeMs + entry.timeMs };
  else staged.push(entry);
}

/** The scan with any files on HDFS downloaded. For a job on this machine, that counts as staging the table. */
export async function onThisDisk(original: Scan, run: Run): Promise<Scan> {
  const { scan, staged } = await stageFor('duckdb', original, run.workspace);
  if (staged && run.site.sharesDisk) noteStaged(staged, run);
  return scan;
}

/** Hadoop skips hidden names, picks a codec by a name's ending, and could cut a file within its title lines. */
function canBeFed(file: TableFile): boolean {
  const name = basename(file.path);
  const endsRight = file.gzip ? name.endsWith('.gz') : !/\.(gz|bz2|deflate|snappy|lz4|zst|lzo|passthrough)$/.test(name);
  return endsRight && !/^[_.]|:/.test(name) && leadingLines(file) <= 1;
}

/** Converts files that Hadoop cannot feed as lines into the form of a job's output. */
async function stageBlocks(scan: Scan, run: Run): Promise<SiteFile> {
  const started = performance.now();
  const folder = mkdtempSync(join(run.folder, 'staged-'));
  const rows = { sql: scanSql(await onThisDisk(scan, run)), columns: outputOf(scan) };
  const lines = (await writeBlocks(run.workspace, rows, join(folder, 'blocks'))).map(({ path }) => path);
  const path = join(folder, 'table.txt');
  let bytes = 0;
  withFile(path, 'w', (to) => {
    for (const block of lines) {
      const line = blockLine(readFileSync(block));
      writeFileSync(to, line);
      bytes += line.length;
    }
  });
  const address = await run.site.upload(path);
  const reason = 'Hadoop cannot feed its files to tasks as lines';
  noteStaged({ table: scan.table.name, reason, timeMs: Math.round(performance.now() - started) }, run);
  return { address, bytes };
}
