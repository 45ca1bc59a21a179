import { rm } from 'node:fs/promises';
import { InputError, messageOf } from '../core/errors.ts';
import type { Workspace } from '../embedded/workspace.ts';
import type { Query, Scan } from '../plan/plan.ts';
import type { Table } from '../plan/table.ts';
import { scansOf } from '../plan/walk.ts';
import { cacheFolder } from './cache-folder.ts';
import { describeTable } from './describe.ts';
import { readFailure } from './faults.ts';

/** A closer look has changed how a table is read. Compiling and running the query again will use it. */
export class TableRevised extends InputError {
  constructor(table: string, reason: string, cause: unknown) {
    super({ code: 'table-revised', message: `Table ${table} has to be read again, because ${reason}.`, cause });
  }
}

/** How DuckDB's and Spark's own parsers say that they cannot read a text. */
const PARSER_FAILURE =
  /CSV Error on Line|CSV Parser state|CSV file|Malformed JSON|JSON transform error|maximum_object_size|Maximum line size|GZIP|MALFORMED_(CSV_)?RECORD|TextParsingException|Unexpected end of input stream/i;

const isText = ({ source }: Table) => source.files.some(({ format }) => format !== 'parquet');
const isSampled = (table: Table) => isText(table) && table.source.files.some(({ checked }) => !checked);

/** Whether running the query may end in `TableRevised`, so that its rows must not be handed out early. */
export const mayBeRevised = ({ plan }: Query) => scansOf(plan).some(({ table }) => isSampled(table));

/**
 * Finds what is behind an engine's failure to read a table, by reading the table whole: an `InputError` with file,
 * line, column and value, or `TableRevised` if the files are sound. Any other error comes back unchanged.
 */
export async function explainError(error: unknown, scans: readonly Scan[], workspace: Workspace): Promise<unknown> {
  if (error instanceof TableRevised) return error;
  const text = causesOf(error).join('\n');
  const tables = scans.map(({ table }) => table);
  const isNamed = ({ source }: Table) => source.files.some(({ path }) => text.includes(path));
  const copied = tables.find((table) => table.source.files[0]?.path.startsWith(cacheFolder()) && isNamed(table));
  if (copied) {
    await rm(copied.source.files[0]?.path ?? '', { force: true });
    return new TableRevised(copied.name, 'its columnar copy was removed or damaged', error);
  }

  const failedCheck = tables.find(({ name }) => text.includes(readFailure(name)));
  if (failedCheck && !isSampled(failedCheck)) return failedValue(failedCheck, text, error);
  if (!failedCheck && !PARSER_FAILURE.test(text)) return error;
  const named = tables.filter((table) => (failedCheck ? table.name === failedCheck.name : isNamed(table)));
  const suspects = (named.length > 0 ? named : tables).filter(isText);
  const unread = suspects.filter(isSampled);
  const open =
    unread.length > 0 ? unread : suspects.filter(({ source }) => source.files.some(({ irregular }) => !irregular));
  for (const name of new Set(open.map((table) => table.name))) {
    const parts = open.filter((table) => table.name === name);
    const fault = await lookAgain(parts, unread.length > 0, workspace);
    if (fault) return fault;
  }
  return open[0] ? new TableRevised(open[0].name, 'it has rows unlike its first ones', error) : error;
}

function causesOf(error: unknown, depth = 0): string[] {
  const cause = error instanceof Error && depth < 10 ? error.cause : undefined;
  return [messageOf(error), ...(cause === undefined ? [] : causesOf(cause, depth + 1))];
}

/** `parts` are one table, as each scan of it was pruned. Gives the first fault in the files that they read. */
async function lookAgain(parts: readonly Table[], wasSampled: boolean, workspace: Workspace) {
  const [table] = parts;
  if (!table?.source.options) return undefined;
  const request = { name: table.name, options: table.source.options, cluster: table.source.cluster };
  const { source } = await describeTable(request, workspace, wasSampled ? 'whole' : 'rewritten');
  const paths = new Set(parts.flatMap((part) => part.source.files.map(({ path }) => path)));
  const fault = source.files.find((file) => file.fault && paths.has(file.path))?.fault;
  return fault && new InputError(fault);
}

/** Parquet has no lines to point at, so the check's own message is all there is to say. */
function failedValue({ name, source }: Table, text: string, cause: unknown): InputError {
  const [detail] = text.slice(text.indexOf(readFailure(name)) + readFailure(name).length).split(/\n| SQLSTATE/);
  return new InputError({
    code: 'bad-value',
    message: `In ${[source.options?.path ?? name].flat().join(', ')},${detail}`,
    cause,
  });
}
