import type { Dataset } from './inputs/dataset.ts';
import { DEMO_FOLDER, demoTables } from './inputs/demo.ts';
import { events, ratings, type Shape, serviceLog } from './inputs/synthetic.ts';
import { tpchQueries, tpchTables } from './inputs/tpch.ts';

export type Workload = Readonly<{
  name: string;
  /** Riffle runs `rank` and `duplicates` as its built-in jobs, and the rest as `sql`. */
  kind: 'group-by' | 'join' | 'rank' | 'duplicates' | 'tpch' | 'demo';
  /** The plain query, in Spark's and Hive's SQL. */
  sql: string;
  /** Whether the order of the rows is checked too. */
  ordered?: boolean;
  /** Whether the result has far more rows than a person would read. */
  bulky?: boolean;
  /** A folder for `--data`, where Riffle is to work out the tables itself. */
  folder?: string;
  data: () => Promise<Dataset>;
}>;

export const DUPLICATES_DATE = '2017-05-24';
export const DUPLICATES_BOUND = Date.parse(DUPLICATES_DATE) + 86_400_000;

export const MINIMUM_SUM = 1550;

const GROUP_BY = `SELECT movieid, SUM(rating) FROM rating GROUP BY movieid HAVING SUM(rating) > ${MINIMUM_SUM}`;
const JOIN =
  "SELECT * FROM rating INNER JOIN users ON rating.userid = users.userid WHERE users.occupation = 'engineer'";

const SEGMENT = 'PARTITION BY service_type, service_name, d';
const RANK = `SELECT service_type, subscriber_id, service_name, d, n,
  concat(CAST(rank() OVER (${SEGMENT} ORDER BY n DESC) AS STRING), '/', CAST(count(*) OVER (${SEGMENT}) AS STRING)) AS r
FROM (
  SELECT service_type, subscriber_id, service_name, ts DIV 10000 AS d, count(DISTINCT ts) AS n
  FROM log GROUP BY service_type, subscriber_id, service_name, ts DIV 10000
) counts
ORDER BY service_type, service_name, d, n DESC, subscriber_id DESC`;

const DUPLICATES = `SELECT metric, sum(dup) AS duplicates FROM (
  SELECT record, metric, count(*) - 1 AS dup FROM events WHERE time < ${DUPLICATES_BOUND}
  GROUP BY record, metric HAVING count(*) > 1
) dp GROUP BY metric ORDER BY duplicates DESC, metric`;

const shortCount = new Intl.NumberFormat('en', { notation: 'compact' }).format;

/** Both templates, `rank` and `duplicates`, on one size and shape of input. */
export function syntheticWorkloads(rows: number, shape: Shape): Workload[] {
  const workloads = [
    { kind: 'group-by', sql: GROUP_BY, data: () => ratings(rows, shape) },
    { kind: 'join', sql: JOIN, bulky: true, data: () => ratings(rows, shape) },
    { kind: 'rank', sql: RANK, ordered: true, bulky: true, data: () => serviceLog(rows, shape) },
    { kind: 'duplicates', sql: DUPLICATES, ordered: true, data: () => events(rows, shape) },
  ] as const;
  return workloads.map((workload) => ({ ...workload, name: `${workload.kind} ${shortCount(rows)} ${shape}` }));
}

export const DEMO_WORKLOADS: readonly Workload[] = Object.entries({
  'group-by demo': GROUP_BY.replace(`${MINIMUM_SUM}`, '100'),
  'join demo': JOIN,
}).map(([name, sql]) => ({ name, kind: 'demo', sql, folder: DEMO_FOLDER, data: demoTables }));

export async function tpchWorkloads(queries: string, scale: number): Promise<Workload[]> {
  return (await tpchQueries(queries)).map((sql, i) => ({
    name: `tpch ${String(i + 1).padStart(2, '0')}`,
    kind: 'tpch',
    sql,
    data: () => tpchTables(scale),
  }));
}
