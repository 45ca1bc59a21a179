// The two formats that carry blocks through Hadoop. A block is a Parquet file, or a piece of one.
import { EngineError } from '../../../core/errors.ts';
import { FORMAT, type FollowedKey, type Notice } from './spec.ts';

/** What a mapper sends to a reducer. A piece's bytes belong at `offset` in a file of `size` bytes. */
export type Message =
  | Notice
  | Readonly<{ kind: 'follow'; key: FollowedKey }>
  | Readonly<{ kind: 'piece'; shuffle: number; file: string; size: number; offset: number }>;

export type Envelope = Readonly<{ message: Message; payload: Buffer }>;

const TAG = `riffle${FORMAT}`;
const TAG_BYTES = Buffer.from(TAG);
const PARQUET = Buffer.from('PAR1');
const INT = 4;

export function damaged(what: string, cause?: unknown): EngineError {
  const hint = 'Run the query again. If it recurs, check the disks, and that no other program writes to the job.';
  return new EngineError({ code: 'damaged-block', message: `Data between tasks is damaged: ${what}.`, hint, cause });
}

function int(value: number): Buffer {
  const bytes = Buffer.alloc(INT);
  bytes.writeInt32BE(value);
  return bytes;
}

/** Hadoop's default partitioner, for a key of bytes. */
export const reducerOf = (key: Buffer, reducers: number) =>
  (new Int8Array(key).reduce((hash, byte) => (Math.imul(hash, 31) + byte) | 0, 1) & 0x7fffffff) % reducers;

/** A key that the partitioner sends to `reducer`: its hash is 31^4 plus its bytes read as digits in base 31. */
export function keyFor(reducer: number, reducers: number): Buffer {
  const value = (((reducer - 31 ** 4) % reducers) + reducers) % reducers;
  return Buffer.from([3, 2, 1, 0].map((power) => Math.floor(value / 31 ** power) % 31));
}

/** A key and value in Streaming's `rawbytes` form, up to the payload, which follows it. */
export function recordHead(key: Buffer, message: Message, payloadBytes: number): Buffer {
  const json = Buffer.from(JSON.stringify(message));
  const value = Buffer.concat([TAG_BYTES, int(json.length), json]);
  return Buffer.concat([int(key.length), key, int(value.length + payloadBytes), value]);
}

/** More than any task writes, so that a damaged length is not taken for a size to allocate. */
const MAX_FIELD_BYTES = 2 ** 28;

/** Splits `rawbytes` into records. `read` gives fewer bytes than it is asked for only at the end. */
export function* recordsOf(read: (bytes: number) => Buffer): Generator<Readonly<{ key: Buffer; value: Buffer }>> {
  const field = (prefix: Buffer) => {
    const length = prefix.length === INT ? prefix.readUInt32BE() : Infinity;
    const bytes = length <= MAX_FIELD_BYTES ? read(length) : undefined;
    if (bytes?.length !== length) throw damaged('a record is cut short');
    return bytes;
  };
  for (let prefix = read(INT); prefix.length > 0; prefix = read(INT)) {
    const key = field(prefix);
    yield { key, value: field(read(INT)) };
  }
}

export function openEnvelope(value: Buffer): Envelope {
  const start = TAG.length + INT;
  if (value.length < start || !TAG_BYTES.equals(value.subarray(0, TAG.length))) throw damaged('its format is unknown');
  const end = start + value.readUInt32BE(TAG.length);
  const message = parseMessage(value.subarray(start, end));
  const payload = value.subarray(end);
  if (message.kind === 'piece') {
    const { shuffle, file, size, offset } = message;
    const counts = [shuffle, size, offset].every((n) => Number.isSafeInteger(n) && n >= 0);
    if (!counts || !/^[\d-]+$/.test(file) || offset + payload.length > size) throw damaged('a block is out of place');
  }
  return { message, payload };
}

function parseMessage(json: Buffer): Message {
  try {
    const message: Message = JSON.parse(json.toString());
    if (['report', 'failure', 'follow', 'piece'].includes(message.kind)) return message;
  } catch (cause) {
    throw damaged('a header cannot be read', cause);
  }
  throw damaged('a header is of an unknown kind');
}

// A job's output is text, so that the next job can read it and a table with one input format. Each line is a key, a tab
// and a value: first the notices as JSON, then whole Parquet files in base64.
const NOTICE = `${TAG}:notice\t`;
const BLOCK = `${TAG}:block\t`;

export const noticeLine = (notice: Notice) => Buffer.from(`${NOTICE}${JSON.stringify(notice)}\n`);
export const blockLine = (parquet: Buffer) => Buffer.from(`${BLOCK}${parquet.toString('base64')}\n`, 'latin1');

const startsWith = (line: Buffer, prefix: string) => line.toString('latin1', 0, prefix.length) === prefix;

export function noticeIn(line: Buffer): Notice | undefined {
  if (!startsWith(line, NOTICE)) return undefined;
  const message = parseMessage(line.subarray(NOTICE.length));
  if (message.kind !== 'report' && message.kind !== 'failure') throw damaged('a notice is of an unknown kind');
  return message;
}

/** The Parquet file in a line of a job's output, unless the line is a notice. */
export function blockIn(line: Buffer): Buffer | undefined {
  if (startsWith(line, NOTICE)) return undefined;
  if (!startsWith(line, BLOCK)) throw damaged('its format is unknown');
  const parquet = Buffer.from(line.toString('latin1', BLOCK.length), 'base64');
  const isWhole = PARQUET.equals(parquet.subarray(0, 4)) && PARQUET.equals(parquet.subarray(-4));
  if (!isWhole) throw damaged('a block is cut short');
  return parquet;
}
