import type { TableOptions } from '../core/settings.ts';
import { type Column, columnMaker } from '../plan/expr.ts';
import type { Scan } from '../plan/plan.ts';
import type { Table } from '../plan/table.ts';
import type { FieldReading, TableFile } from '../plan/table-source.ts';
import { nameKey } from './text/header.ts';
import type { ColumnSpec, DescribedColumn } from './values/profile.ts';

/** What a look at a table's files has found. */
export type Description = Readonly<{
  columns: readonly DescribedColumn[];
  files: readonly TableFile[];
  rows: number;
  bytes: number;
}>;

/** Applies the `types` option, which overrides both inference and `columns`. */
export function withGivenType(spec: ColumnSpec, { types = {} }: TableOptions): ColumnSpec {
  const [, type = spec.type] = Object.entries(types).find(([name]) => nameKey(name) === nameKey(spec.name)) ?? [];
  return { ...spec, type };
}

export function columnsOf({ columns, source }: Table): DescribedColumn[] {
  const asStored = (key: string): FieldReading => ({ key, typed: true });
  return columns.map(({ name, type }, i) => ({ name, type, reading: source.fields?.[i] ?? asStored(name) }));
}

/** How a column is read, if it is one of the scan's and from a user's file. */
export function readingOf({ table, columns }: Scan, { id }: Column): FieldReading | undefined {
  const scanned = columns.find(({ column }) => column.id === id);
  return scanned && table.source.fields?.[scanned.field];
}

export const withFiles = (table: Table, files: readonly TableFile[]): Table => ({
  ...table,
  source: { ...table.source, files },
});

export function scanOfAll(table: Table): Scan {
  const newColumn = columnMaker();
  return {
    kind: 'scan',
    table,
    columns: table.columns.map(({ name, type }, field) => ({ column: newColumn(name, type), field })),
  };
}
