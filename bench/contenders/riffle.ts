import { mkdtempSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { cachePath, packagePath } from '../../src/core/paths.ts';
import type { EngineName, Settings } from '../../src/core/settings.ts';
import type { Field } from '../../src/core/types.ts';
import type { TableFile } from '../inputs/dataset.ts';
import { DUPLICATES_DATE, type Workload } from '../workloads.ts';
import { type Contender, runWhole, workerPath, workerRunner } from './contender.ts';

export const RIFFLE = [process.execPath, packagePath('dist', 'lib', 'riffle.cjs')];

/** Tells Riffle what the peers are told: each table's layout and types. */
export const settingsFor = (tables: readonly TableFile[]): Settings => ({
  tables: Object.fromEntries(
    tables.map(({ name, header = false, ...table }) => [name, table.format === 'csv' ? { ...table, header } : table]),
  ),
});

export async function writeSettings(tables: readonly TableFile[], scratch: string): Promise<string> {
  const path = join(scratch, 'riffle.yaml');
  const spell = (key: string, value: unknown) =>
    key === 'columns' ? (value as Field[]).map(({ name, type }) => `${name} ${type}`).join(', ') : value;
  await writeFile(path, JSON.stringify(settingsFor(tables), spell));
  return path;
}

/** Keeps the benchmark's columnar copies out of the user's own cache. */
export const OWN_CACHE = { RIFFLE_CACHE_DIR: cachePath('bench', 'cache') };

async function argumentsFor({ kind, sql, data, folder }: Workload, scratch: string): Promise<string[]> {
  if (folder) return ['query', sql, '--data', folder];
  const tables = (await data()).text;
  const paths = tables.map(({ path }) => path);
  if (kind === 'rank') return ['rank', ...paths];
  if (kind === 'duplicates') return ['duplicates', DUPLICATES_DATE, '--from', ...paths];
  return ['query', sql, '--config', await writeSettings(tables, scratch)];
}

/** The command, as a whole process. On `duckdb` each run has an empty cache, so each is a first read. */
export const cli = (engine: EngineName, { oneCore = false } = {}): Contender => ({
  name: `Riffle ${engine}, command${oneCore ? ', one core' : ''}`,
  async start(workload, scratch) {
    const argv = [...RIFFLE, ...(await argumentsFor(workload, scratch)), '--engine', engine, '--format', 'csv'];
    return {
      run(output, signal) {
        const env = engine === 'duckdb' ? { RIFFLE_CACHE_DIR: mkdtempSync(join(scratch, 'cache-')) } : {};
        return runWhole({ argv: [...argv, '--no-header', '-o', output], cwd: scratch, env, oneCore }, signal);
      },
    };
  },
});

export const library = (engine: EngineName): Contender => ({
  name: `Riffle ${engine}, library`,
  async start({ kind, sql, data }) {
    const tables = (await data()).text;
    const paths = tables.map(({ path }) => path);
    const request = { settings: settingsFor(tables), engine, kind, sql, paths, date: DUPLICATES_DATE };
    return workerRunner({ argv: [process.execPath, workerPath('library.mjs')], env: OWN_CACHE }, request, true);
  },
});
