import { randomUUID } from 'node:crypto';
import { present } from '../../core/errors.ts';
import { sparkName } from '../../core/quote.ts';
import type { SqlType } from '../../core/types.ts';
import { aliasOf, type Column } from '../../plan/expr.ts';
import type { Query } from '../../plan/plan.ts';
import { Hdfs } from '../../services/index.ts';
import type { Destination } from '../engine.ts';
import { type Frame, python, pythonOptions } from './connect/frame.ts';
import type { Properties } from './connect/properties.ts';
import type { Message } from './connect/protocol.ts';
import { partsAmong } from './exchange.ts';
import type { Action } from './steps.ts';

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

/** Spark's own defaults trim spaces and escape quotes with a backslash. */
const DELIMITED = { escape: '"', ignoreLeadingWhiteSpace: 'false', ignoreTrailingWhiteSpace: 'false' };

/** Spark's text writers drop microseconds and give small decimals an exponent; a cast to string does neither. */
function forText(column: Column, format: Destination['format']): string {
  const asText = (type: SqlType) => type.replace(/void|date|timestamp|decimal\(.*\)/, 'string');
  const cast = `CAST(${aliasOf(column)} AS ${asText(column.type)})`;
  return column.type.startsWith('array') && format !== 'jsonl' ? `to_json(${cast})` : cast;
}

function writeOneFile(root: Frame, { outputs }: Query, { format, header }: Destination, folder: string): Write {
  const value = (column: Column) =>
    format === 'parquet' ? storable(column, aliasOf(column)) : forText(column, format);
  const frame = root
    .select(outputs.map(({ name, column }) => `${value(column)} AS ${sparkName(name)}`))
    .gather('coalesce');
  if (format === 'parquet') return write(frame, 'parquet', folder);
  if (format === 'jsonl') return write(frame, 'json', folder, { ignoreNullFields: 'false' });
  return write(frame, 'csv', folder, { ...DELIMITED, sep: format === 'csv' ? ',' : '\t', header: String(header) });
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
