import type { Explanation } from '../../core/report.ts';
import type { Query } from '../../plan/plan.ts';
import { scanSql } from '../../tables/index.ts';
import { printQuery } from './print.ts';

export const explainDuckDb = (query: Query): Explanation['duckdb'] => ({
  sql: printQuery(query, (node) => (node.kind === 'scan' ? scanSql(node) : undefined)),
});
