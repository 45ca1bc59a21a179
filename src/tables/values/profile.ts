import type { TableOptions } from '../../core/settings.ts';
import { isNumeric, type SqlType } from '../../core/types.ts';
import type { Fault, FieldReading } from '../../plan/table-source.ts';
import { setOption, shown } from '../faults.ts';
import { DAY_PATTERNS, dateSpelling, withTime } from './datetimes.ts';
import { fitsType, plainSpelling, trimSpaces } from './fit.ts';
import { LabelEvidence } from './label-evidence.ts';
import { NumberEvidence } from './number-evidence.ts';
import { Variety } from './variety.ts';

/** A column as it is known before its values are seen. */
export type ColumnSpec = Readonly<{
  name: string;
  key: string;
  type?: SqlType;
  required?: boolean;
  partition?: boolean;
}>;
export type DescribedColumn = Readonly<{ name: string; type: SqlType; reading: FieldReading }>;

/** What the rest of the table says about commas in numbers. */
export type CommaHints = Readonly<{ usedElsewhere: boolean; isDelimiter: boolean; besidePoints?: boolean }>;

type Choice = Omit<FieldReading, 'key'> & Readonly<{ type: SqlType }>;
type DateChoice = Readonly<{ type: 'date' | 'timestamp'; pattern?: string }>;

const SIMPLE_INTEGER = /^(?:0|-?[1-9]\d{0,14})$/;
/** A fraction made negative as accountants or typesetters do it. Left as text, its column would sort wrongly. */
const ODD_NEGATIVE = /^(?:\((\d+[.,][\d.,]+)\)|(\d+[.,][\d.,]+)-|\u2212([\d.,]+))$/;
const INFERRED_TYPES: readonly SqlType[] = ['boolean', 'bigint', 'double', 'date', 'timestamp'];

/** Gathers what a column's values say about its type and spelling. */
export class ColumnProfile {
  readonly spec: ColumnSpec;
  readonly #labels: LabelEvidence;
  readonly #variety = new Variety();
  readonly #table: string;
  readonly #options: TableOptions;
  #numbers: readonly NumberEvidence[];
  #dates: readonly DateChoice[];
  #plainTypes: readonly Readonly<{ type: SqlType; spelling: RegExp }>[];
  #mayBeBoolean: boolean;
  #hasValue = false;
  #hasNull = false;
  #hasBlank = false;
  /** The first value that is no simple integer, and the first with a comma. */
  #example: string | undefined;
  #commaExample: string | undefined;
  #oddNegative: string | undefined;
  readonly #fitsUsually: (text: string) => boolean;
  #hasUnusual = false;
  /** Integers of up to this many digits have nothing new to tell. */
  #familiarDigits = 0;

  constructor(spec: ColumnSpec, table: string, options: TableOptions) {
    const { type } = spec;
    this.spec = spec;
    this.#labels = new LabelEvidence(spec.name);
    this.#table = table;
    this.#options = options;
    const marks = options.decimalSeparator ? [options.decimalSeparator] : ['.', ','];
    this.#numbers = !type || isNumeric(type) ? marks.map((mark) => new NumberEvidence(mark === ',')) : [];
    this.#dates = dateChoices(options).filter((choice) => !type || choice.type === type);
    const types = type === 'string' ? [] : type ? [type] : INFERRED_TYPES;
    this.#plainTypes = types.map((plain) => ({ type: plain, spelling: plainSpelling(plain) }));
    this.#mayBeBoolean = !type;
    this.#fitsUsually = fitsType(type ?? 'string', this.#dates[0] ?? { decimalComma: marks[0] === ',' });
  }

  add(cell: string | null, path: string, line: number): void {
    if (cell === null) this.#hasNull = true;
    else this.#variety.add(cell);
    if (cell === null || this.isText || (cell.length <= this.#familiarDigits && SIMPLE_INTEGER.test(cell))) return;
    const text = trimSpaces(cell);
    if (text !== cell || !text) this.#plainTypes = [];
    if (!text) {
      this.#hasBlank = true;
      return;
    }
    this.#hasValue = true;
    if (this.#plainTypes.some(({ spelling }) => !spelling.test(text))) {
      this.#plainTypes = this.#plainTypes.filter(({ spelling }) => spelling.test(text));
    }
    this.#hasUnusual ||= !this.#fitsUsually(text);
    this.#mayBeBoolean &&= /^(true|false)$/i.test(text);
    if (this.#numbers.length > 0) this.#addNumber(text, path, line);
    if (this.#dates.length > 0) this.#addDate(text, path, line);
    if (this.#dates.length === 0 && this.#plainTypes.length > 0 && SIMPLE_INTEGER.test(text)) {
      this.#familiarDigits = Math.max(this.#familiarDigits, text.replace('-', '').length);
    }
  }

  get isText(): boolean {
    const isOpen = this.#numbers.length > 0 || this.#dates.length > 0 || this.#mayBeBoolean;
    return this.spec.type ? this.spec.type === 'string' : !isOpen;
  }

  /** Rules out every type but string, for a column whose type is inferred. */
  keepAsText(): void {
    if (!this.spec.type) [this.#numbers, this.#dates, this.#mayBeBoolean] = [[], [], false];
  }

  /** Keeps versions and lists as text. */
  keepLabelsAsText(): void {
    if (this.#labels.isProven && this.#options.decimalSeparator !== this.#labels.mark) this.keepAsText();
  }

  #addNumber(text: string, path: string, line: number): void {
    if (SIMPLE_INTEGER.test(text)) {
      for (const evidence of this.#numbers) evidence.addSimple(text);
      return;
    }
    this.#labels.add(text);
    const unsigned = this.spec.type ? text : text.replace(ODD_NEGATIVE, '$1$2$3');
    if (unsigned !== text) this.#oddNegative ??= this.#located(text, path, line);
    for (const evidence of this.#numbers) evidence.add(unsigned);
    this.#example ??= this.#located(text, path, line);
    if (text.includes(',')) this.#commaExample ??= this.#located(text, path, line);
    if (!this.spec.type) this.#numbers = this.#numbers.filter(({ isPossible }) => isPossible);
  }

  #addDate(text: string, path: string, line: number): void {
    // Only a declared date may be written with a time of midnight.
    const mayBeDay = this.spec.type !== undefined || !text.includes(':');
    const fits = ({ type, pattern }: DateChoice) =>
      (mayBeDay || type !== 'date') && dateSpelling(type, pattern).fits(text);
    if (this.#dates.every(fits)) return;
    // Every spelling that is recognised unasked has a year of four digits and something more.
    const mayBeDate = /\d{4}\D|\D\d{4}/.test(text) || this.#options.dateFormat || this.#options.timestampFormat;
    const left = mayBeDate ? this.#dates.filter(fits) : [];
    // In a declared column, a value that fits no spelling is a bad value, and says nothing of the others.
    if (left.length > 0 || !this.spec.type) this.#dates = left;
    if (left.length > 0) this.#example ??= this.#located(text, path, line);
  }

  #located(text: string, path: string, line: number): string {
    return `${path}${line ? `:${line}` : ''}: ${shown(text)} in column ${this.spec.name}`;
  }

  /** Whether the values can only be numbers with a decimal comma. */
  get provesDecimalComma(): boolean {
    const [point, comma] = this.#styles();
    return fitsBetter(comma, point);
  }

  get provesDecimalPoint(): boolean {
    const [point, comma] = this.#styles();
    return fitsBetter(point, comma);
  }

  #styles() {
    return [false, true].map((comma) => this.#numbers.find(({ decimalComma }) => decimalComma === comma));
  }

  /** `isSound` says that every value seen fits, so that none needs checking again. */
  describe(hints: CommaHints): DescribedColumn & Readonly<{ isSound: boolean }> {
    const { name, type: declared, ...given } = this.spec;
    const { type, ...spelling } = this.#choose(hints) ?? { type: declared ?? 'string' };
    const isUsual = !spelling.pattern && !spelling.decimalComma;
    const plain = isUsual && this.#plainTypes.some((candidate) => candidate.type === type);
    const reading = {
      ...given,
      ...spelling,
      inferred: !declared,
      plain,
      dense: !this.#hasNull,
      distinct: this.#variety.distinct,
      values: type === 'string' ? this.#variety.values : undefined,
      digits: this.#variety.digits,
      unique: this.#variety.isUnique,
      unseen: !declared && !this.#hasValue && !this.isText,
    };
    const isChanged = this.#hasUnusual || (spelling.decimalComma && !this.#options.decimalSeparator);
    return { name, type, reading, isSound: !isChanged && !(given.required && (this.#hasNull || this.#hasBlank)) };
  }

  #choose(hints: CommaHints): Choice | undefined {
    if (!this.spec.type && !this.#hasValue) return undefined;
    if (this.#mayBeBoolean) return { type: 'boolean' };
    return this.#chooseDate() ?? this.#chooseNumber(hints);
  }

  #chooseDate(): Choice | undefined {
    const [first] = this.#dates;
    if (!first?.pattern || this.#options.dateFormat || this.#options.timestampFormat) return first;
    const swapped = first.pattern.replace(/^d(.)M\b/, 'M$1d');
    if (swapped === first.pattern || !this.#dates.some(({ pattern }) => pattern === swapped)) return first;
    const [dayFirst, monthFirst] = [first.pattern, swapped].map((pattern) =>
      this.#set('dateFormat', pattern.slice(0, 8)),
    );
    const hint = `Say which with ${dayFirst} or ${monthFirst}.`;
    return { ...first, fault: this.#ambiguous(this.#example, 'may have the day or the month first', hint) };
  }

  #chooseNumber({ usedElsewhere, isDelimiter, besidePoints }: CommaHints): Choice | undefined {
    const [point, comma] = this.#styles();
    const isTold = this.#options.decimalSeparator !== undefined;
    const fitsBoth = point !== undefined && point.misfits === comma?.misfits;
    const isComma = this.provesDecimalComma || (fitsBoth && usedElsewhere && comma?.hasMark);
    const evidence = isTold ? this.#numbers[0] : isComma ? comma : point;
    const type = this.spec.type ?? evidence?.type;
    if (!evidence || !type) return undefined;
    const { decimalComma, grouped, longDoubles } = evidence;
    const choice = { type, decimalComma, grouped, longDoubles };
    const asText = `keep the text with ${this.#set(`types.${this.spec.name}`, 'string')}`;
    if (this.#oddNegative) {
      const hint = `Write it with a leading "-", or ${asText}.`;
      return { ...choice, fault: this.#ambiguous(this.#oddNegative, 'may be a negative number', hint) };
    }
    if (isTold) return choice;
    // Without a declared type, "1,2" between commas or "101,102,103" may as well be a list. So may "1,2" beside "0.5".
    const isOdd = isDelimiter || (besidePoints && this.#labels.mayBeList);
    const mayBeList = !this.spec.type && (isComma ? isOdd : this.#commaExample && !evidence.hasMark);
    const mayBeEither = fitsBoth && !isComma && (comma?.hasMark || (usedElsewhere && evidence.hasMark));
    if (!mayBeList && !mayBeEither) return choice;
    const marks = `${this.#set('decimalSeparator', '.')} or ${this.#set('decimalSeparator', ',')}`;
    const hint = `Name the decimal separator with ${marks}, or ${asText}.`;
    const doubt = 'may have a decimal separator or a thousands separator';
    return { ...choice, fault: this.#ambiguous(this.#commaExample ?? this.#example, doubt, hint) };
  }

  #set(option: string, value: string): string {
    return setOption(this.#table, option, value);
  }

  #ambiguous(example: string | undefined, doubt: string, hint: string): Fault {
    return { code: 'ambiguous-value', message: `${example} ${doubt}.`, hint };
  }
}

const fitsBetter = (style?: NumberEvidence, other?: NumberEvidence) =>
  style?.hasMark === true && style.misfits < (other?.misfits ?? Number.POSITIVE_INFINITY);

/** The spellings to try, most preferred first. A named format rules out all others but ISO 8601. */
function dateChoices({ dateFormat, timestampFormat }: TableOptions): DateChoice[] {
  const as = (type: DateChoice['type'], patterns: readonly (string | undefined)[]) =>
    patterns.map((pattern) => ({ type, pattern }));
  if (!dateFormat && !timestampFormat) {
    return [
      ...as('date', [undefined, ...DAY_PATTERNS]),
      ...as('timestamp', [undefined, ...DAY_PATTERNS.flatMap(withTime)]),
    ];
  }
  const timestamps = timestampFormat ? [timestampFormat] : withTime(dateFormat ?? '');
  return [
    ...as('date', dateFormat ? [dateFormat, undefined] : [undefined]),
    ...as('timestamp', [...timestamps, undefined]),
  ];
}
