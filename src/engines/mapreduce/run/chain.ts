import { present } from '../../../core/errors.ts';
import type { EngineTrace } from '../../../core/report.ts';
import type { Query } from '../../../plan/plan.ts';
import { outputOf } from '../../../plan/walk.ts';
import { printQuery } from '../../duckdb/print.ts';
import type { Chain } from '../stages/job.ts';
import { sum } from './inputs.ts';
import { type FinishedJob, runJob } from './job.ts';
import { fetchRows } from './output.ts';
import { partsOf, type Run, type Runner } from './run.ts';

/** Runs the jobs in turn. Their output stays on the site. */
export async function runChain({ jobs }: Chain, runner: Runner, run: Run): Promise<EngineTrace> {
  const finished: FinishedJob[] = [];
  for (const [at, job] of jobs.entries()) {
    const message = `${job.name} of ${jobs.length}`;
    const progress = (fraction: number) => run.progress({ message, fraction: (at + fraction) / jobs.length });
    progress(0);
    finished.push(await runJob(job, runner, progress, run));
  }
  const startupMs = sum(finished.map((job) => job.startupMs));
  return { startupMs, staged: run.staged, jobs: finished.map(({ trace }) => trace) };
}

/** Brings the last job's output to this machine's disk, and returns the SELECT that gives the query's result. */
export async function fetchResult({ jobs, finish }: Chain, { outputs }: Query, run: Run): Promise<string> {
  const { name } = present(jobs.at(-1), 'the last job');
  const rows = await fetchRows(partsOf(name, run), outputOf(finish), run);
  return printQuery({ plan: finish, outputs }, (node) => (node.kind === 'scan' ? rows : undefined));
}
