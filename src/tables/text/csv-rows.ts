import { InputError } from '../../core/errors.ts';
import type { TableOptions } from '../../core/settings.ts';
import type { CsvLayout, Fault } from '../../plan/table-source.ts';
import { setOption, shown, skipHint } from '../faults.ts';
import { MAX_LINE_CHARS, type Reading } from '../files/contents.ts';
import { looksTyped } from '../values/fit.ts';
import { digitsOfInteger } from '../values/numbers.ts';
import { type CsvRecord, CsvRecords, isBlank, SPACES } from './csv-records.ts';
import { filledCells } from './header.ts';
import { type Findings, LONG_LINE_CHARS, type RowReader, type TextRow } from './rows.ts';

/** Hive and many other programs write tabs and pipes with no quoting at all. */
export const mayLackQuoting = ({ delimiter, quote }: CsvLayout, options: TableOptions) =>
  quote !== '' && options.quote === undefined && ['\t', '|', '::'].includes(delimiter);

/** Reads the rows of a delimited file. */
export class CsvRows implements RowReader {
  readonly #path: string;
  readonly #layout: CsvLayout;
  readonly #reading: Reading;
  readonly #records: CsvRecords;
  /** The last records so far, which may turn out to be a footer. */
  #held: CsvRecord[] = [];
  #irregular: string | undefined;
  #blankRows = false;
  #longLines = false;

  constructor(path: string, layout: CsvLayout, reading: Reading) {
    this.#path = path;
    this.#layout = layout;
    this.#reading = reading;
    this.#records = new CsvRecords(layout, layout.leadingLines);
    if (layout.padded) this.#irregular = 'spaces after delimiters';
    if (layout.escape !== layout.quote) this.#irregular = 'quotes escaped with a backslash';
    if (reading.options.skipFooter) this.#irregular = 'a footer';
  }

  push(chunk: string, isLast: boolean): TextRow[] {
    const { skipFooter } = this.#reading.options;
    const records = this.#held.concat(this.#records.push(chunk, isLast).filter((record) => this.#isRow(record)));
    if (this.#records.pending.length > MAX_LINE_CHARS) {
      const message = `${this.#path}:${this.#records.line}: A row is longer than 16 MiB, or a quoted field is not closed.`;
      throw new InputError({ code: 'bad-row', message, hint: this.#quoteHint() });
    }
    this.#held = records.splice(Math.max(0, records.length - (skipFooter ?? 1)));
    const rows = records.map((record) => this.#rowOf(record, this.#problemOf(record)));
    const last = isLast && skipFooter === undefined ? this.#held.pop() : undefined;
    if (last) rows.push(this.#rowOf(last, this.#problemOf(last) ?? this.#totalsProblem(last)));
    return rows;
  }

  isBetweenRows(): boolean {
    return this.#records.pending === '';
  }

  findings(): Findings {
    const { quirks } = this.#records;
    const endings = (['CR', 'LF', 'CRLF'] as const).filter((ending) => quirks.has(ending));
    const loose = quirks.has('loose quotes') ? 'text or spaces beside quotes' : undefined;
    const breaks = quirks.has('quoted line breaks') ? 'line breaks inside quotes' : undefined;
    return {
      irregular: this.#irregular ?? loose ?? (endings.length > 1 ? 'mixed line ends' : undefined),
      unsplittable: breaks ?? (quirks.has('CR') ? 'lines that end in CR' : undefined),
      blankRows: this.#blankRows,
      longLines: this.#longLines,
    };
  }

  #isRow(record: CsvRecord): boolean {
    const { width, header } = this.#layout;
    if (width > 1 && (record.text === header || (record.text[0] === '\ufeff' && record.text.slice(1) === header))) {
      this.#irregular ??= 'a repeated header';
      return false;
    }
    if (width === 1 && record.fields[0] && SPACES.test(record.fields[0]) && !isBlank(record)) {
      this.#irregular ??= 'a value of nothing but spaces';
    }
    if (record.flaw || !isBlank(record)) return true;
    const isBare = record.fields.length === width && (width === 1 || record.fields.every((field) => field === null));
    if (isBare) this.#blankRows = true;
    else if (record.text) this.#irregular ??= 'lines of spaces';
    return false;
  }

  #rowOf({ line, text, fields }: CsvRecord, problem: Fault | undefined): TextRow {
    const { nullMarker, digitTimes } = this.#layout;
    this.#longLines ||= text.length > LONG_LINE_CHARS;
    const cells = this.#layout.positions.map((position) => {
      if (position === undefined) return null;
      const cell = fields[position];
      if (cell === nullMarker) return null;
      return cell && digitTimes?.includes(position) ? this.#timeInDigits(cell) : cell;
    });
    return { line, text, cells, problem };
  }

  #timeInDigits(cell: string): string {
    const isPadded = cell.startsWith('0') && cell.length > (this.#reading.options.timestampFormat?.length ?? Infinity);
    const digits = isPadded || /[^\d ]/.test(cell) ? digitsOfInteger(cell) : undefined;
    if (digits) this.#irregular ??= 'times that are written as numbers';
    return digits ?? cell;
  }

  #problemOf({ line, text, fields, flaw }: CsvRecord): Fault | undefined {
    const { width, usedWidth, unitsLine } = this.#layout;
    const table = this.#reading.name;
    if (flaw) return badRow(`In ${shown(text)}, ${flaw}.`, this.#quoteHint());
    if (this.#mayBeSeveralRows(text)) {
      const [asText, asQuotes] = ['', '"'].map((quote) => setOption(table, 'quote', quote));
      const hint = `If quotes are ordinary text in this file, use ${asText}; if they enclose fields, ${asQuotes}.`;
      return badRow(`${shown(text)} may be several rows, or one with line breaks inside quotes.`, hint);
    }
    if (line === unitsLine) {
      const hint = `If it is a row, use ${setOption(table, 'header', 'true')}. ${skipHint(table)}`;
      return badRow(`${shown(text)} looks like a row of units under the header.`, hint);
    }
    if (fields.length === usedWidth && usedWidth === width) return undefined;
    if (fields.length < usedWidth || fields.slice(usedWidth).some(Boolean)) {
      const options = `${setOption(table, 'delimiter', 'CHARACTER')} and ${setOption(table, 'skip', 'LINES')}`;
      const hint = `If the file is sound, its layout can be given with ${options}. ${skipHint(table)}`;
      return badRow(
        `Expected ${usedWidth} field${usedWidth === 1 ? '' : 's'} but found ${fields.length} in ${shown(text)}.`,
        hint,
      );
    }
    if (fields.length !== width || fields.includes('', usedWidth)) this.#irregular ??= 'rows with trailing delimiters';
    return undefined;
  }

  #mayBeSeveralRows(text: string): boolean {
    const { delimiter, width } = this.#layout;
    if (!text.includes('\n') || !mayLackQuoting(this.#layout, this.#reading.options)) return false;
    return text.split('\n').every((line) => line.split(delimiter).length === width);
  }

  /** A last row that is labelled "Total" and holds nothing else but numbers would double every sum. */
  #totalsProblem(record: CsvRecord): Fault | undefined {
    const [label = '', ...rest] = filledCells(record);
    const isTotals = /^\s*(grand )?totals?:?\s*$/i.test(label) && rest.length > 0 && rest.every(looksTyped);
    if (!isTotals || record.line <= this.#layout.leadingLines + 2) return undefined;
    const [drop, keep] = ['1', '0'].map((rows) => setOption(this.#reading.name, 'skipFooter', rows));
    return badRow(
      `${shown(record.text)} looks like a row of totals.`,
      `Leave it out with ${drop}, or keep it with ${keep}.`,
    );
  }

  #quoteHint(): string {
    const table = this.#reading.name;
    const escaped = `if they are escaped with a backslash, ${setOption(table, 'escape', '\\')}`;
    return `If quotes are ordinary text in this file, use ${setOption(table, 'quote', '')}; ${escaped}.`;
  }
}

const badRow = (message: string, hint: string): Fault => ({ code: 'bad-row', message, hint });
