import { mkdtempSync } from 'node:fs';
import type { Query } from '../../plan/plan.ts';
import { HADOOP_VERSION, hadoopCommand, hadoopHome } from '../../services/hadoop.ts';
import { findPlainIntegers, stageQuery } from '../../tables/index.ts';
import type { Engine, EngineOutput, RunContext } from '../engine.ts';
import { openClusterSite } from './cluster/index.ts';
import { localSite } from './local-site.ts';
import { fetchResult, runChain } from './run/chain.ts';
import type { Run } from './run/run.ts';
import { runOnHadoop } from './runners/hadoop.ts';
import { runOnPipes } from './runners/pipes.ts';
import type { Site } from './site.ts';
import { cutIntoJobs } from './stages/cut.ts';

const RUNNERS = { pipes: runOnPipes, hadoop: runOnHadoop };

async function beginRun(engine: keyof typeof RUNNERS, planned: Query, context: RunContext, site?: Site) {
  const { settings, workspace } = context;
  const { query: readable, staged } = await stageQuery(engine, planned, workspace);
  const query = await findPlainIntegers(readable, workspace.signal);
  const folder = mkdtempSync(workspace.scratchPath(`${engine}-`));
  const run: Run = {
    ...context,
    site: site ?? localSite(settings, folder),
    folder,
    outputs: new Map(),
    staged: [...staged],
  };
  return { query, run };
}

/** Runs a query's jobs on `site`, which is this machine by default. */
export async function runMapReduce(
  engine: keyof typeof RUNNERS,
  planned: Query,
  context: RunContext,
  site?: Site,
): Promise<EngineOutput> {
  const { query, run } = await beginRun(engine, planned, context, site);
  const chain = cutIntoJobs(query, context.settings, run.site.slots);
  const trace = await runChain(chain, RUNNERS[engine], run);
  return { relation: await fetchResult(chain, query, run), trace };
}

export const pipesEngine: Engine = {
  check: async () => {},
  run: (query, context) => runMapReduce('pipes', query, context),
};

export const hadoopEngine: Engine = {
  check: async (settings) => void hadoopCommand('streaming', settings),
  async run(query, context) {
    const { settings, workspace } = context;
    await hadoopEngine.check(settings);
    const { relation, trace } = await runMapReduce(
      'hadoop',
      query,
      context,
      await openClusterSite(settings, workspace),
    );
    const isOurs = !hadoopHome(settings) && !settings.pathconfig?.hadoop_streaming_jar;
    return { relation, trace: { ...trace, version: isOurs ? HADOOP_VERSION : undefined } };
  },
  canSave: async (address, settings) => (await import('./cluster/save.ts')).canSaveByTasks(address, settings),
  async save(planned, destination, context) {
    const site = await openClusterSite(context.settings, context.workspace);
    const { query, run } = await beginRun('hadoop', planned, context, site);
    return (await import('./cluster/save.ts')).saveByTasks(query, destination, run);
  },
};
