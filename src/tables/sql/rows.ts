import { present } from '../../core/errors.ts';
import type { Scan, ScanColumn } from '../../plan/plan.ts';
import type { CsvLayout, TableFile } from '../../plan/table-source.ts';
import { columnsOf } from '../description.ts';
import { readFailure } from '../faults.ts';
import type { DescribedColumn } from '../values/profile.ts';
import type { Syntax } from './syntax.ts';

/** A column that a scan reads. `field` is its place in the table. */
export type ReadColumn = DescribedColumn & ScanColumn;

export function readColumnsOf({ table, columns }: Scan): ReadColumn[] {
  const all = columnsOf(table);
  return columns.map((scanned) => ({ ...present(all[scanned.field], 'field'), ...scanned }));
}

/** A delimited file's fields go by their position, as in Spark. */
const fieldName = (position: number) => `_c${position}`;

export function csvText(layout: CsvLayout, field: number, syntax: Syntax, fieldAt = fieldName): string {
  const name = fieldAt(present(layout.positions[field], 'position'));
  return layout.nullMarker === undefined ? name : `nullif(${name}, ${syntax.string(layout.nullMarker)})`;
}

/** The keys that a JSON reader is asked for. With none, it would not parse the lines at all. */
export function jsonKeys(scan: Scan): string[] {
  const keys = readColumnsOf(scan).flatMap(({ reading }) => (reading.partition ? [] : reading.key));
  return keys.length > 0 ? [...new Set(keys)] : [present(scan.table.source.fields?.[0], 'field').key];
}

export const fieldNames = ({ width }: CsvLayout) => Array.from({ length: width }, (_, i) => fieldName(i));

/** Gathers the files that one reader can take together. */
export function groupFiles(
  files: readonly TableFile[],
  extraKey: (file: TableFile) => unknown,
): [TableFile, ...TableFile[]][] {
  const groups = new Map<string, [TableFile, ...TableFile[]]>();
  for (const file of files) {
    const key = JSON.stringify([{ ...file.csv, header: undefined }, file.checked, file.longLines, extraKey(file)]);
    if (!groups.get(key)?.push(file)) groups.set(key, [file]);
  }
  return [...groups.values()];
}

/** The condition that drops blank rows, and raises an error for rows that the layout did not foresee. */
export function rowCondition(scan: Scan, { csv, checked }: TableFile, syntax: Syntax): string | undefined {
  if (!csv) return undefined;
  const allNull = (positions: readonly number[]) => positions.map((at) => `${fieldName(at)} IS NULL`).join(' AND ');
  const fail = (condition: string, what: string) =>
    `CASE WHEN ${condition} THEN ${syntax.raise(syntax.string(`${readFailure(scan.table.name)} ${what}.`))} ELSE TRUE END`;
  const positions = Array.from({ length: csv.width }, (_, i) => i);
  const spare = checked ? [] : positions.slice(csv.usedWidth);
  const conditions = spare.length > 0 ? [fail(`NOT (${allNull(spare)})`, 'a row has too many fields')] : [];
  if (csv.blankRows !== false) {
    const witnesses = csv.blankRows ? [] : witnessesOf(scan, csv);
    if (csv.width === 1) {
      const isValue = `(${fieldName(0)} = '' OR ${syntax.remove(fieldName(0), '^[\\x00-\\x20]+')} <> '')`;
      // Spaces are a value only inside quotes, which no engine's reader reports.
      const isUnsure = !checked && csv.quote !== '';
      conditions.push(isUnsure ? `${fail(`NOT ${isValue}`, 'a row may be blank')} AND NOT (${allNull([0])})` : isValue);
    } else if (witnesses.length === 0 || witnesses.length >= csv.usedWidth)
      conditions.push(`CASE WHEN ${allNull([0])} THEN NOT (${allNull(positions.slice(1))}) ELSE TRUE END`);
    else conditions.push(fail(allNull(witnesses), 'a row may be blank'));
  }
  // A reader that parses integers stops at a second header by itself.
  if (!checked && csv.width > 1 && csv.regular !== 'unquoted' && !csv.plainIntegers) {
    // The first field is the last choice, since a byte order mark may stand before it.
    const read = [...scan.columns.flatMap(({ field }) => csv.positions[field] ?? []), ...witnessesOf(scan, csv)];
    const at = [...read.filter(Boolean), ...positions.toReversed()].find((position) => csv.headerCells?.[position]);
    const name = at === undefined ? undefined : csv.headerCells?.[at];
    if (at !== undefined && name)
      conditions.push(fail(`${fieldName(at)} = ${syntax.string(name)}`, 'a row may be a second header'));
  }
  return conditions.join(' AND ') || undefined;
}

/**
 * Proving a row blank takes all its fields, but proving it not blank takes one. These are the fields to try: those
 * that the scan reads anyway, and one more unless two of them had no NULL in the sample.
 */
function witnessesOf({ table, columns }: Scan, { positions }: CsvLayout): number[] {
  const dense = (table.source.fields ?? []).flatMap((reading, field) =>
    reading.dense && !reading.partition ? field : [],
  );
  if (dense.length === 0) return [];
  const read = columns.map(({ field }) => field);
  const extra =
    read.filter((field) => dense.includes(field)).length < 2 ? dense.find((field) => !read.includes(field)) : undefined;
  return [...new Set(extra === undefined ? read : [...read, extra])].flatMap((field) => positions[field] ?? []);
}
