import { randomUUID } from 'node:crypto';
import { present } from '../../core/errors.ts';
import { sparkName, sparkString } from '../../core/quote.ts';
import { isArray } from '../../core/types.ts';
import { aliasOf, type Column } from '../../plan/expr.ts';
import type { Query } from '../../plan/plan.ts';
import { orderOf } from '../../plan/walk.ts';
import { Hdfs } from '../../services/hdfs.ts';
import { DELIMITERS, quotesMeanNull } from '../../tables/index.ts';
import type { Destination } from '../engine.ts';
import { Frame, python, pythonOptions } from './connect/frame.ts';
import type { Properties } from './connect/properties.ts';
import type { Message } from './connect/protocol.ts';
import { partsAmong } from './exchange.ts';
import type { Action } from './steps.ts';
import { orderingOf } from './translate.ts';

/** A DataFrame with the action that writes it into a new folder. */
export type Write = Readonly<{ frame: Frame; action: Action; command: Message<'Command'> }>;

function write(frame: Frame, source: string, path: string, options: Properties = {}): Write {
  const code = (input: string) =>
    `${input}.write.format(${python(source)})${pythonOptions(options)}.save(${python(path)})`;
  const writeOperation = { input: frame.relation, source, path, options };
  return { frame, action: { name: 'save', code }, command: { writeOperation } };
}

/** Files have no type for a bare NULL. */
const storable = ({ type }: Column, text: string) =>
  type.includes('void') ? `CAST(${text} AS ${type.replace('void', 'int')})` : text;

/** Writes the result as Parquet parts with columns `c0`, `c1`, ... */
export function writeParts(root: Frame, { outputs }: Query, folder: string): Write {
  const items = outputs.map(({ column }, i) => `${storable(column, aliasOf(column))} AS c${i}`);
  return write(root.select(items), 'parquet', folder);
}

/** Spark's JSON writer drops microseconds and gives small decimals an exponent; a cast to string does neither. */
const forText = (column: Column) =>
  `CAST(${aliasOf(column)} AS ${column.type.replace(/void|date|timestamp|decimal\(.*\)/, 'string')})`;

/** NULL is an empty field, so an empty string is quoted. So is text that would be read as a blank row or a header. */
function fieldSql({ name, column }: Query['outputs'][number], delimiters: readonly string[]): string {
  const text = isArray(column.type) ? `to_json(${forText(column)})` : `CAST(${aliasOf(column)} AS string)`;
  const needsQuotes = [
    `${text} = ${sparkString(name)}`,
    `${text} RLIKE ${sparkString('\\A[\\x00- ]*\\z|["\\r\\n]')}`,
    ...delimiters.map((delimiter) => `contains(${text}, ${sparkString(delimiter)})`),
  ].join(' OR ');
  return `CASE WHEN ${needsQuotes} THEN concat('"', replace(${text}, '"', '""'), '"') ELSE coalesce(${text}, '') END`;
}

function fieldsSql({ outputs }: Query, delimiter: string): string[] {
  const fields = outputs.map((output) => fieldSql(output, outputs.length === 1 ? DELIMITERS : [delimiter]));
  const at = outputs.findIndex(({ column }) => quotesMeanNull(column.type));
  const isBlank = outputs.map(({ column }) => `${aliasOf(column)} IS NULL`).join(' AND ');
  return at < 0 ? fields : fields.with(at, `CASE WHEN ${isBlank} THEN '""' ELSE ${fields[at]} END`);
}

/** Spark's CSV writer leaves out a row whose only value is NULL, so we make the lines ourselves. */
function delimitedLines(root: Frame, query: Query, { format, encoding }: Destination): Frame {
  const delimiter = format === 'csv' ? ',' : '\t';
  const fields = fieldsSql(query, delimiter);
  const order = orderOf(query).map(orderingOf);
  const keys = [...new Set(order.map(({ name }) => name))];
  const rows = root.select([
    `concat_ws(${sparkString(delimiter)}, ${fields.join(', ')}) AS line`,
    '1 AS part',
    ...keys,
  ]);
  if (!encoding.heading) return rows.gather(order).select(['line']);
  const heading = Frame.range(1).select([
    sparkString(encoding.heading.replace(/\n$/, '')),
    '0',
    ...keys.map(() => 'NULL'),
  ]);
  return rows
    .union(heading)
    .gather([{ name: 'part', descending: false, nullsFirst: true }, ...order])
    .select(['line']);
}

function writeOneFile(root: Frame, query: Query, destination: Destination, folder: string): Write {
  const { format } = destination;
  if (format === 'csv' || format === 'tsv') return write(delimitedLines(root, query, destination), 'text', folder);
  const value = (column: Column) => (format === 'parquet' ? storable(column, aliasOf(column)) : forText(column));
  const items = query.outputs.map(({ name, column }) => `${value(column)} AS ${sparkName(name)}`);
  const frame = root.gather(orderOf(query).map(orderingOf)).select(items);
  return format === 'parquet'
    ? write(frame, 'parquet', folder)
    : write(frame, 'json', folder, { ignoreNullFields: 'false' });
}

/** Has Spark write the result beside its destination, then gives the finished file its name. */
export async function saveOnHdfs(
  root: Frame,
  query: Query,
  destination: Destination,
  hdfs: Hdfs,
  perform: (write: Write) => Promise<void>,
): Promise<Write> {
  const draft = hdfs.resolve(destination.address, '..', `.riffle-${randomUUID()}`);
  const writing = writeOneFile(root, query, destination, draft);
  try {
    await perform(writing);
    const [part] = partsAmong((await hdfs.list(draft)).map(({ name }) => name));
    await hdfs.replace(hdfs.resolve(draft, present(part, 'file from Spark')), hdfs.resolve(destination.address));
    return writing;
  } finally {
    await new Hdfs(hdfs.conf).delete(draft);
  }
}
