import { z } from 'zod';
import { tailOf } from '../segments.ts';
import { type Move, Position, Segment, samePartition } from '../store.ts';

/** All that the folder holds at one moment. Events are only ever added at the end, and merging keeps their order. */
export const Commit = z.object({
  positions: z.array(Position),
  events: z.array(Segment),
  deadLetters: z.array(Segment),
});
export type Commit = z.infer<typeof Commit>;

export const SERIES = ['events', 'deadLetters'] as const;
export type Series = (typeof SERIES)[number];

export const EMPTY: Commit = { positions: [], events: [], deadLetters: [] };

/** The positions after `moves`, or undefined if one of them does not start where the store is. */
export function moved(positions: readonly Position[], moves: readonly Move[]): Position[] | undefined {
  const result = [...positions];
  for (const { from, to } of moves) {
    const at = positions.findIndex((position) => samePartition(position, to));
    if (positions[at]?.next !== from?.next) return undefined;
    result[at < 0 ? result.length : at] = to;
  }
  return result;
}

/** The commit with `by` in the place of `small`, or undefined if those no longer start the series' tail. */
export function merged(commit: Commit, series: Series, small: readonly Segment[], by: Segment[]): Commit | undefined {
  const [segments, tail] = [commit[series], tailOf(commit[series])];
  if (small.some(({ name }, index) => tail[index]?.name !== name)) return undefined;
  return { ...commit, [series]: segments.toSpliced(segments.length - tail.length, small.length, ...by) };
}
