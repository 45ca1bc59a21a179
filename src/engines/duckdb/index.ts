import { mkdtempSync } from 'node:fs';
import { version } from '@duckdb/node-api';
import { messageOf } from '../../core/errors.ts';
import { stageQuery } from '../../tables/index.ts';
import type { Engine, RunContext } from '../engine.ts';
import { type Program, programFor, programSql } from './explain.ts';
import { NO_CODE } from './key-codes.ts';
import { storeStep } from './store-step.ts';
import { fitThreads } from './threads.ts';

/** The embedded engine. Its relation is the query itself, so most work happens as the result is read. */
export const duckdbEngine: Engine = {
  check: async () => {},
  async run(planned, context) {
    const { workspace, settings } = context;
    const { query, staged } = await stageQuery('duckdb', planned, workspace);
    await fitThreads(query.plan, workspace);
    const program = await withStepsStored(programFor(query, settings), context).catch((error) =>
      messageOf(error).endsWith(NO_CODE)
        ? withStepsStored(programFor(query, settings, false), context)
        : Promise.reject(error),
    );
    const trace = { version: version().replace(/^v/, ''), startupMs: 0, staged, sql: programSql(program) };
    return { relation: program.sql, trace };
  },
};

async function withStepsStored(program: Program, { workspace }: RunContext): Promise<Program> {
  const { steps, memoryBytes } = program;
  if (steps.length === 0) return program;
  const folder = mkdtempSync(workspace.scratchPath('steps-'));
  await workspace.rows('SET SESSION preserve_insertion_order = false');
  try {
    for (const step of steps) await storeStep(step, { workspace, folder, memoryBytes });
    return program;
  } finally {
    await workspace.rows('RESET SESSION preserve_insertion_order');
  }
}
