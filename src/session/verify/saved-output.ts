// Reads what Hive wrote: `hive -e` prints tabs and `NULL`; INSERT OVERWRITE DIRECTORY writes Ctrl-A and `\N`.
import { resolve } from 'node:path';
import { duckdbPaths } from '../../core/duckdb-paths.ts';
import { InputError, messageOf } from '../../core/errors.ts';
import { duckdbString } from '../../core/quote.ts';
import { digitsOf, type Field, isArray, isDecimal, isInteger, type SqlType } from '../../core/types.ts';
import type { Workspace } from '../../embedded/workspace.ts';
import { duckdbType } from '../../functions/index.ts';
import { storeRows } from '../output/rows.ts';
import type { Side } from '../verdict/side.ts';
import type { SavedOutput } from './files.ts';
import { isRowOf, restoreMarkers } from './settle.ts';

/** The saved rows; or, when they cannot be this query's whatever its values, why not. */
export type Saved = Readonly<{ side: Side; mismatch?: undefined } | { side?: undefined; mismatch: string }>;

const MAX_LINE_BYTES = 2 ** 24;

/** Reads the files, and gives the function that makes rows of them once an engine's result is there. */
export async function loadSavedOutput(
  output: SavedOutput,
  columns: readonly Field[],
  workspace: Workspace,
): Promise<(result: Side) => Promise<Saved>> {
  const { path } = output;
  const marker = await storeFields(output, columns, workspace).catch((error) => {
    workspace.signal.throwIfAborted();
    const [fault] = messageOf(error)
      .replace(/^[\w ]+ Error: /, '')
      .split(/\n+Possible/);
    throw new InputError({
      code: 'bad-saved-output',
      message: `Cannot read ${path}: ${fault?.replace(/\s*\n\s*/g, '; ')}`,
      cause: error,
    });
  });
  await refuseBoxes(path, workspace);
  return async (result) => {
    await dropHeader(columns, result, workspace);
    const saved = await storeValues(path, columns, workspace);
    if (!saved.side || marker === undefined) return saved;
    return { side: await restoreMarkers(saved.side, result, { columns, marker }, workspace) };
  };
}

async function storeValues(path: string, columns: readonly Field[], workspace: Workspace): Promise<Saved> {
  const [[width] = []] = await workspace.rows(
    `SELECT len(fields) FROM saved_fields WHERE len(fields) <> ${columns.length} LIMIT 1`,
  );
  if (width !== undefined)
    return { mismatch: `${path} has a row of ${width} columns, but the query gives ${columns.length}.` };
  const texts = columns.map(({ type }, i) =>
    type === 'string' ? `fields[${i + 1}]` : `nullif(nullif(fields[${i + 1}], ''), 'NULL')`,
  );
  const values = columns.map(({ type }, i) => valueSql(texts[i] as string, type));
  const faults = columns.map((_, i) => `WHEN ${texts[i]} IS NOT NULL AND ${values[i]} IS NULL THEN ${i}`);
  const faulty = `SELECT CASE ${faults.join(' ')} END AS place, fields[place + 1] FROM saved_fields WHERE place IS NOT NULL LIMIT 1`;
  const [[place, text] = []] = await workspace.rows(faulty);
  const column = columns[Number(place)];
  if (column)
    return {
      mismatch: `${path} has "${String(text).slice(0, 80)}" in column ${column.name}, which the query gives as ${column.type}.`,
    };
  const typed = `SELECT ${values.map((value, i) => `${value} AS c${i}`).join(', ')} FROM saved_fields`;
  return { side: { name: 'expected', table: 'saved', rowCount: await storeRows(workspace, 'saved', typed) } };
}

/** Fills table `saved_fields` with a list of texts and NULLs for each row. Gives the text that stood for NULL. */
async function storeFields(
  { path, parts }: SavedOutput,
  columns: readonly Field[],
  workspace: Workspace,
): Promise<string | undefined> {
  const store = async (relation: string, marker?: string) => {
    await storeRows(workspace, 'saved_fields', relation);
    return marker;
  };
  if (parts.length === 0) return store('SELECT []::VARCHAR[] AS fields WHERE FALSE');
  const read = (names: readonly string[], dialect: string) =>
    `read_csv(${duckdbPaths(parts.map((part) => resolve(part)))}, columns = {${names.map((name) => `${name}: 'VARCHAR'`).join(', ')}}, ${dialect},
      header = false, auto_detect = false, hive_partitioning = false, max_line_size = ${MAX_LINE_BYTES})`;
  if (/\.csv(\.gz)?$/.test(path)) {
    const names = columns.map((_, i) => `f${i}`);
    const file = read(names, `delim = ',', quote = '"', escape = '"', allow_quoted_nulls = false`);
    return store(`SELECT [${names.join(', ')}] AS fields FROM ${file}`);
  }
  // No text has this delimiter, so each line is one field.
  const lines = read(['line'], `delim = chr(28) || chr(29) || chr(30), quote = '', escape = ''`);
  await storeRows(
    workspace,
    'saved_lines',
    `SELECT coalesce(line, '') AS line FROM ${lines}${columns.length > 1 ? ' WHERE line IS NOT NULL' : ''}`,
  );
  const has = async (test: string) => (await workspace.count(`SELECT count(*) FROM saved_lines WHERE ${test}`)) > 0;
  const isCtrlA = await has('contains(line, chr(1))');
  const split = `string_split(line, chr(${isCtrlA || columns.length === 1 ? 1 : 9}))`;
  const marker = isCtrlA || (await has(`list_contains(${split}, '\\N')`)) ? '\\N' : 'NULL';
  const fields = `list_transform(${split}, lambda field: nullif(field, '${marker}'))`;
  return store(`SELECT ${fields} AS fields FROM saved_lines`, marker);
}

/** Beeline draws a table by default, whose padding cannot be told from the values' own spaces. */
async function refuseBoxes(path: string, workspace: Workspace): Promise<void> {
  const [[first] = []] = await workspace.rows('SELECT fields[1] FROM saved_fields LIMIT 1');
  if (!/^\+--[-+]*\+$/.test(String(first))) return;
  const hint = 'Save it with beeline --outputformat=tsv2.';
  throw new InputError({ code: 'bad-saved-output', message: `Cannot read ${path}: it is a drawn table.`, hint });
}

/** Hive may print a first row of names: a column's own, `table.column`, or `_c0` for an expression. */
async function dropHeader(columns: readonly Field[], result: Side, workspace: Workspace): Promise<void> {
  const isName = columns.map(({ name }, i) => {
    const field = `lower(fields[${i + 1}])`;
    // A number is named after itself, so it would pass for its own header.
    const own = duckdbString(Number.isNaN(Number(name)) ? name.toLowerCase() : `_c${i}`);
    return `(${field} IN (${own}, '_c${i}') OR regexp_replace(${field}, '^\\w+\\.', '') = ${own})`;
  });
  const header = `FROM saved_fields WHERE rowid = (SELECT min(rowid) FROM saved_fields) AND ${isName.join(' AND ')}`;
  const [texts] = await workspace.rows(`SELECT ${columns.map((_, i) => `fields[${i + 1}]`).join(', ')} ${header}`);
  const rowCount = await workspace.count('SELECT count(*) FROM saved_fields');
  if (texts && !(await isRowOf(result, texts.map(String), rowCount, workspace)))
    await workspace.rows(`DELETE ${header}`);
}

/** The text as a value of `type`; NULL if it is none, or would have to be rounded. */
function valueSql(text: string, type: SqlType): string {
  const cast = (value: string) => `TRY_CAST(${value} AS ${duckdbType(type)})`;
  if (isArray(type)) {
    const items = `list_transform(string_split(${text}, chr(2)), lambda item: nullif(item, '\\N'))`;
    return `CASE WHEN ${text} LIKE '[%]' THEN ${cast(`TRY_CAST(${text} AS JSON)`)} ELSE ${cast(items)} END`;
  }
  if (type === 'date') return `CASE WHEN ${text} NOT LIKE '%:%' THEN ${cast(text)} END`;
  if (!isInteger(type) && !isDecimal(type)) return cast(text);
  const scale = isDecimal(type) ? digitsOf(type).scale : 0;
  return `CASE WHEN NOT regexp_matches(${text}, '\\.\\d{${scale}}\\d*[1-9]\\d*$|[eE]-') THEN ${cast(text)} END`;
}
