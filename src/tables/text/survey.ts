import { InputError, present } from '../../core/errors.ts';
import { isFloating } from '../../core/types.ts';
import type { Fault, TableFile } from '../../plan/table-source.ts';
import { type Description, withGivenType } from '../description.ts';
import { faultOf, setOption } from '../faults.ts';
import { type Head, headOf, type Reading } from '../files/contents.ts';
import { ColumnProfile, type ColumnSpec, type DescribedColumn } from '../values/profile.ts';
import { located, problemFinder } from './bad-values.ts';
import { CsvRows, mayLackQuoting } from './csv-rows.ts';
import { JsonColumns, JsonRows } from './json-rows.ts';
import { keysIn, mayHaveOtherKeys } from './late-keys.ts';
import { sniffLayout } from './layout.ts';
import type { RowReader, TextRow } from './rows.ts';
import { batchesOf } from './sample.ts';

/** Tables up to this size are read whole when opened; of larger ones, a sample is shared among the files. */
const SMALL_TABLE_BYTES = 2 ** 17;
const SAMPLE_CHARS = 2 ** 14;
const MIN_SAMPLE_CHARS = 2 ** 11;

/** The sample left a doubt that only the whole table can settle. */
class NeedsWholeTable extends Error {}

/** Works out the columns of text files, and how each file is laid out. `declared` are the columns, if known. */
export async function surveyText(
  files: readonly TableFile[],
  reading: Reading,
  declared: readonly ColumnSpec[] | undefined,
  whole: boolean,
): Promise<Description> {
  try {
    return await new Survey(files, reading, declared, whole).run();
  } catch (error) {
    if (!(error instanceof NeedsWholeTable)) throw error;
    return new Survey(files, reading, declared, true).run();
  }
}

class Survey {
  readonly #files: readonly TableFile[];
  readonly #reading: Reading;
  readonly #whole: boolean;
  readonly #headChars: number;
  readonly #json: JsonColumns | undefined;
  readonly #profiles: ColumnProfile[] = [];
  readonly #keysSeen = new Set<string>();
  #specs: readonly ColumnSpec[] | undefined;
  #rows = 0;
  #bytes = 0;

  constructor(
    files: readonly TableFile[],
    reading: Reading,
    declared: readonly ColumnSpec[] | undefined,
    whole: boolean,
  ) {
    const isSmall = files.reduce((sum, { bytes, gzip }) => sum + bytes * (gzip ? 4 : 1), 0) <= SMALL_TABLE_BYTES;
    const isJson = files.find(({ fault }) => !fault)?.format === 'jsonl';
    this.#files = files;
    this.#reading = reading;
    this.#whole = whole || isSmall;
    this.#headChars = isSmall ? SMALL_TABLE_BYTES : Math.max(MIN_SAMPLE_CHARS, Math.ceil(SAMPLE_CHARS / files.length));
    this.#json = isJson ? new JsonColumns(declared ?? [], !declared) : undefined;
    this.#specs = declared;
  }

  async run(): Promise<Description> {
    let files = await this.#eachFile(this.#files, (file, head) => this.#profile(file, head));
    // If the search cannot read a file, reading it whole gives that file the fault.
    const search = () => mayHaveOtherKeys(files, this.#keysSeen, this.#reading).catch(() => true);
    if (this.#json?.isOpen && !this.#whole && (await search())) throw new NeedsWholeTable();
    const described = this.#describe(files);
    const columns = described.map(({ isSound: _, ...column }) => column);
    const isSample = files.some(({ checked, fault }) => !checked && !fault);
    if (isSample && columns.some(({ reading }) => reading.fault)) throw new NeedsWholeTable();
    if (described.some(({ isSound }) => !isSound)) {
      const problemOf = problemFinder(this.#reading.name, columns);
      files = await this.#eachFile(files, async (file, head) => (await this.#read(file, head, problemOf)).file);
    }
    const isRounded = this.#json?.all.some(
      (json, i) => json.hasLongFraction && !isFloating(columns[i]?.type ?? 'string'),
    );
    if (isRounded)
      files = files.map((file) => ({ ...file, irregular: 'numbers with more digits than a double holds' }));
    return { columns, files, rows: Math.ceil(this.#rows), bytes: Math.ceil(this.#bytes) };
  }

  /** A file's fault stays with the file, since a query may never read it. */
  async #eachFile(files: readonly TableFile[], work: (file: TableFile, head: Head) => Promise<TableFile>) {
    const done: TableFile[] = [];
    for (const file of files) {
      try {
        done.push(file.fault ? file : await work(file, await headOf(file, this.#reading, this.#headChars)));
      } catch (error) {
        done.push({ ...file, fault: faultOf(error) });
      }
    }
    return done;
  }

  async #profile(listed: TableFile, head: Head): Promise<TableFile> {
    const next = this.#json || this.#specs ? undefined : this.#files[this.#files.indexOf(listed) + 1];
    // If the next file cannot be read, it gets that fault in its own turn.
    const nextHead = next && (await headOf(next, this.#reading, MIN_SAMPLE_CHARS).catch(() => undefined));
    const sniffed = this.#json ? undefined : sniffLayout(listed.path, head, this.#reading, this.#specs, nextHead);
    if (sniffed?.columns.length) this.#specs ??= sniffed.columns;
    const { file, rows, isAll } = await this.#read({ ...listed, csv: sniffed?.layout }, head, (row) => {
      if (row.problem) return row.problem;
      if (this.#json?.isOpen && !this.#whole) for (const key of keysIn(row.text)) this.#keysSeen.add(key);
      this.#addProfiles();
      this.#profiles.forEach((profile, i) => {
        profile.add(row.cells[i] ?? null, listed.path, row.line);
      });
      return undefined;
    });
    const bytes = listed.bytes * head.bytesPerStoredByte;
    this.#bytes += bytes;
    this.#rows += isAll ? rows : (bytes * Math.max(rows, 1)) / head.text.length;
    return file;
  }

  #addProfiles(): void {
    const { name, options } = this.#reading;
    for (let i = this.#profiles.length; i < ((this.#json?.all ?? this.#specs)?.length ?? 0); i++) {
      const spec = present(this.#json?.all[i]?.spec ?? this.#specs?.[i], 'column');
      this.#profiles.push(new ColumnProfile(withGivenType(spec, options), name, options));
    }
  }

  /** Shows `problemOf` the file's rows, or those of its sample, up to the first bad one unless those are skipped. */
  async #read(file: TableFile, head: Head, problemOf: (row: TextRow) => Fault | undefined) {
    const reading = this.#reading;
    const reader: RowReader = this.#json
      ? new JsonRows(file.path, this.#json, reading)
      : new CsvRows(file.path, present(file.csv, 'layout'), reading);
    // A JSON array yields no row until its end.
    const isAll = this.#whole || head.whole || (this.#json !== undefined && /^\s*\[/.test(head.text));
    let [rows, badRows] = [0, 0];
    for await (const batch of batchesOf(file, reader, { head, whole: isAll, reading })) {
      if (!batch.inTail) rows += batch.rows.length;
      for (const row of batch.rows) {
        const problem = problemOf(row);
        if (!problem) continue;
        if (batch.inTail) throw new NeedsWholeTable();
        if (!reading.options.badRows) throw this.#refusal(file, row, problem);
        badRows++;
      }
    }
    const { irregular, blankRows, ...findings } = reader.findings();
    // Numbers and dates need no quotes, and DuckDB is faster when it looks for none.
    const hasNoText = file.csv?.quote === '"' && !this.#profiles.some(({ isText }) => isText);
    const mayLack = file.csv && (hasNoText || mayLackQuoting(file.csv, reading.options));
    const quoteUnseen = !isAll && mayLack && !head.text.includes('"');
    const csv = file.csv && { ...file.csv, quoteUnseen, blankRows: blankRows || (isAll ? false : undefined) };
    const reason = file.irregular ?? irregular ?? (badRows > 0 ? 'bad rows to leave out' : undefined);
    return { file: { ...file, ...findings, csv, checked: isAll, badRows, irregular: reason }, rows, isAll };
  }

  #refusal({ path, csv }: TableFile, { line }: TextRow, problem: Fault): InputError {
    const isFirstLine = csv !== undefined && csv.header === undefined && line === csv.leadingLines + 1;
    const set = (option: string, value: string) => setOption(this.#reading.name, option, value);
    const title = `If this line is a title, use ${set('skip', String(line))}; if a header, ${set('header', 'true')}.`;
    return new InputError(
      located(path, line, isFirstLine ? { ...problem, hint: `${title} ${problem.hint}` } : problem),
    );
  }

  #describe(files: readonly TableFile[]): (DescribedColumn & Readonly<{ isSound: boolean }>)[] {
    this.#addProfiles();
    for (const [i, { hasText }] of this.#json?.all.entries() ?? []) if (hasText) this.#profiles[i]?.keepAsText();
    if (!this.#json) for (const profile of this.#profiles) profile.keepLabelsAsText();
    // Semicolons are the delimiter of those who write decimal commas.
    const besidePoints =
      files.every(({ csv }) => csv?.delimiter !== ';') &&
      this.#profiles.some(({ provesDecimalPoint }) => provesDecimalPoint);
    const isDelimiter = files.some(({ csv }) => csv?.delimiter === ',');
    const proofs = this.#profiles.filter(
      ({ provesDecimalComma, spec }) => provesDecimalComma && (spec.type || !isDelimiter),
    );
    return this.#profiles.map((profile, i) => {
      const column = profile.describe({ usedElsewhere: proofs.length > 0, isDelimiter, besidePoints });
      const json = this.#json?.all[i];
      if (!json) return column;
      const notForSpark =
        json.hasReprinted && column.type === 'string' ? `JSON values in column ${column.name}` : undefined;
      return {
        ...column,
        reading: { ...column.reading, key: json.key ?? column.reading.key, bare: !json.hasText, notForSpark },
      };
    });
  }
}
