import type { Explanation } from '../core/report.ts';
import type { Settings } from '../core/settings.ts';
import { explainDuckDb } from '../engines/duckdb/explain.ts';
import { explainSpark } from '../engines/spark/explain.ts';
import { formatPlan } from '../plan/format.ts';
import type { Query } from '../plan/plan.ts';
import { fieldsOf } from '../plan/walk.ts';

export async function explainQuery(query: Query, settings: Settings): Promise<Explanation> {
  const { explainMapReduce } = await import('../engines/mapreduce/explain.ts').catch(() => ({
    explainMapReduce: () => ({ jobs: [] }),
  }));
  return {
    columns: fieldsOf(query),
    plan: formatPlan(query),
    duckdb: await explainDuckDb(query),
    mapreduce: await explainMapReduce(query, settings),
    spark: await explainSpark(query, settings),
  };
}
