import type { TableOptions } from '../../core/settings.ts';
import { looksTyped } from '../values/fit.ts';
import type { ColumnSpec } from '../values/profile.ts';
import { type CsvRecord, isBlank } from './csv-records.ts';
import { likenessOf } from './first-row.ts';

export type HeaderRules = Readonly<{
  options: TableOptions;
  /** The columns that the file must hold: those declared, or those of the table's first file. */
  declared?: readonly ColumnSpec[];
  /** The file is a job's output, which has a header only if its values show one. */
  isJobOutput?: boolean;
  /** The table's next file starts with the same line. */
  isStartShared?: boolean;
}>;

/**
 * The first record below any titles, and what it is. `isNamed` says that it names the declared columns.
 * `doubt` is a cell of a supposed header that is like the values below it.
 */
export type Start = Readonly<{ first?: CsvRecord; isHeader: boolean; isNamed: boolean; doubt?: string }>;

export const HIVE_NULL = '\\N';
const MAX_TITLE_ROWS = 30;

/** `Subscriber ID`, `subscriber_id` and `subscriberId` are one name. */
export const nameKey = (name: string) =>
  name
    .normalize()
    .toLowerCase()
    .replace(/[\s_-]+/g, '');

/** A header may add a type or a unit to a name, as in `weight (kg)`. */
export const headerKey = (name: string) => nameKey(name.replace(/\([^()]*\)\s*$/, ''));

export const filledCells = ({ fields }: CsvRecord) => fields.filter((field): field is string => Boolean(field?.trim()));

export function findHeader(cut: Readonly<{ records: readonly CsvRecord[]; width: number }>, rules: HeaderRules): Start {
  const { header, skip } = rules.options;
  const rows = cut.records.filter(
    (record) => !isBlank(record) && !(record.line === 1 && /^"?sep=./i.test(record.text)),
  );
  const candidates = rows.slice(0, skip === undefined ? MAX_TITLE_ROWS : 1);
  const pastTitles = candidates.findIndex((_, i) => isBelowPlainTitle(rows, i, cut.width));
  if (header === false) return { first: rows[Math.max(pastTitles, 0)], isHeader: false, isNamed: false };
  const named = candidates.find((row, i) => namesColumns(row, rules.declared ?? [], rows.slice(0, i)));
  if (named) return { first: named, isHeader: true, isNamed: true };
  const at =
    (rules.declared || rules.isJobOutput) && !header
      ? -1
      : candidates.findIndex((_, i) => isBelowTitle(rows, i, cut.width));
  const [first, ...below] = rows.slice(at < 0 ? Math.max(pastTitles, 0) : at);
  if (!first || header) return { first, isHeader: first !== undefined, isNamed: false };
  const { declared, isJobOutput, isStartShared } = rules;
  const isLikely = standsOut(first, below) || hasQuotedNames(first, below) || !(holdsValues(first) || isJobOutput);
  const isHeader = !first.fields.includes(HIVE_NULL) && (declared ? isRenamedHeader(first, declared) : isLikely);
  // A run of years is like the numbers below it, and still a header.
  const isOpen = isHeader && !declared && !isStartShared && !filledCells(first).some(looksTyped);
  const { isData, doubt } = isOpen ? likenessOf(first, below) : {};
  return { first, isHeader: isHeader && !isData, isNamed: false, doubt };
}

function namesColumns(row: CsvRecord, declared: readonly ColumnSpec[], above: readonly CsvRecord[]): boolean {
  const names = new Set(filledCells(row).map(headerKey));
  const found = declared.filter(({ key }) => names.has(headerKey(key))).length;
  // Rows of values above it make it a repeated header, not the start of the table.
  const isFirst = above.every((title) => filledCells(title).length < Math.max(names.size, 2) || !holdsValues(title));
  if (found === 0 || !isFirst || (declared.length === 1 && names.size === 1 && above.length > 0)) return false;
  return found === declared.length || (found * 2 >= declared.length && !holdsValues(row) && above.length === 0);
}

/** A header under other names than those declared: it has words in every typed column, and there are several. */
function isRenamedHeader(row: CsvRecord, declared: readonly ColumnSpec[]): boolean {
  const typed = declared.flatMap(({ type }, i) => (type && type !== 'string' ? [row.fields[i] ?? ''] : []));
  const isWord = (cell: string) =>
    /^\s*\p{L}/u.test(cell) && !/^\s*(na|n\/a|nan|null|inf|infinity|[tfyn]|yes|no)\s*$/i.test(cell);
  return typed.length > 1 && typed.every(isWord) && !holdsValues(row) && new Set(row.fields).size === row.fields.length;
}

/** Numbers and dates are values, but a run of years, as in `country,2019,2020`, names columns. */
function holdsValues(row: CsvRecord): boolean {
  const typed = filledCells(row).filter(looksTyped);
  const isNextYear = (cell: string, i: number) => /^(19|20)\d\d$/.test(cell) && Number(cell) === Number(typed[0]) + i;
  return typed.length === 1 || !typed.every(isNextYear);
}

/** Whether a row has a word above a column of numbers or dates. */
export function standsOut(row: CsvRecord, below: readonly CsvRecord[]): boolean {
  return row.fields.some(
    (cell, i) => cell?.trim() && cell !== HIVE_NULL && !looksTyped(cell) && isTypedColumn(below, i),
  );
}

/** Riffle and R quote a name such as `2021`, and leave the numbers below it bare. One with a comma has to be quoted. */
function hasQuotedNames(row: CsvRecord, below: readonly CsvRecord[]): boolean {
  const isQuoted = ({ text, fields }: CsvRecord, i: number) => Boolean(fields[i]) && text.includes(`"${fields[i]}"`);
  const typed = row.fields.flatMap((cell, i) => (cell && looksTyped(cell) ? i : []));
  const isAboveBare = (i: number) =>
    isTypedColumn(below, i) && below.some((next) => next.fields[i] && !isQuoted(next, i));
  return typed.every((i) => isQuoted(row, i) && !row.fields[i]?.includes(',')) && typed.some(isAboveBare);
}

export function isTypedColumn(rows: readonly CsvRecord[], position: number): boolean {
  const cells = rows.slice(0, 20).flatMap(({ fields }) => fields[position]?.trim() || []);
  return cells.length > 0 && cells.filter(looksTyped).length > cells.length / 2;
}

/**
 * Whether the lines above row `at` are titles, even if no header follows: comments, or single cells that a blank row
 * sets apart. One that is padded to a row's width must be a phrase, with several empty fields.
 */
function isBelowPlainTitle(rows: readonly CsvRecord[], at: number, width: number): boolean {
  const [row, last] = [rows[at], rows[at - 1]];
  if (!row || !last || width < 2 || row.fields.length !== width || filledCells(row).length < 2) return false;
  return rows.slice(0, at).every((title) => {
    const [text, isAlone] = [title.fields[0] ?? '', filledCells(title).length === 1];
    const isShort = title.fields.length < width;
    if (/^(#+|\/\/)( |$)/.test(text)) return isShort || (isAlone && width > 2);
    const isWords = isShort ? /\p{L}/u.test(text) : width > 2 && /\p{L} | \p{L}/u.test(text);
    return isAlone && isWords && row.line > last.line + last.text.split('\n').length;
  });
}

/** Whether row `at` is a header with nothing but titles above it. Dropping rows takes clear evidence. */
function isBelowTitle(rows: readonly CsvRecord[], at: number, width: number): boolean {
  const [row, last] = [rows[at], rows[at - 1]];
  if (!row || !last || width < 2 || row.fields.length !== width || holdsValues(row)) return false;
  const [titles, cells] = [rows.slice(0, at), filledCells(row).length];
  const isComment = ({ text }: CsvRecord) => /^(#|\/\/|```)/.test(text);
  if (titles.every((title) => isComment(title) && title.fields.length !== width)) return true;
  if (cells < 2 || !titles.every((title) => filledCells(title).length < cells || isComment(title))) return false;
  const isSetApart = row.line > last.line + 1;
  const isProse = titles.every(({ fields }) => fields.length === 1 && fields[0]?.trim().includes(' '));
  return standsOut(row, rows.slice(at + 1)) || (cells >= width - 1 && (isSetApart || isProse));
}
