import type { Row } from '../api/types.ts';

/** One metric's duplicates on each day. */
export type Series = Readonly<{ title: string; byDay: ReadonlyMap<string, number> }>;

/** As many as the theme has colours for. */
const MAX_SERIES = 6;

const sum = (values: Iterable<number>) => [...values].reduce((total, value) => total + value, 0);

export const totalOn = (series: readonly Series[], day: string) => sum(series.map(({ byDay }) => byDay.get(day) ?? 0));

/** Rows of (day, metric, duplicates) as a series for each metric, largest first. The smallest share the last. */
export function seriesOf(rows: readonly Row[]): Series[] {
  const metrics = new Map<string, Map<string, number>>();
  for (const [day, metric, duplicates] of rows) {
    metrics.set(String(metric), (metrics.get(String(metric)) ?? new Map()).set(String(day), Number(duplicates)));
  }
  const all = [...metrics]
    .map(([title, byDay]) => ({ title, byDay, total: sum(byDay.values()) }))
    .sort((a, b) => b.total - a.total);
  if (all.length <= MAX_SERIES) return all;
  const rest = all.splice(MAX_SERIES - 1);
  const days = new Set(rows.map(([day]) => String(day)));
  return [
    ...all,
    { title: `${rest.length} others`, byDay: new Map([...days].map((day) => [day, totalOn(rest, day)])) },
  ];
}

/** Round, evenly spaced whole numbers from 0 to at least `most`. */
export function ticksTo(most: number): number[] {
  const rough = Math.max(1, most / 4);
  const unit = 10 ** Math.floor(Math.log10(rough));
  const step = unit * ([1, 2, 5].find((multiple) => multiple * unit >= rough) ?? 10);
  return Array.from({ length: Math.max(1, Math.ceil(most / step)) + 1 }, (_, i) => i * step);
}
