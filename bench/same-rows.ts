import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { duckdbString } from '../src/core/quote.ts';
import { withDuckDb } from './duckdb.ts';

/** CSV without a header: a file, or a folder of parts. */
export type Output = Readonly<{ path: string; delimiter?: string }>;

/** Peers round averages and quotients at other digits. Integers must match exactly. */
const TOLERANCE = 1e-6;

function filesOf({ path }: Output): string[] {
  if (statSync(path).isFile()) return [path];
  return readdirSync(path)
    .filter((name) => !/^[_.]/.test(name))
    .sort()
    .map((name) => join(path, name));
}

function readSql(output: Output): string | undefined {
  const files = filesOf(output).filter((file) => statSync(file).size > 0);
  const options = `header = false, all_varchar = true, quote = '"', escape = '"', skip = 0, nullstr = ['', '\\N']`;
  const source = `read_csv([${files.map(duckdbString)}], delim = ${duckdbString(output.delimiter ?? ',')}, ${options})`;
  return files.length > 0 ? `FROM ${source}` : undefined;
}

function sameCell(name: string): string {
  const [a, b] = [`a.${name}`, `b.${name}`];
  const near = `abs(try_cast(${a} AS DOUBLE) - try_cast(${b} AS DOUBLE)) <= ${TOLERANCE} + 1e-9 * abs(try_cast(${a} AS DOUBLE))`;
  return `(${a} IS NOT DISTINCT FROM ${b} OR coalesce(regexp_matches(${a} || ${b}, '[.eE]') AND ${near}, false))`;
}

/** The number of rows in two outputs that hold the same ones. Otherwise this throws, and says how they differ. */
export function requireSameRows(first: Output, second: Output, ordered: boolean): Promise<number> {
  return withDuckDb(async (workspace) => {
    const load = async (table: string, output: Output) => {
      const rows = readSql(output) ?? 'SELECT NULL AS column0 WHERE false';
      const names = (await workspace.rows(`DESCRIBE ${rows}`)).map(([name]) => String(name));
      const order = ordered ? '' : `ORDER BY ${names.map((name) => `try_cast(${name} AS DOUBLE), ${name}`)}`;
      await workspace.rows(`CREATE TABLE ${table} AS ${rows} ${order}`);
      const count = Number((await workspace.rows(`SELECT count(*) FROM ${table}`))[0]?.[0]);
      return { names, count, shape: `${count} rows of ${names.length} columns` };
    };
    const [a, b] = [await load('a', first), await load('b', second)];
    if (a.shape !== b.shape) throw new Error(`${b.shape} instead of ${a.shape}`);
    const differing = `SELECT a::VARCHAR, b::VARCHAR FROM a POSITIONAL JOIN b WHERE NOT (${a.names.map(sameCell).join(' AND ')})`;
    const [row] = await workspace.rows(`${differing} LIMIT 1`);
    if (row) throw new Error(`${row[1]} instead of ${row[0]}`);
    return a.count;
  });
}
