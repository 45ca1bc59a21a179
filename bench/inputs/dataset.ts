import { existsSync } from 'node:fs';
import { mkdir, readFile, rename, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { present } from '../../src/core/errors.ts';
import { cachePath } from '../../src/core/paths.ts';
import { duckdbString } from '../../src/core/quote.ts';
import { type Field, parseType } from '../../src/core/types.ts';
import type { Workspace } from '../../src/embedded/workspace.ts';
import { withDuckDb } from '../duckdb.ts';

/** A table's file, alone in its folder as Hive needs it. Delimited text has no quotes. */
export type TableFile = Readonly<{
  name: string;
  path: string;
  format: 'csv' | 'jsonl' | 'parquet';
  delimiter?: string;
  header?: boolean;
  columns: readonly Field[];
}>;

/** The same rows as text and as Parquet. */
export type Dataset = Readonly<{ text: readonly TableFile[]; parquet: readonly TableFile[] }>;

/** A table to generate: a DuckDB query, and its delimiter. Without one it is JSON Lines. */
export type Recipe = Readonly<{ name: string; sql: string; delimiter?: string }>;

/** Raise this when a recipe changes. */
const VERSION = 1;

async function writeTable({ name, sql, delimiter }: Recipe, draft: string, workspace: Workspace) {
  const format = delimiter ? ('csv' as const) : ('jsonl' as const);
  const [text, parquet] = [join(name, `${name}.${delimiter === '\t' ? 'tsv' : format}`), `${name}.parquet`];
  const options = delimiter
    ? `FORMAT csv, HEADER false, QUOTE '', DELIMITER ${duckdbString(delimiter)}`
    : 'FORMAT json';
  const stored = `FROM read_parquet(${duckdbString(join(draft, parquet))})`;
  await mkdir(join(draft, name));
  await workspace.rows(`COPY (${sql}) TO ${duckdbString(join(draft, parquet))}`);
  await workspace.rows(`COPY (${stored}) TO ${duckdbString(join(draft, text))} (${options})`);
  const columns = (await workspace.rows(`DESCRIBE ${stored}`)).map(([column, type]) => ({
    name: String(column),
    type: present(parseType(String(type).replace('VARCHAR', 'string')), `type ${type}`),
  }));
  return { name, format, delimiter, columns, text, parquet };
}

/** Generates a dataset into the cache folder, unless it is there. `recipes` gets a folder for files of its own. */
export async function dataset(
  name: string,
  recipes: (scratch: string) => Promise<Recipe[]> | Recipe[],
): Promise<Dataset> {
  const folder = cachePath('bench', `inputs-v${VERSION}`, name);
  const tables: Awaited<ReturnType<typeof writeTable>>[] = [];
  if (!existsSync(folder)) {
    console.error(`Generating ${name}`);
    const draft = `${folder}.draft`;
    await rm(draft, { recursive: true, force: true });
    await mkdir(draft, { recursive: true });
    await withDuckDb(async (workspace) => {
      for (const recipe of await recipes(workspace.scratchPath()))
        tables.push(await writeTable(recipe, draft, workspace));
    });
    await writeFile(join(draft, 'tables.json'), JSON.stringify(tables));
    await rename(draft, folder);
  }
  const stored: typeof tables = JSON.parse(await readFile(join(folder, 'tables.json'), 'utf8'));
  return {
    text: stored.map(({ text, parquet, ...table }) => ({ ...table, path: join(folder, text) })),
    parquet: stored.map(({ name, columns, parquet }) => ({
      name,
      columns,
      format: 'parquet',
      path: join(folder, parquet),
    })),
  };
}
