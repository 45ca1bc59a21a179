import { appendFileSync, writeFileSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { duckdbPath } from '../../../core/duckdb-paths.ts';
import { InternalError } from '../../../core/errors.ts';
import { duckdbString } from '../../../core/quote.ts';
import type { Workspace } from '../../../embedded/workspace.ts';
import type { Events } from '../slice.ts';
import { scratchFile, writeParquet } from './parquet.ts';

const [LINE_FEED, QUOTE, COMMA, MINUS, ZERO] = [0x0a, 0x22, 0x2c, 0x2d, 0x30];
/** More than a line's three numbers and its punctuation can take. */
const LINE_EXTRA = 64;

function writeText(out: Buffer, from: number, source: Buffer, start: number, end: number): number {
  let at = from;
  out[at++] = QUOTE;
  for (let index = start; index < end; index++) {
    const byte = source[index] as number;
    if (byte === QUOTE) out[at++] = QUOTE;
    out[at++] = byte;
  }
  out[at++] = QUOTE;
  out[at++] = COMMA;
  return at;
}

/** Exactly `count` digits of a 32-bit number. */
function writeDigits(out: Buffer, at: number, value: number, count: number): number {
  for (let index = at + count - 1, rest = value | 0; index >= at; index--, rest = (rest / 10) | 0) {
    out[index] = ZERO + (rest % 10);
  }
  return at + count;
}

/** In two halves, because arithmetic on 32 bits is several times faster. Leading zeros do no harm. */
function writeInteger(out: Buffer, from: number, value: number): number {
  let at = from;
  if (value < 0) out[at++] = MINUS;
  const high = Math.floor(Math.abs(value) / 1e8);
  if (high > 0) at = writeDigits(out, at, high, high < 1e5 ? 5 : 8);
  return writeDigits(out, at, Math.abs(value) - high * 1e8, 8);
}

function csvOf(partition: number, { offsets, times, sources, spans }: Events): Buffer {
  const span = (index: number) => spans[index] as number;
  let size = offsets.length * LINE_EXTRA;
  for (let index = 0; index < spans.length; index += 2) size += 2 * (span(index + 1) - span(index));
  const [out, partitionDigits] = [Buffer.allocUnsafe(size), String(partition).length];
  let at = 0;
  for (let row = 0; row < offsets.length; row++) {
    const source = sources[row] as Buffer;
    at = writeText(out, at, source, span(4 * row), span(4 * row + 1));
    at = writeText(out, at, source, span(4 * row + 2), span(4 * row + 3));
    at = writeInteger(out, at, times[row] as number);
    out[at++] = COMMA;
    at = writeDigits(out, at, partition, partitionDigits);
    out[at++] = COMMA;
    at = writeInteger(out, at, offsets[row] as number);
    out[at++] = LINE_FEED;
  }
  return out.subarray(0, at);
}

/**
 * One topic's events on their way to a Parquet file. They wait as CSV, which DuckDB reads on a thread of its own several
 * times faster than it takes values one by one from JavaScript.
 */
export class EventFile {
  rows = 0;
  readonly #workspace: Workspace;
  readonly #topicId: string;
  readonly #csv: string;

  constructor(workspace: Workspace, topicId: string, csv = `${scratchFile(workspace)}.csv`) {
    this.#workspace = workspace;
    this.#topicId = topicId;
    this.#csv = csv;
    writeFileSync(csv, '');
  }

  add(partition: number, events: Events): void {
    appendFileSync(this.#csv, csvOf(partition, events));
    this.rows += events.offsets.length;
  }

  async save(path = scratchFile(this.#workspace)): Promise<string> {
    const columns = "{record: 'VARCHAR', metric: 'VARCHAR', time: 'BIGINT', partition: 'INTEGER', 'offset': 'BIGINT'}";
    const select = `SELECT record, metric, time, ${duckdbString(this.#topicId)} AS topic_id, partition, "offset"
      FROM read_csv(${duckdbPath(this.#csv)}, columns = ${columns}, auto_detect = false, header = false,
        delim = ',', quote = '"', escape = '"', new_line = '\\n', allow_quoted_nulls = false, parallel = false,
        hive_partitioning = false, buffer_size = ${4 << 20})`;
    const written = await writeParquet(this.#workspace, select, path);
    if (written !== this.rows) throw new InternalError(`${written} of ${this.rows} events were written to ${path}.`);
    await rm(this.#csv);
    return path;
  }
}
