import type { Explanation } from '../core/report.ts';
import type { Settings } from '../core/settings.ts';
import { explainDuckDb } from '../engines/duckdb/explain.ts';
import { explainMapReduce } from '../engines/mapreduce/explain.ts';
import { explainSpark } from '../engines/spark/explain.ts';
import { formatPlan } from '../plan/format.ts';
import type { Query } from '../plan/plan.ts';
import { fieldsOf } from '../plan/walk.ts';

export function explainQuery(query: Query, settings: Settings): Explanation {
  return {
    columns: fieldsOf(query),
    plan: formatPlan(query),
    duckdb: explainDuckDb(query, settings),
    mapreduce: explainMapReduce(query, settings),
    spark: explainSpark(query, settings),
  };
}
