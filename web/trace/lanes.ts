import type { JobTrace } from '../api/types.ts';

/** A band of the shuffle in the diagram: one reducer, or all the lighter ones together. */
export type Lane = Readonly<{ title: string; reducers: readonly number[]; rows: number; rowsEach: number }>;

const MAX_LANES = 6;
const SKEWED = 1.5;

export const totalRows = (shuffle: JobTrace['shuffle']) => shuffle.reduce((sum, { rows }) => sum + rows, 0);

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

/** How many times the average the busiest reducer got, if that is enough to matter. */
export function skewOf({ shuffle }: JobTrace): number | undefined {
  const skew = (Math.max(...shuffle.map(({ rows }) => rows)) * shuffle.length) / totalRows(shuffle);
  return skew >= SKEWED ? skew : undefined;
}
