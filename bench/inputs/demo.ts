import { join } from 'node:path';
import { packagePath } from '../../src/core/paths.ts';
import { Riffle } from '../../src/index.ts';
import type { Dataset } from './dataset.ts';

export const DEMO_FOLDER = packagePath('demo', 'data');

/** The tables of the demo that the templates read. */
export async function demoTables(): Promise<Dataset> {
  const riffle = new Riffle({ data: DEMO_FOLDER });
  const tables = await riffle.tables({ names: ['rating', 'users'] }).finally(() => riffle.close());
  const text = tables.map(
    ({ name, columns }) =>
      ({ name, columns, path: join(DEMO_FOLDER, `${name}.csv`), format: 'csv', header: true }) as const,
  );
  return { text, parquet: [] };
}
