import { totalRows } from '../../src/core/skew.ts';
import type { JobTrace } from '../api/types.ts';

/** A band of the shuffle in the diagram: one reducer, or all the lighter ones together. */
export type Lane = Readonly<{ title: string; reducers: readonly number[]; rows: number; rowsEach: number }>;

const MAX_LANES = 6;

export function lanesOf({ shuffle }: JobTrace): Lane[] {
  const heaviest = shuffle.toSorted((a, b) => b.rows - a.rows);
  const rest = heaviest.length > MAX_LANES ? heaviest.splice(MAX_LANES - 1) : [];
  const lanes = heaviest
    .sort((a, b) => a.reducer - b.reducer)
    .map(({ reducer, rows }) => ({ title: `r${reducer}`, reducers: [reducer], rows, rowsEach: rows }));
  if (rest.length === 0) return lanes;
  const rows = totalRows(rest);
  const reducers = rest.map(({ reducer }) => reducer);
  return [...lanes, { title: `+${rest.length}`, reducers, rows, rowsEach: rows / rest.length }];
}
