import { resolve } from 'node:path';
import { InputError } from '../core/errors.ts';
import type { TableNote } from '../core/report.ts';
import type { Settings } from '../core/settings.ts';
import type { Workspace } from '../embedded/workspace.ts';
import type { Query, Scan } from '../plan/plan.ts';
import type { Table } from '../plan/table.ts';
import { scansOf } from '../plan/walk.ts';
import { withFiles } from './description.ts';
import { checkBadRowsFile } from './destination.ts';
import { pruneFiles } from './prune.ts';
import { replaceScans } from './replace-scans.ts';
import { readColumnsOf } from './sql/rows.ts';

/** `columnar` allows columnar copies, which only a lone DuckDB query in a long-lived process should use. */
export type PrepareOptions = Readonly<{ settings: Settings; workspace: Workspace; columnar: boolean }>;

/** Settles which files a query reads, the same for all engines, and throws what is known to be wrong with them. */
export async function prepareScans(planned: Query, { settings, workspace, columnar }: PrepareOptions) {
  const pruned = await replaceScans(planned, (scan) => pruneFiles(scan, planned.plan, workspace));
  const scans = scansOf(pruned.plan);
  scans.forEach(throwFaults);
  const tables = tablesRead(scans);
  const notes = new Map(tables.flatMap(badRowsNote).map((note) => [note.table, note]));
  for (const path of new Set([...notes.values()].flatMap(({ badRowsFile }) => badRowsFile ?? []))) {
    const sharing = tables.filter(({ name }) => notes.get(name)?.badRowsFile === path);
    await checkBadRowsFile(path, tables, settings);
    await (await import('./bad-rows.ts')).saveBadRows(sharing, path, workspace.signal);
  }
  if (!columnar || settings.cache === false) return { query: pruned, notes: [...notes.values()] };

  const { throughCopy } = await import('./columnar.ts');
  const query = await replaceScans(pruned, async (scan) => {
    const { name } = scan.table;
    const cached = await throughCopy(scan, workspace);
    if (cached) notes.set(name, { ...notes.get(name), table: name, cached: true });
    return cached ?? scan;
  });
  return { query, notes: [...notes.values()] };
}

function throwFaults(scan: Scan): void {
  const fault =
    scan.table.source.files.find((file) => file.fault)?.fault ??
    readColumnsOf(scan).find(({ reading }) => reading.fault)?.reading.fault;
  if (fault) throw new InputError(fault);
}

/** Each table once, with every file that some scan reads. */
function tablesRead(scans: readonly Scan[]): Table[] {
  const tables = new Map<string, Table>();
  for (const { table } of scans) {
    const files = new Set([...(tables.get(table.name)?.source.files ?? []), ...table.source.files]);
    tables.set(table.name, withFiles(table, [...files]));
  }
  return [...tables.values()];
}

function badRowsNote({ name, source: { files, options } }: Table): TableNote[] {
  const badRows = files.reduce((sum, file) => sum + (file.badRows ?? 0), 0);
  return options?.badRows ? [{ table: name, badRows, badRowsFile: resolve(options.badRows) }] : [];
}
