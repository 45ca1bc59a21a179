import { InputError } from '../../core/errors.ts';
import { sparkName } from '../../core/quote.ts';
import type { TableOptions } from '../../core/settings.ts';
import type { Statement } from '../../session/statement.ts';

/** Files, folders or globs, which become the table `usage`; or a table of the settings. */
export type UsageSource = Readonly<{ paths: readonly string[] }> | Readonly<{ table: string }>;

export const RANK_STEPS = ['distinct', 'count', 'index'] as const;
export type RankStep = (typeof RANK_STEPS)[number];

const USAGE: TableOptions = {
  columns: [
    { name: 'service_type', type: 'string', required: true },
    { name: 'subscriber_id', type: 'bigint', required: true },
    { name: 'service_name', type: 'string', required: true },
    { name: 'timestamp', type: 'timestamp', required: true },
  ],
  timestampFormat: 'yyyyMMddHHmm',
};

const SEGMENT = 'service_type, service_name, day';

/** One row for each subscriber in a segment, with `count` and whatever `extra` adds. */
const perSubscriber = (table: string, extra: string, order: string) => `
  WITH counts AS (
    SELECT service_type, subscriber_id, service_name, day, count(*) AS count
    FROM (SELECT DISTINCT service_type, subscriber_id, service_name, timestamp, CAST(timestamp AS DATE) AS day FROM ${table})
    GROUP BY ${SEGMENT}, subscriber_id
  )
  SELECT service_type, subscriber_id, service_name, date_format(day, 'yyyyMMdd') AS day, count${extra}
  FROM counts
  ORDER BY ${order}`;

const QUERIES: Readonly<Record<RankStep | 'rank', (table: string) => string>> = {
  distinct: (table) => `
    SELECT service_type, subscriber_id, service_name, date_format(timestamp, 'yyyyMMddHHmm') AS timestamp, count(*) AS duplicate_count
    FROM ${table} AS usage
    GROUP BY service_type, subscriber_id, service_name, usage.timestamp
    ORDER BY service_type, subscriber_id, service_name, usage.timestamp`,
  count: (table) => perSubscriber(table, '', 'service_type, subscriber_id, service_name, counts.day'),
  index: (table) =>
    perSubscriber(
      table,
      `, row_number() OVER (PARTITION BY ${SEGMENT} ORDER BY count, subscriber_id) AS index`,
      'service_type, service_name, counts.day, count, subscriber_id',
    ),
  rank: (table) =>
    perSubscriber(
      table,
      `, concat(rank() OVER (PARTITION BY ${SEGMENT} ORDER BY count DESC), '/', count(*) OVER (PARTITION BY ${SEGMENT})) AS rank`,
      'service_type, service_name, counts.day, count DESC, subscriber_id DESC',
    ),
};

/**
 * The subscriber ranking, or one of the tables on the way to it, for `query`, `write`, `compare` or `explain`.
 * `options` say how to read the files where they differ from the usual layout.
 */
export function rankStatement(
  source: UsageSource,
  { step, options }: Readonly<{ step?: RankStep; options?: TableOptions }> = {},
): Statement {
  if ('paths' in source && source.paths.length === 0) {
    throw new InputError({ code: 'usage', message: 'The ranking needs at least one file or folder.' });
  }
  const [name, location] = 'table' in source ? [source.table, {}] : ['usage', { path: source.paths }];
  return { sql: QUERIES[step ?? 'rank'](sparkName(name)), tables: { [name]: { ...USAGE, ...options, ...location } } };
}
