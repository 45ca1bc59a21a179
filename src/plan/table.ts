import type { Field } from '../core/types.ts';
import type { TableSource } from './table-source.ts';

/** A table as the compiler sees it. */
export type Table = Readonly<{
  name: string;
  columns: readonly Field[];
  /** Estimates, for ordering joins and sizing jobs. `bytes` is the size as uncompressed text. */
  rows: number;
  bytes: number;
  source: TableSource;
}>;

/** The tables that a query may name. Names ignore letter case. */
export interface Catalog {
  names(): Promise<readonly string[]>;
  /** Looks at this table's files only, so that a damaged table does not fail queries on others. */
  table(name: string): Promise<Table | undefined>;
}
