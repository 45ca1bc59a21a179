import {
  DuckDBDateValue,
  DuckDBDecimalValue,
  DuckDBListValue,
  DuckDBTimestampValue,
  type DuckDBValue,
} from '@duckdb/node-api';
import * as arrow from '@uwdata/flechette';
import { InputError, present } from '../../core/errors.ts';
import { digitsOf, elementOf, isArray, isDecimal, type SqlType } from '../../core/types.ts';
import type { Workspace } from '../../embedded/workspace.ts';
import { aliasOf, type Column } from '../../plan/expr.ts';
import type { Scan } from '../../plan/plan.ts';
import { outputOf } from '../../plan/walk.ts';
import { scanSql } from '../../tables/index.ts';
import { Frame } from './connect/frame.ts';
import type { SparkSession } from './connect/session.ts';
import { noRows } from './translate.ts';

/** The driver holds an uploaded table in memory, several times over. */
const MAX_UPLOAD_MIB = 256;
const BATCH_BYTES = 4 * 2 ** 20;

const PLAIN_TYPES: Partial<Record<SqlType, arrow.DataType>> = {
  boolean: arrow.bool(),
  tinyint: arrow.int8(),
  smallint: arrow.int16(),
  int: arrow.int32(),
  bigint: arrow.int64(),
  float: arrow.float32(),
  double: arrow.float64(),
  string: arrow.utf8(),
  date: arrow.dateDay(),
  timestamp: arrow.timestamp(arrow.TimeUnit.MICROSECOND, 'UTC'),
};
/** Flechette builds dates and timestamps from floating milliseconds, so theirs are built as the integers they are. */
const LAYOUTS = { ...PLAIN_TYPES, date: arrow.int32(), timestamp: arrow.int64() };

function arrowType(type: SqlType, plain: typeof PLAIN_TYPES): arrow.DataType {
  if (isArray(type)) return arrow.list(arrowType(elementOf(type), plain));
  if (isDecimal(type)) return arrow.decimal128(digitsOf(type).precision, digitsOf(type).scale);
  return plain[type] ?? arrow.nullType();
}

function rawValue(value: DuckDBValue): unknown {
  if (value instanceof DuckDBDecimalValue) return value.value;
  if (value instanceof DuckDBDateValue) return value.days;
  if (value instanceof DuckDBTimestampValue) return value.micros;
  return value instanceof DuckDBListValue ? value.items.map(rawValue) : value;
}

function encodeBatch(fields: readonly Pick<Column, 'name' | 'type'>[], chunks: readonly DuckDBValue[][][]): Uint8Array {
  const columns = fields.map(({ type }, i) => {
    const values = chunks.flatMap((chunk) => present(chunk[i], 'column').map(rawValue));
    return arrow.columnFromArray(values, arrowType(type, LAYOUTS));
  });
  const schema = { fields: fields.map(({ name, type }) => arrow.field(name, arrowType(type, PLAIN_TYPES))) };
  return arrow.tableToIPC(new arrow.Table(schema, columns), { format: 'stream' }) as Uint8Array;
}

/** Roughly what a value takes in Arrow. */
const sizeOf = (value: DuckDBValue): number =>
  value instanceof DuckDBListValue ? sizeOfAll(value.items) : typeof value === 'string' ? value.length + 4 : 8;
const sizeOfAll = (values: readonly DuckDBValue[]) => values.reduce((sum: number, value) => sum + sizeOf(value), 0);

async function* batchesOf(scan: Scan, workspace: Workspace): AsyncGenerator<Uint8Array> {
  const named = outputOf(scan).map((column) => ({ name: aliasOf(column), type: column.type }));
  const fields = named.length > 0 ? named : [{ name: 'present', type: 'boolean' as const }];
  const select = named.map(({ name }) => name).join(', ') || 'TRUE';
  let [chunks, bytes]: [DuckDBValue[][][], number] = [[], 0];
  for await (const chunk of await workspace.connection.stream(`SELECT ${select} FROM (${scanSql(scan)})`)) {
    const columns = chunk.getColumns();
    chunks.push(columns);
    for (const values of columns) bytes += sizeOfAll(values);
    if (bytes < BATCH_BYTES) continue;
    yield encodeBatch(fields, chunks);
    [chunks, bytes] = [[], 0];
  }
  if (chunks.length > 0) yield encodeBatch(fields, chunks);
}

/** Reads a scan on this machine and sends its rows over the connection, for a server that shares no storage. */
export async function uploadRows(session: SparkSession, scan: Scan, workspace: Workspace): Promise<Frame> {
  const hashes: string[] = [];
  let bytes = 0;
  for await (const batch of batchesOf(scan, workspace)) {
    bytes += batch.length;
    if (bytes > MAX_UPLOAD_MIB * 2 ** 20) {
      throw new InputError({
        code: 'upload-too-large',
        message: `Table ${scan.table.name} is too large to send to a remote Spark: the limit is ${MAX_UPLOAD_MIB} MiB.`,
        hint: "Name the cluster's HDFS in pathconfig.host_ip_port, and tables of any size are uploaded there.",
      });
    }
    hashes.push(await session.upload(batch, workspace.signal));
  }
  const columns = outputOf(scan);
  return hashes.length > 0 ? Frame.uploaded(scan.table.name, hashes).select(columns.map(aliasOf)) : noRows(columns);
}
