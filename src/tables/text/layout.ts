import { InputError } from '../../core/errors.ts';
import type { CsvLayout } from '../../plan/table-source.ts';
import { setOption, shown } from '../faults.ts';
import type { Head, Reading } from '../files/contents.ts';
import { looksTyped } from '../values/fit.ts';
import type { ColumnSpec } from '../values/profile.ts';
import { type CsvRecord, isBlank } from './csv-records.ts';
import { type Cut, PLAIN_TEXT, sniffDialect } from './dialect.ts';
import { filledCells, findHeader, isTypedColumn, nameKey, type Start, standsOut } from './header.ts';

/** How a delimited file is laid out, and the columns that it holds. */
export type Sniffed = Readonly<{ layout: CsvLayout; columns: readonly ColumnSpec[] }>;

export const MAX_COLUMNS = 10_000;

/** `declared` are the columns that the file must hold; without them, the file says what it holds. */
export function sniffLayout(path: string, head: Head, reading: Reading, declared?: readonly ColumnSpec[]): Sniffed {
  const { options } = reading;
  if (options.format === 'text') return plainText(options.skip, declared);
  const cut = sniffDialect(head, { options, declared });
  const isProse = /\.(txt|log|md|text)(\.gz)?$/i.test(path) && (cut.share < 0.9 || cut.dialect.padded);
  const start = findHeader(cut, { options, declared });
  const isTold = options.format ?? options.delimiter ?? options.header ?? options.columns;
  const below = cut.records.filter((record) => record.line > (start.first?.line ?? 0) && !isBlank(record));
  const { first, isHeader } = start;
  if (isProse && isTold === undefined && !(first && standsOut(first, below)) && (declared?.length ?? 1) === 1) {
    return plainText(options.skip, declared);
  }
  const fail = (message: string, hint?: string) =>
    new InputError({ code: 'bad-header', message: `${path}:${first?.line ?? 1}: ${message}`, hint });
  if (cut.width > MAX_COLUMNS) throw fail(`A table may have at most ${MAX_COLUMNS} columns.`);

  const usedWidth = isHeader || !declared ? widthInUse(first, below) : declared.length;
  const columns = declared ?? namesOf(isHeader ? first : undefined, usedWidth).map((name) => ({ name, key: name }));
  const positions =
    declared && isHeader ? placeColumns(declared, start, usedWidth, reading, fail) : [...columns.keys()];
  if (declared && !isHeader && first && !options.columns && options.header === undefined && standsOut(first, below)) {
    throw fail(`The header ${shown(first.text)} names other columns than the table's first file.`);
  }
  const leadingLines = first
    ? first.line - 1 + (isHeader ? first.text.split(/\r\n?|\n/).length : 0)
    : (options.skip ?? 0);
  const layout = {
    ...cut.dialect,
    leadingLines,
    width: widthOfRows(cut, below, usedWidth),
    usedWidth,
    positions,
    header: isHeader ? first?.text : undefined,
    unitsLine: isHeader && options.header === undefined ? unitsLineOf(below) : undefined,
    nullMarker: options.nullMarker ?? (cut.dialect.delimiter === '\x01' ? '\\N' : undefined),
  };
  return { layout, columns };
}

function plainText(skip = 0, declared: readonly ColumnSpec[] = [{ name: 'line', key: 'line', type: 'string' }]) {
  return { layout: { ...PLAIN_TEXT, leadingLines: skip, width: 1, usedWidth: 1, positions: [0] }, columns: declared };
}

/** Leaves out the columns at the end that have neither a name nor a value. */
function widthInUse(first: CsvRecord | undefined, below: readonly CsvRecord[]): number {
  const rows = below.filter(({ fields }) => fields.length <= (first?.fields.length ?? 0));
  const isUsed = (cell: string | null, i: number) => cell?.trim() || rows.some(({ fields }) => fields[i]);
  return (first?.fields.findLastIndex(isUsed) ?? -1) + 1;
}

/** Counts the empty fields that a delimiter at the end of every row leaves. */
function widthOfRows({ width }: Cut, rows: readonly CsvRecord[], usedWidth: number): number {
  const isTrailing = rows.some(({ fields }) => fields.length === width && fields.slice(usedWidth).every((f) => !f));
  return isTrailing ? Math.max(width, usedWidth) : usedWidth;
}

/** A column without a name is called by its position, as in Spark; a repeated name gets its position added. */
function namesOf(header: CsvRecord | undefined, width: number): string[] {
  const taken = new Set<string>();
  return Array.from({ length: width }, (_, i) => {
    let name = header?.fields[i]?.trim().normalize() || `_c${i}`;
    while (taken.has(name.toLowerCase())) name += `_${i}`;
    taken.add(name.toLowerCase());
    return name;
  });
}

function placeColumns(
  declared: readonly ColumnSpec[],
  { first, isNamed }: Start,
  width: number,
  { name: table, options }: Reading,
  fail: (message: string, hint?: string) => InputError,
): number[] {
  const names = namesOf(first, width);
  const [exact, loose] = [indexBy(names, (name) => name.toLowerCase()), indexBy(names, nameKey)];
  const positions = declared.map(({ key }) => exact.get(key.toLowerCase()) ?? loose.get(nameKey(key)) ?? -1);
  const missing = declared[positions.indexOf(-1)];
  if (!missing) return positions;
  const isInOrder = width === declared.length && positions.every((position, i) => position === -1 || position === i);
  if (isInOrder && options.columns && (options.header || !isNamed)) return [...declared.keys()];
  const hint =
    isInOrder && options.columns
      ? `To take columns by position, use ${setOption(table, 'header', 'true')}.`
      : undefined;
  throw fail(`The header has no column ${missing.name}. It has: ${shown(names.join(', '))}.`, hint);
}

const indexBy = (names: readonly string[], keyOf: (name: string) => string) =>
  new Map(names.map((name, i) => [keyOf(name), i] as const).reverse());

/** A row of units has no value of its own, and only stands over columns of numbers or dates. */
function unitsLineOf([row, ...below]: readonly CsvRecord[]): number | undefined {
  if (!row || below.length < 2 || filledCells(row).some(looksTyped)) return undefined;
  const isUnit = (cell: string | null, i: number) => !cell || isTypedColumn(below, i);
  const isNull = (cell: string) => /^(na|n\/a|nan|null|none|\\N)$/i.test(cell);
  return row.fields.length > 1 && row.fields.every(isUnit) && !filledCells(row).every(isNull) ? row.line : undefined;
}
