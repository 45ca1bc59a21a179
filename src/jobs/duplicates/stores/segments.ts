import { randomUUID } from 'node:crypto';
import type { Segment } from './store.ts';

/** This many small segments are merged into one, so that a trickle of commits does not leave a file each. */
export const MERGE_COUNT = 16;

export const segmentName = (number: number) => `${number}-${randomUUID()}.parquet`;

/** The small segments at the end. Only these are ever merged; the others stay for good. */
export const tailOf = (segments: readonly Segment[]) =>
  segments.slice(segments.findLastIndex(({ rows, bytes }) => rows >= 250_000 || bytes >= 8 << 20) + 1);

/**
 * The files that can go, given the segments that commit `number` names. A file with a higher number may still be on its
 * way in. One with a lower number never can be, because that commit is taken.
 */
export function unused(names: readonly string[], number: number, used: readonly Segment[]): string[] {
  const kept = new Set(used.map(({ name }) => name));
  return names.filter((name) => Number(/^(\d+)-[\da-f-]{36}\.parquet$/.exec(name)?.[1]) <= number && !kept.has(name));
}
