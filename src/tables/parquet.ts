import { randomUUID } from 'node:crypto';
import { writeFile } from 'node:fs/promises';
import { isHdfs } from '../core/addresses.ts';
import { duckdbPaths } from '../core/duckdb-paths.ts';
import { InputError, messageOf } from '../core/errors.ts';
import { arrayOf, decimal, isInteger, parseType, type SqlType } from '../core/types.ts';
import type { Workspace } from '../embedded/workspace.ts';
import type { TableFile } from '../plan/table-source.ts';
import { type Description, withGivenType } from './description.ts';
import type { Reading } from './files/contents.ts';
import type { Storage } from './files/storage.ts';
import { readParquet } from './sql/duckdb-readers.ts';
import { nameKey } from './text/header.ts';
import type { ColumnSpec, DescribedColumn } from './values/profile.ts';

/** Roughly how many times larger a table is as text. */
const TEXT_RATIO = 4;

/** DuckDB's types that Spark's names do not cover. */
const NEAREST: Readonly<Record<string, SqlType>> = {
  VARCHAR: 'string',
  UTINYINT: 'smallint',
  USMALLINT: 'int',
  UINTEGER: 'bigint',
  UBIGINT: decimal(20, 0),
  TIMESTAMP_NS: 'timestamp',
  'TIMESTAMP WITH TIME ZONE': 'timestamp',
};

function typeOf(stored: string): SqlType | undefined {
  if (!stored.endsWith('[]')) return NEAREST[stored] ?? parseType(stored);
  const element = stored.includes('TIME ZONE') ? undefined : typeOf(stored.slice(0, -2));
  return element && arrayOf(element);
}

/** Reads the columns and row counts of Parquet files from their footers. */
export async function surveyParquet(
  files: readonly TableFile[],
  { name, options, storage }: Reading,
  declared: readonly ColumnSpec[] | undefined,
  workspace: Workspace,
): Promise<Description> {
  const paths: string[] = [];
  for (const file of files.filter(({ fault }) => !fault)) {
    paths.push(isHdfs(file.path) ? await saveFooter(file, storage, workspace) : file.path);
  }
  const ask = (sql: string) =>
    workspace.rows(sql).catch((cause) => {
      workspace.signal.throwIfAborted();
      const message = `Table ${name} cannot be read as Parquet: ${messageOf(cause).split('\n')[0]}`;
      throw new InputError({ code: 'bad-parquet', message, cause });
    });
  const stored = (await ask(`DESCRIBE FROM ${readParquet(paths)}`)).map(([key, type]) => ({
    key: `${key}`,
    type: `${type}`,
  }));
  const [[rows] = []] = await ask(`SELECT sum(num_rows) FROM parquet_file_metadata(${duckdbPaths(paths)})`);
  const unusual =
    await ask(`SELECT lower(name) FROM parquet_schema(${duckdbPaths(paths)}) WHERE column_id > 0 GROUP BY ALL
    HAVING count(DISTINCT (name, type, converted_type, scale, precision)) > 1 OR count(DISTINCT file_name) < ${paths.length}
      OR bool_or(logical_type LIKE '%NANOS=Nano%')`);
  const isUnusual = new Set(unusual.flat());

  const columns = (declared ?? stored.map(({ key }): ColumnSpec => ({ name: key, key }))).map(
    (spec): DescribedColumn => {
      const found =
        stored.find(({ key }) => key === spec.key) ?? stored.find(({ key }) => nameKey(key) === nameKey(spec.key));
      if (!found)
        throw new InputError({ code: 'bad-header', message: `${files[0]?.path} has no column ${spec.name}.` });
      const own = typeOf(found.type);
      const { type = own ?? 'string', required } = withGivenType(spec, options);
      const isPortable =
        own && (own === type || own === 'string' || isInteger(own)) && !isUnusual.has(found.key.toLowerCase());
      const pattern = type === 'date' ? options.dateFormat : type === 'timestamp' ? options.timestampFormat : undefined;
      const notForSpark = isPortable ? undefined : `the Parquet type of column ${spec.name}`;
      const reading = { key: found.key, typed: own === type, required, notForSpark, pattern };
      return { name: spec.name, type, reading };
    },
  );
  const bytes = files.reduce((sum, file) => sum + file.bytes, 0) * TEXT_RATIO;
  return { columns, files, rows: Number(rows), bytes };
}

/** A footer alone is enough of a Parquet file to describe it. */
async function saveFooter({ path, bytes }: TableFile, storage: Storage, workspace: Workspace): Promise<string> {
  const trailer = await storage.readRange(path, Math.max(0, bytes - 8), 8);
  if (trailer.toString('latin1', 4) !== 'PAR1') {
    throw new InputError({ code: 'bad-parquet', message: `${path} is not a whole Parquet file.` });
  }
  const length = Math.min(bytes, trailer.readUInt32LE() + 8);
  const footer = await storage.readRange(path, bytes - length, length);
  const saved = workspace.scratchPath(`${randomUUID()}.parquet`);
  await writeFile(saved, Buffer.concat([Buffer.from('PAR1'), footer]));
  return saved;
}
