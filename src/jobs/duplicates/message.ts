import { isUtf8 } from 'node:buffer';

/** Short enough for a Cassandra key in any script. */
export const MAX_TEXT_LENGTH = 4096;
/** How much of a bad message is kept. */
export const MAX_DEAD_LETTER_BYTES = 1 << 20;
const [EARLIEST, LATEST] = [Date.parse('0001-01-01T00:00:00.000Z'), Date.parse('9999-12-31T23:59:59.999Z')];

export type Event = Readonly<{ record: string; metric: string; time: number }>;
export type DeadLetter = Readonly<{ offset: number; reason: string; message: Buffer | null }>;

function textFault(name: string, value: unknown): string | undefined {
  if (value === undefined || value === null) return `"${name}" is missing`;
  if (typeof value !== 'string') return `"${name}" is not a string`;
  if (value.length > MAX_TEXT_LENGTH) return `"${name}" is longer than ${MAX_TEXT_LENGTH} characters`;
  // Every lone surrogate is stored as the same character, which would make different ids equal.
  return /\p{Surrogate}/u.test(value) ? `"${name}" is not valid Unicode` : undefined;
}

function timeFault(time: unknown): string | undefined {
  if (time === undefined || time === null) return '"time" is missing';
  if (typeof time !== 'number' || !Number.isInteger(time)) return '"time" is not a whole number';
  return time < EARLIEST || time > LATEST ? '"time" is outside the years 1 to 9999' : undefined;
}

const decoder = new TextDecoder();

/** A message's event, or the reason why it is none. This depends on the bytes alone, so every collector agrees. */
export function parseMessage(value: Uint8Array | null): Event | string {
  if (!value?.length) return 'the message is empty';
  if (!isUtf8(value)) return 'the message is not UTF-8';
  let json: unknown;
  try {
    json = JSON.parse(decoder.decode(value));
  } catch {
    return 'the message is not JSON';
  }
  if (typeof json !== 'object' || json === null || Array.isArray(json)) return 'the message is not a JSON object';
  const { record, metric, time } = json as Event;
  return textFault('record', record) ?? textFault('metric', metric) ?? timeFault(time) ?? { record, metric, time };
}
