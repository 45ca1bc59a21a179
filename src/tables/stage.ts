import { basename } from 'node:path';
import { isHdfs } from '../core/addresses.ts';
import type { StagedTable } from '../core/report.ts';
import type { EngineName } from '../core/settings.ts';
import type { Workspace } from '../embedded/workspace.ts';
import type { Query, Scan } from '../plan/plan.ts';
import type { TableFile } from '../plan/table-source.ts';
import { readCopy, writeCopy } from './copy.ts';
import { withFiles } from './description.ts';
import { Storage } from './files/storage.ts';
import { inspectLines } from './line-safety.ts';
import { replaceScans } from './replace-scans.ts';
import { readColumnsOf } from './sql/rows.ts';

export type Reader = EngineName;

let scratchFiles = 0;
const newPath = (workspace: Workspace, extension: string) =>
  workspace.scratchPath(`staged-${scratchFiles++}.${extension}`);

/** Gives a query whose files `reader` can read in place, converting only the tables where it cannot. */
export async function stageQuery(reader: Reader, query: Query, workspace: Workspace) {
  const tables = new Map<string, StagedTable>();
  const stagedQuery = await replaceScans(query, async (original) => {
    const { scan, staged } = await stageFor(reader, original, workspace);
    if (staged)
      tables.set(staged.table, { ...staged, timeMs: staged.timeMs + (tables.get(staged.table)?.timeMs ?? 0) });
    return scan;
  });
  return { query: stagedQuery, staged: [...tables.values()] };
}

export async function stageFor(
  reader: Reader,
  scan: Scan,
  workspace: Workspace,
): Promise<{ scan: Scan; staged?: StagedTable }> {
  const start = performance.now();
  const storage = new Storage(scan.table.source.cluster, workspace.signal);
  const { files } = scan.table.source;
  const { mustConvert, inspected = files } = reader === 'duckdb' ? {} : await inspectFor(reader, scan, storage);
  const remote = files.find(({ path, format }) => isHdfs(path) && !readsRemote(reader, format));
  const reason = mustConvert ?? firstReason(files, ({ irregular }) => irregular) ?? (remote && 'downloaded from HDFS');
  if (!reason) return { scan: { ...scan, table: withFiles(scan.table, inspected) } };

  const localFiles: TableFile[] = [];
  for (const file of files) localFiles.push(await makeLocal(scan, file, storage, workspace));
  let staged = { ...scan, table: withFiles(scan.table, localFiles) };
  if (mustConvert) {
    const path = newPath(workspace, 'parquet');
    await writeCopy(staged, path, workspace);
    staged = readCopy(scan, staged, path);
  }
  return { scan: staged, staged: { table: scan.table.name, reason, timeMs: Math.round(performance.now() - start) } };
}

const readsRemote = (reader: Reader, format: TableFile['format']) =>
  reader === 'spark' || (reader === 'hadoop' && format !== 'parquet');

function firstReason(files: readonly TableFile[], reasonOf: (file: TableFile) => string | undefined) {
  const file = files.find(reasonOf);
  return file && `${basename(file.path)} has ${reasonOf(file)}`;
}

/** Either why an engine that reads line by line needs a Parquet copy, or the files with what was learnt of them. */
type Inspection = Readonly<{ mustConvert?: string; inspected?: readonly TableFile[] }>;

async function inspectFor(reader: Reader, scan: Scan, storage: Storage): Promise<Inspection> {
  const { files } = scan.table.source;
  const isSpark = reader === 'spark';
  const misread = isSpark && readColumnsOf(scan).find(({ reading }) => reading.notForSpark)?.reading.notForSpark;
  if (misread && files.length > 0) return { mustConvert: `Spark would misread ${misread}` };
  const known = firstReason(
    files,
    (file) => file.irregular ?? file.unsplittable ?? (isSpark ? sparkLimit(file) : undefined),
  );
  if (known) return { mustConvert: known };
  const inspected: TableFile[] = [];
  for (const file of files) {
    // Fetching a remote file to look through it would defeat reading it in place.
    const isSkipped = file.format === 'parquet' || isHdfs(file.path);
    const { hazard, regular, ascii } = isSkipped ? {} : await inspectLines(file, storage, isSpark && !file.checked);
    if (hazard) return { mustConvert: firstReason([file], () => hazard) };
    inspected.push(file.csv && regular ? { ...file, csv: { ...file.csv, regular, ascii, blankRows: false } } : file);
  }
  return { inspected };
}

function sparkLimit({ path, csv }: TableFile): string | undefined {
  if (/^[._]|:|\._COPYING_$/.test(basename(path))) return 'a name that Spark passes over';
  return csv && csv.leadingLines > (csv.header === undefined ? 0 : 1) ? 'lines above its first row to skip' : undefined;
}

async function makeLocal(scan: Scan, file: TableFile, storage: Storage, workspace: Workspace): Promise<TableFile> {
  if (file.irregular)
    return (await import('./rewrite.ts')).rewrite(scan, file, newPath(workspace, 'csv'), workspace.signal);
  if (!isHdfs(file.path)) return file;
  const path = newPath(workspace, file.gzip ? `${file.format}.gz` : file.format);
  await storage.download(file.path, path);
  return { ...file, path, stamp: undefined };
}
