import type { CsvDialect } from '../../plan/table-source.ts';
import { escapeRegExp } from '../values/datetimes.ts';

/** An unquoted empty field is null. `flaw` says why the text is no record at all. */
export type CsvRecord = Readonly<{ line: number; text: string; fields: (string | null)[]; flaw?: string }>;

/** Things in a file that not every engine's reader takes the way that this one does. */
export type Quirk = 'quoted line breaks' | 'loose quotes' | 'CR' | 'LF' | 'CRLF';

type Parsed = Readonly<{ fields: (string | null)[]; end: number; flaw?: string; isLoose?: boolean }>;

const UNCLOSED = 'a quoted field is not closed';
const ENDINGS: Readonly<Record<string, Quirk>> = { '\r': 'CR', '\n': 'LF', '\r\n': 'CRLF' };

/**
 * Cuts delimited text into records. This defines what a file means, so unlike a general CSV parser it also reports
 * the quirks that decide which engines can read the file in place.
 */
export class CsvRecords {
  readonly quirks = new Set<Quirk>();
  /** The start of a record whose end has not come yet. */
  pending = '';
  line = 1;
  readonly #dialect: CsvDialect;
  readonly #skipLines: number;
  readonly #lineEnd = /\r\n?|\n|$/g;
  readonly #opening: RegExp;
  readonly #quoted: RegExp;
  readonly #fieldEnd: RegExp;

  constructor(dialect: CsvDialect, skipLines = 0) {
    const quote = escapeRegExp(dialect.quote || '"');
    const [plain, escaped] = dialect.escape === '\\' ? [`[^${quote}\\\\]*`, '\\\\.'] : [`[^${quote}]*`, quote + quote];
    const spaces = dialect.delimiter === ' ' ? '' : ' *';
    this.#dialect = dialect;
    this.#skipLines = skipLines;
    this.#opening = new RegExp(`${spaces}${quote}`, 'y');
    this.#quoted = new RegExp(`(${plain}(?:${escaped}${plain})*)${quote}(?!${quote})(${spaces})`, 'ys');
    this.#fieldEnd = new RegExp(`${escapeRegExp(dialect.delimiter)}|[\r\n]|$`, 'g');
  }

  /** Gives the records that `chunk` completes. */
  push(chunk: string, isLast: boolean): CsvRecord[] {
    const { delimiter, quote, padded } = this.#dialect;
    const text = this.pending + chunk;
    const records: CsvRecord[] = [];
    // At the end of a chunk, a CR may be half of a line end.
    const unsureFrom = text.length - (text.endsWith('\r') ? 1 : 0);
    let start = 0;
    while (start < text.length) {
      let ending = matchAt(this.#lineEnd, text, start);
      const line = text.slice(start, ending?.index);
      const isSkipped = this.line <= this.#skipLines;
      const parsed = quote && !isSkipped && line.includes(quote) ? this.#parseQuoted(text, start) : undefined;
      if (parsed && !parsed.flaw) ending = matchAt(this.#lineEnd, text, parsed.end);
      if (!ending || (!isLast && (parsed?.end ?? ending.index) >= unsureFrom)) break;
      const whole = parsed ? text.slice(start, ending.index) : line;
      const fields = parsed?.fields ?? line.split(delimiter).map((field) => (padded ? unpad(field) : field) || null);
      if (!isSkipped) records.push({ line: this.line, text: whole, fields, flaw: parsed?.flaw });
      this.#note(ENDINGS[ending[0]], parsed?.isLoose, whole.length > line.length ? whole : undefined);
      start = ending.index + ending[0].length;
    }
    this.pending = text.slice(start);
    return records;
  }

  #note(ending: Quirk | undefined, isLoose: boolean | undefined, manyLines: string | undefined): void {
    if (ending) this.quirks.add(ending);
    if (isLoose) this.quirks.add('loose quotes');
    if (manyLines) this.quirks.add('quoted line breaks');
    this.line += manyLines ? manyLines.split(/\r\n?|\n/).length : 1;
  }

  /** `end` is how far the text had to be read. A flawed record is one line, wherever that is. */
  #parseQuoted(text: string, start: number): Parsed {
    const { delimiter, quote, escape: escapeMark, padded } = this.#dialect;
    const fields: (string | null)[] = [];
    let isLoose = false;
    for (let at = start; ;) {
      const opening = matchAt(this.#opening, text, at)?.[0];
      const quoted = opening ? matchAt(this.#quoted, text, at + opening.length) : undefined;
      if (opening && !quoted) return { fields, end: text.length, flaw: UNCLOSED };
      const afterQuotes = at + (opening?.length ?? 0) + (quoted?.[0].length ?? 0);
      let end = matchAt(this.#fieldEnd, text, afterQuotes)?.index ?? text.length;
      const body = quoted?.[1] ?? '';
      if (quoted && end === afterQuotes) {
        isLoose ||= opening !== quote || quoted[2] !== '';
        fields.push(escapeMark === '\\' ? body.replace(/\\([^\w\s])/g, '$1') : body.replaceAll(quote + quote, quote));
      } else if (quoted && /[\r\n]|\\$/.test(body)) {
        return { fields, end, flaw: body.endsWith('\\') ? 'a quote is escaped with a backslash' : UNCLOSED };
      } else {
        // Text that merely starts with a quotation, such as `"Jaws" (1975)`, stands for itself.
        if (quoted) end = matchAt(this.#fieldEnd, text, at)?.index ?? text.length;
        isLoose ||= Boolean(quoted);
        fields.push((padded ? unpad(text.slice(at, end)) : text.slice(at, end)) || null);
      }
      if (!text.startsWith(delimiter, end)) return { fields, end, isLoose };
      at = end + delimiter.length;
    }
  }
}

const unpad = (field: string) => field.replace(/^ +/, '');

function matchAt(regex: RegExp, text: string, at: number): RegExpExecArray | null {
  regex.lastIndex = at;
  return regex.exec(text);
}

export const SPACES = /^[\0- ]*$/;

/** A line of nothing but spaces and delimiters is not a row. */
export function isBlank({ fields, text }: CsvRecord): boolean {
  return fields.every((field) => field === null) || SPACES.test(text);
}
