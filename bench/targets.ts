import { join } from 'node:path';
import type { Contender } from './contenders/contender.ts';
import { duckdb, polars } from './contenders/embedded.ts';
import { hive } from './contenders/hive.ts';
import { rest } from './contenders/rest.ts';
import { cli, library } from './contenders/riffle.ts';
import { sparkSql } from './contenders/spark-sql.ts';
import type { Workload } from './workloads.ts';

/** A row of the table of targets. Ratios are the peer's time over Riffle's, so above 1 Riffle is faster. */
export type Target = Readonly<{
  id: string;
  path: string;
  peer: string;
  must: number;
  aim: string;
  kinds: readonly Workload['kind'][];
  /** Whether it is also held on inputs of the demo's size. */
  smallToo?: boolean;
  /** Judges the geometric mean of the workloads, instead of the worst one. */
  mean?: boolean;
  /** Each is held against the fastest of `peers`. */
  ours: readonly Contender[];
  peers: readonly Contender[];
  /** Measured and shown, but no part of a ratio. */
  others?: readonly Contender[];
}>;

const TEMPLATES = ['group-by', 'join'] as const;

function hadoopTargets(scratch: string): Target[] {
  const versusHive = {
    peer: 'Hive, one core each',
    ours: [cli('hadoop', { oneCore: true })],
    peers: [hive(join(scratch, 'hive'))],
  };
  return [
    {
      id: 'hadoop-templates',
      path: '`hadoop`, GROUP BY and join',
      kinds: TEMPLATES,
      must: 2,
      aim: '4x',
      ...versusHive,
    },
    { id: 'hadoop-rank', path: '`hadoop`, `rank`', kinds: ['rank'], must: 5, aim: '10x', ...versusHive },
    { id: 'hadoop-tpch', path: '`hadoop`, TPC-H', kinds: ['tpch'], mean: true, must: 4, aim: '8x', ...versusHive },
    {
      id: 'hadoop-spark',
      path: '`hadoop`, `rank`, JVM start included',
      peer: 'warm Spark SQL, all cores',
      kinds: ['rank'],
      must: 2,
      aim: '3x',
      ours: [cli('hadoop')],
      peers: [sparkSql],
    },
  ];
}

const SPARK: Target = {
  id: 'spark',
  path: '`spark`, every workload',
  peer: '`spark.sql` on the same server and settings',
  kinds: [...TEMPLATES, 'rank', 'duplicates', 'tpch'],
  smallToo: true,
  must: 0.9,
  aim: '2x on `rank`',
  ours: [library('spark')],
  peers: [sparkSql],
};

const DUCKDB: readonly Target[] = [
  {
    id: 'duckdb-first',
    path: '`duckdb`, first read, templates and `duplicates`',
    peer: 'hand-written DuckDB, whole process',
    kinds: [...TEMPLATES, 'duplicates'],
    must: 0.85,
    aim: 'ahead of DuckDB and Polars',
    ours: [cli('duckdb')],
    peers: [duckdb()],
    others: [polars()],
  },
  {
    id: 'duckdb-rank',
    path: '`duckdb`, first read, `rank`',
    peer: 'the faster of DuckDB and Polars',
    kinds: ['rank'],
    must: 1.2,
    aim: '2x',
    ours: [cli('duckdb')],
    peers: [duckdb(), polars()],
  },
  {
    id: 'duckdb-later',
    path: '`duckdb`, later queries on unchanged text files',
    peer: 'the faster of warm DuckDB and Polars',
    kinds: [...TEMPLATES, 'duplicates', 'tpch'],
    mean: true,
    must: 2,
    aim: '4x',
    ours: [library('duckdb'), rest('duckdb')],
    peers: [duckdb({ warm: true }), polars({ warm: true })],
    others: [duckdb({ warm: true, files: 'parquet' }), polars({ warm: true, files: 'parquet' })],
  },
  {
    id: 'demo',
    path: '`riffle query` on the demo data',
    peer: 'Node opening DuckDB',
    kinds: ['demo'],
    smallToo: true,
    must: 0.5,
    aim: '0.77x',
    ours: [cli('duckdb')],
    peers: [duckdb()],
  },
];

export const targetsIn = (scratch: string): Target[] => [...hadoopTargets(scratch), SPARK, ...DUCKDB];
