import { mkdtempSync } from 'node:fs';
import { version } from '@duckdb/node-api';
import { stageQuery } from '../../tables/index.ts';
import type { Engine, RunContext } from '../engine.ts';
import { type Program, programFor, programSql } from './explain.ts';
import { storeStep } from './store-step.ts';
import { fitThreads } from './threads.ts';

/** The embedded engine. Its relation is the query itself, so most work happens as the result is read. */
export const duckdbEngine: Engine = {
  check: async () => {},
  async run(planned, context) {
    const { workspace, settings } = context;
    const { query, staged } = await stageQuery('duckdb', planned, workspace);
    const program = programFor(query, settings);
    await fitThreads(query.plan, workspace);
    if (program.steps.length > 0) await storeSteps(program, context);
    const trace = { version: version().replace(/^v/, ''), startupMs: 0, staged, sql: programSql(program) };
    return { relation: program.sql, trace };
  },
};

async function storeSteps({ steps, memoryBytes }: Program, { workspace }: RunContext): Promise<void> {
  const folder = mkdtempSync(workspace.scratchPath('steps-'));
  await workspace.rows('SET SESSION preserve_insertion_order = false');
  try {
    for (const step of steps) await storeStep(step, { workspace, folder, memoryBytes });
  } finally {
    await workspace.rows('RESET SESSION preserve_insertion_order');
  }
}
