import type { Field } from '../../core/types.ts';
import type { Workspace } from '../../embedded/workspace.ts';

/** One party to a comparison: a temporary table of columns `c0`, `c1`, ... whose `rowid` gives the order. */
export type Side = Readonly<{ name: string; table: string; rowCount: number }>;

/** What every comparison of one query's results shares. */
export type Bench = Readonly<{
  workspace: Workspace;
  columns: readonly Field[];
  /** Doubles are equal when they differ by no more than this share of their size. */
  tolerance: number;
}>;
