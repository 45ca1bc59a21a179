/**
 * All the counting, as SQL for any engine.
 *
 * Duplicates are events less distinct (record, metric) pairs. A *ledger* of (metric, day, added) says how many each day
 * adds: one for each of its events, less one for each pair first seen that day. A day's result is the running total.
 */

import { sparkName } from '../../core/quote.ts';
import type { TableOptions } from '../../core/settings.ts';
import { type CountOptions, DAY_MS, type Days, type Period, periodOf } from './period.ts';

/** Files, folders or globs of events, or a table of the catalog with the columns `record`, `metric` and `time`. */
export type EventFiles = Readonly<{ paths: readonly string[] }> | Readonly<{ table: string }>;

const DAY = `floor(time / ${DAY_MS})`;
const EVENT_COLUMNS: TableOptions['columns'] = [
  { name: 'record', type: 'string', required: true },
  { name: 'metric', type: 'string', required: true },
  { name: 'time', type: 'bigint', required: true },
];

const parquet = (path: readonly string[]): TableOptions => ({ path, format: 'parquet' });
const parametersOf = (metric: string | undefined): Record<string, string> => (metric === undefined ? {} : { metric });
const andMetric = (metric: string | undefined) => (metric === undefined ? '' : ' AND metric = :metric');

function boundsOf(period: Period): string {
  if ('before' in period) return `time < ${period.before}`;
  const end = `time < ${(period.last + 1) * DAY_MS}`;
  return period.dayOnly ? `time >= ${period.first * DAY_MS} AND ${end}` : end;
}

/** Adds up rows of (metric, added). */
const totals = (ledger: string, metric: string | undefined) =>
  metric === undefined
    ? `SELECT metric, sum(added) AS duplicates FROM (${ledger}) ledger
GROUP BY metric HAVING sum(added) > 0 ORDER BY duplicates DESC, metric`
    : `SELECT :metric AS metric, coalesce(sum(added), 0) AS duplicates FROM (${ledger}) ledger`;

/** Gives (day, metric, duplicates) for each day of the range. */
function totalsByDay(ledger: string, { first, last, dayOnly }: Days, metric: string | undefined): string {
  const zeros = `UNION ALL SELECT :metric, day, 0 FROM (SELECT explode(sequence(${first}, ${last})) AS day) days`;
  const window = 'OVER (PARTITION BY metric ORDER BY day)';
  // A running total holds until the metric's next entry.
  const running = `SELECT metric, explode(sequence(day, next_day - 1)) AS day, duplicates FROM (
  SELECT metric, day, coalesce(lead(day) ${window}, ${last + 1}) AS next_day, sum(added) ${window} AS duplicates FROM daily
) spans`;
  return `WITH daily AS (
  SELECT metric, day, sum(added) AS added FROM (
    SELECT metric, greatest(day, ${first}) AS day, added FROM (${ledger}) ledger ${metric === undefined ? '' : zeros}
  ) entries GROUP BY metric, day
)
SELECT date_add(DATE '1970-01-01', CAST(day AS INT)) AS day, metric, duplicates
FROM (${dayOnly ? 'SELECT metric, day, added AS duplicates FROM daily' : running}) results
${metric === undefined ? 'WHERE duplicates > 0' : ''} ORDER BY 1, duplicates DESC, metric`;
}

function countSql(table: string, period: Period, metric: string | undefined): string {
  const events = `${table} WHERE ${boundsOf(period)}${andMetric(metric)}`;
  if ('before' in period || !period.byDay) {
    const repeats = `SELECT metric, count(*) - 1 AS added FROM ${events} GROUP BY record, metric HAVING count(*) > 1`;
    return totals(repeats, metric);
  }
  const isFirst = period.dayOnly ? 'true' : 'day = min(day) OVER (PARTITION BY record, metric)';
  const ledger = `SELECT metric, day, events - CAST(${isFirst} AS INT) AS added FROM (
  SELECT record, metric, ${DAY} AS day, count(*) AS events FROM ${events} GROUP BY record, metric, ${DAY}
) pairs`;
  return totalsByDay(ledger, period, metric);
}

/**
 * Counts duplicates in files or a table: (metric, duplicates), or (day, metric, duplicates) for a range.
 * `reading` says how to read the files, which form the table `events`.
 */
export function duplicatesStatement(source: EventFiles, options: CountOptions, reading?: TableOptions) {
  const tables: Record<string, TableOptions> =
    'paths' in source ? { events: { columns: EVENT_COLUMNS, ...reading, path: source.paths } } : {};
  const sql = countSql('table' in source ? sparkName(source.table) : 'events', periodOf(options), options.metric);
  return { sql, parameters: parametersOf(options.metric), tables };
}

/** The same cumulative result, from a store's ledger. */
export function ledgerStatement(ledger: string, days: Days, metric: string | undefined) {
  const entries = `SELECT metric, day, added FROM riffle_ledger WHERE day <= ${days.last}${andMetric(metric)}`;
  const sql = days.byDay ? totalsByDay(entries, days, metric) : totals(entries, metric);
  return { sql, parameters: parametersOf(metric), tables: { riffle_ledger: parquet([ledger]) } };
}

/** The pairs that new events show for the first time, or on an earlier day than was known. */
export const firstDaysStatement = (events: readonly string[], seen: readonly string[]) => ({
  sql: `SELECT record, metric, min(day) AS first_day FROM (SELECT record, metric, ${DAY} AS day FROM riffle_events) e
LEFT ANTI JOIN riffle_seen s ON e.record = s.record AND e.metric = s.metric AND s.first_day <= e.day
GROUP BY record, metric`,
  tables: { riffle_events: parquet(events), riffle_seen: parquet(seen) },
});

type LedgerInputs = Readonly<{ ledger: string; events: readonly string[]; seen: readonly string[]; firstDays: string }>;

/**
 * The ledger after new events. When a late event moves a pair's first day, the old first day gains a duplicate. That
 * day is after `earliest`, the least of the new first days, so with no late events the seen pairs are not read again.
 */
export const nextLedgerStatement = ({ ledger, events, seen, firstDays }: LedgerInputs, earliest: number) => ({
  sql: `SELECT metric, day, sum(added) AS added FROM (
  SELECT metric, day, added FROM riffle_ledger
  UNION ALL SELECT metric, ${DAY}, 1 FROM riffle_events
  UNION ALL SELECT metric, first_day, -1 FROM riffle_first_days
  UNION ALL SELECT s.metric, min(s.first_day), 1 FROM riffle_seen s
    LEFT SEMI JOIN riffle_first_days f ON s.record = f.record AND s.metric = f.metric
    WHERE s.first_day > ${earliest} GROUP BY s.record, s.metric
) entries GROUP BY metric, day HAVING sum(added) <> 0`,
  tables: {
    riffle_ledger: parquet([ledger]),
    riffle_events: parquet(events),
    riffle_seen: parquet(seen),
    riffle_first_days: parquet([firstDays]),
  },
});
