import { version } from '@duckdb/node-api';
import type { Engine } from '../engine.ts';
import { explainDuckDb } from './explain.ts';

/** The embedded engine. Its relation is the query itself, so the work happens as the result is read. */
export const duckdbEngine: Engine = {
  check: async () => {},
  async run(query) {
    const { sql } = explainDuckDb(query);
    return { relation: sql, trace: { version: version().replace(/^v/, ''), startupMs: 0, staged: [], sql } };
  },
};
