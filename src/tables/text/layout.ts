import { InputError } from '../../core/errors.ts';
import type { TableOptions } from '../../core/settings.ts';
import type { CsvLayout } from '../../plan/table-source.ts';
import { withGivenType } from '../description.ts';
import { setOption, shown } from '../faults.ts';
import type { Head, Reading } from '../files/contents.ts';
import { looksTyped } from '../values/fit.ts';
import type { ColumnSpec } from '../values/profile.ts';
import { type CsvRecord, isBlank } from './csv-records.ts';
import { type Cut, PLAIN_TEXT, sniffDialect } from './dialect.ts';
import {
  filledCells,
  findHeader,
  HIVE_NULL,
  headerKey,
  isTypedColumn,
  nameKey,
  type Start,
  standsOut,
} from './header.ts';

/** How a delimited file is laid out, and the columns that it holds. */
export type Sniffed = Readonly<{ layout: CsvLayout; columns: readonly ColumnSpec[] }>;

export const MAX_COLUMNS = 10_000;

/**
 * `declared` are the columns that the file must hold; without them, the file says what it holds.
 * `nextHead` is the start of the table's next file.
 */
export function sniffLayout(
  path: string,
  head: Head,
  reading: Reading,
  declared?: readonly ColumnSpec[],
  nextHead?: Head,
): Sniffed {
  const { options } = reading;
  if (options.format === 'text') return plainText(options.skip, declared);
  const cut = sniffDialect(head, { options, declared });
  const isProse = /\.(txt|log|md|text)(\.gz)?$/i.test(path) && (cut.share < 0.9 || cut.dialect.padded);
  const isHive = cut.dialect.delimiter === '\x01' || /\/\d{6}_\d+[^/]*$/.test(path);
  const isStartShared = nextHead && firstLine(nextHead) === firstLine(head);
  const start = findHeader(cut, {
    options,
    declared,
    isStartShared,
    isJobOutput: isJobOutput(path, isHive, isStartShared),
  });
  const isTold = options.format ?? options.delimiter ?? options.header ?? options.columns;
  const below = cut.records.filter((record) => record.line > (start.first?.line ?? 0) && !isBlank(record));
  const { first, isHeader } = start;
  if (isProse && isTold === undefined && !(first && standsOut(first, below)) && (declared?.length ?? 1) === 1) {
    return plainText(options.skip, declared);
  }
  const fail = (message: string, hint?: string) =>
    new InputError({ code: 'bad-header', message: `${path}:${first?.line ?? 1}: ${message}`, hint });
  if (cut.width > MAX_COLUMNS) throw fail(`A table may have at most ${MAX_COLUMNS} columns.`);
  if (start.doubt) {
    const [asRow, asHeader] = ['false', 'true'].map((value) => setOption(reading.name, 'header', value));
    throw fail(
      `${shown(first?.text ?? '')} may be a header or a row, since ${shown(start.doubt)} is like the values below it.`,
      `If it is a row, use ${asRow}; if a header, ${asHeader}.`,
    );
  }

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
    headerCells: isHeader ? first?.fields : undefined,
    unitsLine: isHeader && options.header === undefined ? unitsLineOf(below) : undefined,
    nullMarker: options.nullMarker ?? (isHive ? HIVE_NULL : undefined),
    digitTimes: positions.filter((_, i) => columns[i] && isTimeInDigits(columns[i], options)),
  };
  return { layout, columns };
}

const firstLine = ({ text }: Head) => text.split(/[\r\n]/, 1)[0];

/** Hive and Hadoop write no header. Spark may, and then every part starts with it. */
function isJobOutput(path: string, isHive: boolean, isStartShared: boolean | undefined): boolean {
  if (!isHive && !/\/part-([mr]-)?\d{5}[^/]*$/.test(path)) return false;
  return isStartShared === undefined ? isHive || !/\.[ct]sv(\.gz)?$/.test(path) : !isStartShared;
}

function isTimeInDigits(column: ColumnSpec, options: TableOptions): boolean {
  const { type } = withGivenType(column, options);
  return (type === 'date' || type === 'timestamp') && /^yyyyMMdd[Hms]*$/.test(options[`${type}Format`] ?? '');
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
  const bare = indexBy(names, headerKey);
  const positions = declared.map(
    ({ key }) => exact.get(key.toLowerCase()) ?? loose.get(nameKey(key)) ?? bare.get(nameKey(key)) ?? -1,
  );
  const missing = declared[positions.indexOf(-1)];
  if (!missing) return positions;
  const isInOrder = width === declared.length && positions.every((position, i) => position === -1 || position === i);
  const holds = (name: string, column?: ColumnSpec) =>
    column !== undefined && nameKey(name).includes(nameKey(column.key));
  const isMoved = (name: string, i: number) =>
    !holds(name, declared[i]) && declared.some((column) => column.key.length > 3 && holds(name, column));
  if (isInOrder && options.columns && (options.header || !(isNamed || names.some(isMoved))))
    return [...declared.keys()];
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
