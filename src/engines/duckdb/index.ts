import { mkdtempSync } from 'node:fs';
import { version } from '@duckdb/node-api';
import type { Query } from '../../plan/plan.ts';
import { stageQuery, withPlainIntegers } from '../../tables/index.ts';
import type { Engine, RunContext } from '../engine.ts';
import { type Program, programFor, programSql } from './explain.ts';
import { type Packing, packingAfter } from './key-codes.ts';
import { linesOfRanking } from './share-text.ts';
import { storeStep } from './store-step.ts';
import { fitThreads } from './threads.ts';

const KEEP_ORDER = 'RESET SESSION preserve_insertion_order';

/** The embedded engine. Its relation is the query itself, so most work happens as the result is read. */
export const duckdbEngine: Engine = {
  check: async () => {},
  async run(planned, context) {
    const { workspace } = context;
    const { query, staged } = await stageQuery('duckdb', planned, workspace);
    const program = await withPlainIntegers(query, workspace, async (marked, isAgain) => {
      // The first attempt may have been stopped before it could do this.
      if (isAgain) await workspace.rows(KEEP_ORDER);
      return begin(marked, context, 'all');
    });
    const trace = { version: version().replace(/^v/, ''), startupMs: 0, staged, sql: programSql(program) };
    const { sql, ranked } = program;
    return { relation: sql, linesOf: ranked && ((line) => linesOfRanking(ranked, line, workspace)), trace };
  },
};

/** Stores a program's steps, with fewer keys packed each time that a value has no code. */
async function begin(query: Query, context: RunContext, packing: Packing): Promise<Program> {
  const program = programFor(query, context.settings, packing);
  if (program.groups) await fitThreads(program.groups, context.workspace);
  try {
    if (program.steps.length > 0) await storeSteps(program, context);
    return program;
  } catch (error) {
    const next = packingAfter(error);
    if (!next || next === packing || packing === 'none') throw error;
    return begin(query, context, next);
  }
}

async function storeSteps({ steps, memoryBytes }: Program, { workspace }: RunContext): Promise<void> {
  const folder = mkdtempSync(workspace.scratchPath('steps-'));
  await workspace.rows('SET SESSION preserve_insertion_order = false');
  try {
    for (const step of steps) await storeStep(step, { workspace, folder, memoryBytes });
  } finally {
    await workspace.rows(KEEP_ORDER);
  }
}
