import type { JobTrace } from './report.ts';

const SKEWED = 1.5;

export const totalRows = (shuffle: JobTrace['shuffle']) => shuffle.reduce((sum, { rows }) => sum + rows, 0);

/** How many times the average the busiest reducer got, if that is enough to matter. */
export function skewOf({ shuffle }: JobTrace): number | undefined {
  const most = shuffle.reduce((largest, { rows }) => Math.max(largest, rows), 0);
  const skew = (most * shuffle.length) / totalRows(shuffle);
  return skew >= SKEWED ? skew : undefined;
}
