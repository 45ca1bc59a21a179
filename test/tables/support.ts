import { join } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { parseType } from '../../src/core/types.ts';
import { type EngineName, Riffle, type Settings, type TableOptions } from '../../src/index.ts';
import { folderWith } from '../support/files.ts';

export type Case = {
  /** The text of `t.csv`, or several files by name. */
  files: string | Buffer | Record<string, string | Buffer>;
  /** Declared columns, such as `k string; n int`. */
  columns?: string;
  options?: TableOptions;
  sql?: string;
  rows?: unknown[][];
  types?: string;
  /** Must match the message followed by the hint. */
  error?: RegExp;
  /** The engines that need a converted copy. */
  staged?: EngineName[];
};

export const ALL: EngineName[] = ['duckdb', 'pipes', 'hadoop', 'spark'];
export const LINE_READERS = ALL.slice(1);

export const columnsOf = (text: string) =>
  text.split('; ').map((column) => {
    const [name, type, required] = column.split(' ');
    return { name, type: parseType(type), required: required === 'required' };
  });

export function open(settings: Settings) {
  const riffle = new Riffle(settings);
  onTestFinished(() => riffle.close());
  return riffle;
}

export async function ask(riffle, sql: string) {
  const result = await riffle.query(sql);
  try {
    return { rows: await result.toArray(), columns: result.columns, tables: result.tables };
  } finally {
    await result.close();
  }
}

const sorted = (rows) => rows.map((row) => JSON.stringify(row)).sort();

/**
 * Runs a case on one engine, and checks its rows or its error, and whether it was read in place.
 * `publish` copies each file to where `settings` say that the data is.
 */
export async function check(given: Case, engine: EngineName, settings: Settings = {}, publish?) {
  const isOneFile = typeof given.files === 'string' || Buffer.isBuffer(given.files);
  const files = isOneFile ? { 't.csv': given.files } : given.files;
  const folder = folderWith(files);
  for (const path of Object.keys(files)) await publish?.(path, join(folder, path));
  const t = { ...given.options, ...(given.columns && { columns: columnsOf(given.columns) }) };
  if (t.path) t.path = join(folder, t.path);
  if (t.badRows) t.badRows = join(folderWith(), t.badRows);
  const riffle = open({ data: folder, tables: { t }, ...settings });
  const running = riffle.compare(given.sql ?? 'SELECT * FROM t', { engines: [engine], trace: false });
  if (given.error) {
    const error = await running.then(({ report }) => report.result.rows).catch((thrown) => thrown);
    expect(error).toMatchObject({ name: 'InputError' });
    expect(`${error.message} ${error.hint}`).toMatch(given.error);
    return;
  }
  const { report, result } = await running;
  await result.close();
  expect(sorted(report.result.rows)).toEqual(sorted(given.rows));
  if (given.types) expect(report.result.columns.map(({ type }) => type).join(' ')).toBe(given.types);
  const staged = new Set(report.runs[engine].staged.map(({ table }) => table));
  expect([...staged]).toEqual(given.staged?.includes(engine) ? ['t'] : []);
}
