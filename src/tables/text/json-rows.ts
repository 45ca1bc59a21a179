import { InputError, messageOf } from '../../core/errors.ts';
import type { Fault } from '../../plan/table-source.ts';
import { shown, skipHint } from '../faults.ts';
import { MAX_LINE_CHARS, type Reading } from '../files/contents.ts';
import { parseNumber, survivesDouble } from '../values/numbers.ts';
import type { ColumnSpec } from '../values/profile.ts';
import { nameKey } from './header.ts';
import { MAX_COLUMNS } from './layout.ts';
import { type Findings, LONG_LINE_CHARS, type RowReader, type TextRow } from './rows.ts';

/** A column of a JSON table, with the kinds of value met in it. `key` is its first spelling in the files. */
export type JsonColumn = {
  readonly spec: ColumnSpec;
  key?: string;
  hasText?: boolean;
  /** Objects, arrays and fractions, which each engine prints in its own way. */
  hasReprinted?: boolean;
  /** Fractions that a double would round. */
  hasLongFraction?: boolean;
};

/** Matches the keys of a table's objects to its columns. If `isOpen`, a new key makes a new column. */
export class JsonColumns {
  readonly all: JsonColumn[];
  readonly isOpen: boolean;
  readonly #places = new Map<string, number>();

  constructor(specs: readonly ColumnSpec[], isOpen: boolean) {
    this.all = specs.map((spec) => ({ spec }));
    this.isOpen = isOpen;
  }

  placeOf(key: string): number {
    const place = this.#places.get(key) ?? this.#find(key);
    if (this.#places.size < 2 * MAX_COLUMNS) this.#places.set(key, place);
    return place;
  }

  #find(key: string): number {
    const exact = this.all.findIndex(({ spec }) => spec.key.toLowerCase() === key.toLowerCase());
    if (exact >= 0) return exact;
    if (!this.isOpen) return this.all.findIndex(({ spec }) => !spec.partition && nameKey(spec.key) === nameKey(key));
    if (this.all.length < MAX_COLUMNS) return this.all.push({ spec: { name: key || `_c${this.all.length}`, key } }) - 1;
    throw new InputError({ code: 'too-many-columns', message: `A table may have at most ${MAX_COLUMNS} columns.` });
  }
}

const MAX_ARRAY_CHARS = 2 ** 27;
const STRING_OR_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"|-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][+-]?\d+)?|NaN|-?Infinity/g;
/** The key of the object that carries a number's text through `JSON.parse`. */
const NUMBER = '\0';

/** Parses JSON without rounding its numbers. */
function parseExactly(text: string): unknown {
  if (!/\d[.eE]|\d{16}|NaN|Infinity/.test(text)) return JSON.parse(text);
  const keep = (token: string) => (/^"|^-?\d{1,15}$/.test(token) ? token : `{"\\u0000":"${token}"}`);
  return JSON.parse(text.replace(STRING_OR_NUMBER, keep));
}

const printExactly = (value: unknown) => JSON.stringify(value).replace(/\{"\\u0000":"([^"]*)"\}/g, '$1');

const isObject = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && !Array.isArray(value) && !(NUMBER in value);

/** Reads the rows of a file with a JSON object on each line, or with one array of objects. */
export class JsonRows implements RowReader {
  readonly #path: string;
  readonly #columns: JsonColumns;
  readonly #table: string;
  #pending = '';
  #line = 0;
  #irregular: string | undefined;
  #longLines = false;

  constructor(path: string, columns: JsonColumns, { name }: Reading) {
    this.#path = path;
    this.#columns = columns;
    this.#table = name;
  }

  push(chunk: string, isLast: boolean): TextRow[] {
    const text = this.#pending + chunk;
    if (this.#line === 0 && /^\s*\[/.test(this.#pending || chunk)) return this.#pushArray(text, isLast);
    if (/\r[^\n]/.test(text)) this.#irregular = 'lines that end in CR';
    const lines = text.split(isLast ? /\r\n?|\n/ : /\r?\n|\r(?!$)/);
    this.#pending = isLast ? '' : (lines.pop() ?? '');
    if (this.#pending.length > MAX_LINE_CHARS) throw this.#refusal(`:${this.#line + 1}: A line is longer than 16 MiB.`);
    return lines.flatMap((line) => (++this.#line && /[^ \t]/.test(line) ? this.#parseLine(line) : []));
  }

  isBetweenRows(): boolean {
    return this.#pending === '';
  }

  findings(): Findings {
    return { irregular: this.#irregular, longLines: this.#longLines };
  }

  #pushArray(text: string, isLast: boolean): TextRow[] {
    this.#irregular = 'one JSON array instead of an object on each line';
    this.#pending = text;
    if (text.length > MAX_ARRAY_CHARS) throw this.#refusal(': A JSON array may be at most 128 MiB.');
    if (!isLast) return [];
    try {
      return (parseExactly(text) as unknown[]).map((value) => this.#rowOf(value, printExactly(value)));
    } catch (error) {
      throw error instanceof SyntaxError ? this.#refusal(`: This is not a JSON array. ${messageOf(error)}`) : error;
    }
  }

  #refusal(rest: string): InputError {
    return new InputError({
      code: 'bad-json',
      message: this.#path + rest,
      hint: 'Write one JSON object on each line.',
    });
  }

  #parseLine(text: string): TextRow {
    try {
      return this.#rowOf(parseExactly(text), text);
    } catch (error) {
      // Nesting that is too deep to print overflows the stack.
      if (!(error instanceof SyntaxError || error instanceof RangeError)) throw error;
      return this.#badRow(text, 'is not valid JSON');
    }
  }

  #rowOf(value: unknown, text: string): TextRow {
    if (!isObject(value)) return this.#badRow(text, 'is not a JSON object');
    this.#longLines ||= text.length > LONG_LINE_CHARS;
    const cells: (string | null)[] = [];
    for (const key of Object.keys(value)) {
      const place = this.#columns.placeOf(key);
      const column = this.#columns.all[place];
      if (!column) continue;
      column.key ??= key;
      if (column.key !== key || key === '') this.#irregular ??= `the key ${shown(key)}`;
      cells[place] ??= cellOf(value[key], column);
    }
    const isBroken = text.includes('\\u') && cells.some((cell) => cell && /\p{Cs}/u.test(cell));
    return isBroken ? this.#badRow(text, 'has half of a surrogate pair') : { line: this.#line, text, cells };
  }

  #badRow(text: string, fault: string): TextRow {
    const hint = `Each line must hold one JSON object. ${skipHint(this.#table)}`;
    const problem: Fault = { code: 'bad-row', message: `${shown(text)} ${fault}.`, hint };
    return { line: this.#line, text, cells: [], problem };
  }
}

function cellOf(value: unknown, column: JsonColumn): string | null {
  if (value === null) return null;
  if (typeof value === 'string') column.hasText = true;
  if (typeof value !== 'object') return String(value);
  const text = printExactly(value);
  const number = parseNumber(text);
  const isFraction = number !== undefined && (number.hasMark || number.hasExponent);
  column.hasReprinted ||= isFraction || !number;
  column.hasLongFraction ||= isFraction && !survivesDouble(number);
  return text;
}
