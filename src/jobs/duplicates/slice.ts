import { type DeadLetter, type Event, MAX_DEAD_LETTER_BYTES, MAX_TEXT_LENGTH, parseMessage } from './message.ts';

/** Events by column. Their texts stay UTF-8 where Kafka's answer has them: making strings would cost more than all else. */
export class Events {
  readonly offsets: number[] = [];
  readonly times: number[] = [];
  /** For each event, the bytes that hold its record and metric. */
  readonly sources: Buffer[] = [];
  /** For each event, four places in its source: the start and end of the record, then those of the metric. */
  readonly spans: number[] = [];

  add(offset: number, { record, metric, time }: Event): void {
    const [source, middle] = [Buffer.from(record + metric), Buffer.byteLength(record)];
    this.spans.push(0, middle, middle, source.length);
    this.#push(offset, time, source);
  }

  /** Adds the message between `start` and `end` if it has the usual form: fields in order, ASCII without escapes. */
  addUsual(offset: number, bytes: Buffer, start: number, end: number): boolean {
    const record = afterKey(bytes, start, RECORD);
    const recordEnd = endOfText(bytes, record);
    const metric = afterKey(bytes, recordEnd, METRIC);
    const metricEnd = endOfText(bytes, metric);
    const time = digitsOf(bytes, afterKey(bytes, metricEnd, TIME), end - 1);
    if (time === NONE || bytes[end - 1] !== CLOSING_BRACE) return false;
    this.spans.push(record + 1, recordEnd - 1, metric + 1, metricEnd - 1);
    this.#push(offset, time, bytes);
    return true;
  }

  record(row: number): Buffer {
    return (this.sources[row] as Buffer).subarray(this.spans[4 * row], this.spans[4 * row + 1]);
  }

  metric(row: number): Buffer {
    return (this.sources[row] as Buffer).subarray(this.spans[4 * row + 2], this.spans[4 * row + 3]);
  }

  #push(offset: number, time: number, source: Buffer): void {
    this.offsets.push(offset);
    this.times.push(time);
    this.sources.push(source);
  }
}

/** What each step below gives when the message is not of the usual form, or was not so at the step before. */
const NONE = -1;
const [SPACE, QUOTE, ZERO, BACKSLASH, CLOSING_BRACE, TILDE] = [0x20, 0x22, 0x30, 0x5c, 0x7d, 0x7e];
const [RECORD, METRIC, TIME] = [Buffer.from('{"record":'), Buffer.from(',"metric":'), Buffer.from(',"time":')];

/** Passes over `key`, with a space or none after its first and its last character. */
function afterKey(bytes: Buffer, start: number, key: Buffer): number {
  if (start === NONE || bytes[start] !== key[0]) return NONE;
  const base = bytes[start + 1] === SPACE ? start + 1 : start;
  for (let index = 1; index < key.length; index++) if (bytes[base + index] !== key[index]) return NONE;
  return base + key.length + (bytes[base + key.length] === SPACE ? 1 : 0);
}

/** Passes over a quoted text. */
function endOfText(bytes: Buffer, start: number): number {
  if (start === NONE || bytes[start] !== QUOTE) return NONE;
  const limit = Math.min(bytes.length, start + MAX_TEXT_LENGTH + 2);
  for (let at = start + 1; at < limit; at++) {
    const byte = bytes[at] as number;
    if (byte === QUOTE) return at + 1;
    if (byte < SPACE || byte > TILDE || byte === BACKSLASH) break;
  }
  return NONE;
}

/** Up to 14 digits, which is always a time before the year 9999. */
function digitsOf(bytes: Buffer, start: number, end: number): number {
  if (start === NONE || end <= start || end - start > 14 || bytes[start] === ZERO) return NONE;
  let value = 0;
  for (let at = start; at < end; at++) {
    const digit = (bytes[at] as number) - ZERO;
    if (digit < 0 || digit > 9) return NONE;
    value = value * 10 + digit;
  }
  return value;
}

/** Consecutive messages of one Kafka partition, sorted into events and dead letters. */
export class Slice {
  readonly partition: number;
  /** The offset to read next. It passes over aborted messages and transaction markers too. */
  next: number;
  bytes = 0;
  readonly events = new Events();
  readonly deadLetters: DeadLetter[] = [];

  constructor(partition: number, next: number) {
    this.partition = partition;
    this.next = next;
  }

  get isFull(): boolean {
    return this.bytes >= 1 << 19 || this.deadLetters.length >= 4096;
  }

  /** Adds the message that lies between `start` and `end` of `source`. Kafka's null is a message too. */
  add(offset: number, source: Buffer | null, start = 0, end = source?.length ?? 0): void {
    this.bytes += end - start;
    if (source && this.events.addUsual(offset, source, start, end)) return;
    const value = source?.subarray(start, end) ?? null;
    const parsed = parseMessage(value);
    if (typeof parsed !== 'string') this.events.add(offset, parsed);
    else
      this.deadLetters.push({
        offset,
        reason: parsed,
        message: value && Buffer.from(value.subarray(0, MAX_DEAD_LETTER_BYTES)),
      });
  }
}
