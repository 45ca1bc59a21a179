import duckdb, { type Vector } from '@duckdb/node-bindings';
import { type Batch, type DataType, Precision, Type } from '@uwdata/flechette';
import { present, QueryError } from '../../core/errors.ts';
import { arrayOf, decimal, INTEGER_TYPES, type SqlType } from '../../core/types.ts';

/** The type of a column that Spark sent. */
export function sqlTypeOf(type: DataType): SqlType {
  switch (type.typeId) {
    case Type.Null:
      return 'void';
    case Type.Bool:
      return 'boolean';
    case Type.Int:
      return present(INTEGER_TYPES[Math.log2(type.bitWidth / 8)], 'integer type');
    case Type.Float:
      return type.precision === Precision.DOUBLE ? 'double' : 'float';
    case Type.Decimal:
      return decimal(type.precision, type.scale);
    case Type.Utf8:
    case Type.LargeUtf8:
      return 'string';
    case Type.Date:
      return 'date';
    case Type.Timestamp:
      return 'timestamp';
    case Type.List:
      return arrayOf(sqlTypeOf(type.children[0].type));
    default: {
      const name = Object.entries(Type).find(([, id]) => id === type.typeId)?.[0];
      throw new QueryError({ code: 'unsupported-type', message: `A result cannot hold Arrow's type ${name}.` });
    }
  }
}

type Rows = Readonly<{ batch: Batch<unknown>; start: number; count: number }>;

const bytesOf = (view: ArrayBufferView) => new Uint8Array(view.buffer, view.byteOffset, view.byteLength);
const valuesOf = ({ values }: Batch<unknown>) => bytesOf(values as ArrayBufferView);
const offsetAt = ({ offsets }: Batch<unknown>, row: number) => Number(offsets?.[row]);

function put(vector: Vector, data: ArrayBufferView, copy = duckdb.copy_data_to_vector): void {
  if (data.byteLength > 0) copy(vector, 0, data.buffer as ArrayBuffer, data.byteOffset, data.byteLength);
}

function copyValidity(vector: Vector, { batch, start, count }: Rows): void {
  const bits = new Uint8Array(Math.ceil(count / 8));
  if (batch.type.typeId !== Type.Null) {
    for (let i = 0; i < count; i++)
      if (batch.isValid(start + i)) bits[i >> 3] = (bits[i >> 3] as number) | (1 << (i & 7));
  }
  duckdb.vector_ensure_validity_writable(vector);
  put(vector, bits, duckdb.copy_data_to_vector_validity);
}

/** Arrow's decimals have 16 bytes. DuckDB keeps only the low ones that the precision needs. */
function copyDecimals(vector: Vector, { batch, start, count }: Rows, precision: number): void {
  const width = precision <= 4 ? 2 : precision <= 9 ? 4 : precision <= 18 ? 8 : 16;
  const [source, target] = [valuesOf(batch), new Uint8Array(count * width)];
  for (let i = 0; i < count; i++) {
    for (let b = 0; b < width; b++) target[i * width + b] = source[(start + i) * 16 + b] as number;
  }
  put(vector, target);
}

const STRING_BYTES = 16;
const INLINE_BYTES = 12;

/** DuckDB holds a short string as its length and its bytes, so only longer ones need a call each. */
function copyStrings(vector: Vector, { batch, start, count }: Rows): void {
  const [source, target] = [valuesOf(batch), new Uint8Array(count * STRING_BYTES)];
  const long: number[] = [];
  for (let i = 0; i < count; i++) {
    const from = offsetAt(batch, start + i);
    const length = offsetAt(batch, start + i + 1) - from;
    if (length > INLINE_BYTES) long.push(i);
    else {
      target[i * STRING_BYTES] = length;
      for (let b = 0; b < length; b++) target[i * STRING_BYTES + 4 + b] = source[from + b] as number;
    }
  }
  put(vector, target);
  for (const i of long) {
    const text = source.subarray(offsetAt(batch, start + i), offsetAt(batch, start + i + 1));
    duckdb.vector_assign_string_element_len(vector, i, text);
  }
}

function copyLists(vector: Vector, { batch, start, count }: Rows): void {
  const first = offsetAt(batch, start);
  const entries = new BigUint64Array(count * 2);
  for (let i = 0; i < count; i++) {
    entries[i * 2] = BigInt(offsetAt(batch, start + i) - first);
    entries[i * 2 + 1] = BigInt(offsetAt(batch, start + i + 1) - offsetAt(batch, start + i));
  }
  put(vector, entries);
  const elements = offsetAt(batch, start + count) - first;
  duckdb.list_vector_reserve(vector, elements);
  duckdb.list_vector_set_size(vector, elements);
  const child = present(batch.children?.[0], 'elements of a list');
  copyRows(duckdb.list_vector_get_child(vector), { batch: child, start: first, count: elements });
}

/** Copies rows of an Arrow column into a DuckDB vector as bytes, so that no value is rounded on the way. */
export function copyRows(vector: Vector, rows: Rows): void {
  const { batch, start, count } = rows;
  const { type } = batch;
  if (count === 0) return;
  if (batch.nullCount > 0 || type.typeId === Type.Null) copyValidity(vector, rows);
  switch (type.typeId) {
    case Type.Null:
      break;
    case Type.Bool:
      put(
        vector,
        Uint8Array.from({ length: count }, (_, i) => Number(batch.value(start + i))),
      );
      break;
    case Type.Decimal:
      copyDecimals(vector, rows, type.precision);
      break;
    case Type.Utf8:
    case Type.LargeUtf8:
      copyStrings(vector, rows);
      break;
    case Type.List:
      copyLists(vector, rows);
      break;
    default:
      // Integers, floats, days and microseconds have the same layout on both sides.
      put(vector, (batch.values as Int32Array).subarray(start, start + count));
  }
}
