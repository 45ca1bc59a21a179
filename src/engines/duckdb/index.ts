import { version } from '@duckdb/node-api';
import { stageQuery } from '../../tables/index.ts';
import type { Engine } from '../engine.ts';
import { explainDuckDb } from './explain.ts';
import { fitThreads } from './threads.ts';

/** The embedded engine. Its relation is the query itself, so the work happens as the result is read. */
export const duckdbEngine: Engine = {
  check: async () => {},
  async run(planned, { workspace, settings }) {
    const { query, staged } = await stageQuery('duckdb', planned, workspace);
    const { sql } = explainDuckDb(query, settings);
    await fitThreads(query.plan, workspace);
    return { relation: sql, trace: { version: version().replace(/^v/, ''), startupMs: 0, staged, sql } };
  },
};
