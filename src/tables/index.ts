import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { parse } from 'yaml';
import { InputError } from '../core/errors.ts';
import { duckdbString } from '../core/quote.ts';
import type { StagedTable, TableNote } from '../core/report.ts';
import type { Settings } from '../core/settings.ts';
import { parseType } from '../core/types.ts';
import type { Workspace } from '../embedded/workspace.ts';
import { aliasOf } from '../plan/expr.ts';
import type { Query, Scan } from '../plan/plan.ts';
import type { Catalog } from '../plan/table.ts';

export { type Split, scanSql, splitSql } from './read-sql.ts';

export function openCatalog({ data = '.', tables = {} }: Settings, workspace: Workspace): Catalog {
  const paths = new Map(readdirSync(data).map((name) => [name.split('.')[0] ?? '', resolve(data, name)]));
  const schemas = paths.delete('schemas') ? parse(readFileSync(join(data, 'schemas.yaml'), 'utf8')) : {};
  for (const [name, { path }] of Object.entries(tables)) if (path) paths.set(name, resolve(String(path)));
  return {
    names: async () => [...paths.keys()],
    async table(wanted) {
      const name = wanted.toLowerCase();
      const root = paths.get(name);
      if (!root) return undefined;
      const listed = statSync(root).isFile() ? [root] : readdirSync(root).map((file) => join(root, file));
      const files = listed.map((path) => ({
        path,
        bytes: statSync(path).size,
        format: 'csv' as const,
        gzip: path.endsWith('.gz'),
      }));
      const fields = schemas[name]
        ? Object.entries(schemas[name])
        : await workspace.rows(`DESCRIBE FROM read_csv(${duckdbString(listed[0] ?? '')})`);
      const columns = fields.map(([name, type]) => ({ name: String(name), type: parseType(String(type)) ?? 'string' }));
      const bytes = files.reduce((sum, file) => sum + file.bytes, 0);
      return { name, columns, rows: Math.ceil(bytes / 40), bytes, source: { files } };
    },
  };
}

export type PrepareOptions = Readonly<{ settings: Settings; workspace: Workspace; columnar: boolean }>;
export async function prepareScans(query: Query, _: PrepareOptions): Promise<{ query: Query; notes: TableNote[] }> {
  return { query, notes: [] };
}

export type Reader = 'duckdb' | 'pipes' | 'hadoop' | 'spark';
export async function stageFor(_r: Reader, scan: Scan, _w: Workspace): Promise<{ scan: Scan; staged?: StagedTable }> {
  return { scan };
}

export async function stageQuery(_: Reader, query: Query, _w: Workspace) {
  return { query, staged: [] as StagedTable[] };
}

export type SparkRead = Readonly<{
  format: 'csv' | 'json' | 'parquet' | 'text';
  paths: readonly string[];
  schema?: string;
  options: Readonly<Record<string, string>>;
  where?: string;
  select: readonly string[];
}>;

export function sparkReads({ table, columns }: Scan): SparkRead[] {
  return [
    {
      format: 'csv',
      paths: table.source.files.map(({ path }) => `file:${path}`),
      schema: table.columns.map(({ type }, i) => `f${i} ${type}`).join(', '),
      options: { header: 'true', escape: '"', mode: 'FAILFAST', nullValue: '\uffff' },
      select: columns.map(({ column, field }) => `f${field} AS ${aliasOf(column)}`),
    },
  ];
}

export class TableRevised extends InputError {}
export const mayBeRevised = (_: Query) => false;
export const explainError = async (error: unknown, _s: readonly Scan[], _w: Workspace): Promise<unknown> => error;
export async function clearCache(): Promise<void> {}
export const cacheUsage = async () => ({ folder: '', files: 0, bytes: 0 });
export async function settleCache(): Promise<void> {}
