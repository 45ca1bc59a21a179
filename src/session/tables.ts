import { asRiffleError, type ErrorReport, InputError, spellingHint } from '../core/errors.ts';
import type { Field, Row } from '../core/types.ts';
import type { Query } from '../plan/plan.ts';
import type { Table } from '../plan/table.ts';
import { openCatalog, scanOfAll, TableRevised } from '../tables/index.ts';
import { runOn } from './execute.ts';
import { readRows } from './output/rows.ts';
import { prepare } from './planning.ts';
import type { Run, RunOptions } from './run.ts';

export type TablesOptions = RunOptions &
  Readonly<{
    /** Every table by default. */
    names?: readonly string[];
    /** How many first rows to read; 5 by default. */
    rows?: number;
  }>;

export type TableInfo = Readonly<{
  name: string;
  columns: readonly Field[];
  /** The first rows, as a query will see them. */
  rows: readonly Row[];
  files: number;
  /** The files' size on disk. */
  bytes: number;
  estimatedRows: number;
  error?: ErrorReport;
}>;

export async function describeTables(run: Run, { names, rows = 5 }: TablesOptions): Promise<TableInfo[]> {
  const catalog = openCatalog(run.settings, run.workspace);
  const known = await catalog.names();
  const described: TableInfo[] = [];
  for (const name of names ?? known) {
    let info: TableInfo = { name, columns: [], rows: [], files: 0, bytes: 0, estimatedRows: 0 };
    try {
      const table = await catalog.table(name);
      if (!table) {
        const hint = spellingHint(name, known, 'Tables');
        throw new InputError({ code: 'unknown-table', message: `There is no table "${name}".`, hint });
      }
      const { files } = table.source;
      const bytes = files.reduce((total, file) => total + file.bytes, 0);
      info = { ...info, columns: table.columns, files: files.length, bytes, estimatedRows: Math.round(table.rows) };
      described.push({ ...info, rows: rows > 0 ? await firstRows(table, Math.trunc(rows), run) : [] });
    } catch (error) {
      run.workspace.signal.throwIfAborted();
      if (error instanceof TableRevised) throw error;
      described.push({ ...info, error: asRiffleError(error).toJSON() });
    }
  }
  return described;
}

async function firstRows(table: Table, limit: number, run: Run): Promise<Row[]> {
  const input = scanOfAll(table);
  const query: Query = {
    plan: { kind: 'sort', input, keys: [], offset: 0, limit },
    outputs: input.columns.map(({ column }) => ({ name: column.name, column })),
  };
  const prepared = await prepare(query, run);
  const { relation } = await runOn('duckdb', prepared, run, false);
  return readRows(run.workspace, table.columns, relation).catch(prepared.fail);
}

/** The tables that can be opened. */
export async function readableTables({ settings, workspace }: Run): Promise<Table[]> {
  const catalog = openCatalog(settings, workspace);
  const tables: (Table | undefined)[] = [];
  for (const name of await catalog.names()) tables.push(await catalog.table(name).catch(() => undefined));
  return tables.filter((table) => table !== undefined);
}
