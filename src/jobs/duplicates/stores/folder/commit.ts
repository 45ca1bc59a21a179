import { z } from 'zod';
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
