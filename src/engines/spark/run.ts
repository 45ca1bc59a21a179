import { parquetSql } from '../../core/duckdb-paths.ts';
import { EngineError } from '../../core/errors.ts';
import type { EngineTrace } from '../../core/report.ts';
import { duckdbType } from '../../functions/index.ts';
import { estimate } from '../../optimizer/index.ts';
import type { Query } from '../../plan/plan.ts';
import { Hdfs } from '../../services/hdfs.ts';
import type { Destination, EngineOutput, RunContext } from '../engine.ts';
import { collect } from './collect.ts';
import { RESULT_TOO_LARGE } from './connect/errors.ts';
import type { Frame } from './connect/frame.ts';
import type { Message } from './connect/protocol.ts';
import type { SparkSession } from './connect/session.ts';
import { type Exchange, findExchange } from './exchange.ts';
import { prepareInputs } from './inputs.ts';
import { SpareSession } from './spare-session.ts';
import { COLLECT, stepsOf } from './steps.ts';
import { selectOutputs, translate } from './translate.ts';
import { fitsOneTask, propertiesFor } from './tuning.ts';
import { saveOnHdfs, type Write, writeParts } from './write.ts';

/** The driver holds a collected result in memory, so one expected to be larger than this comes as files. */
const MAX_COLLECT_BYTES = 2 ** 30;

const REPORTING = {
  'spark.connect.progress.reportInterval': '500ms',
  'spark.sql.execution.arrow.maxRecordsPerBatch': '65536',
};

/** A query that is ready to run in a session that it has to itself. */
type Job = Readonly<{
  query: Query;
  root: Frame;
  session: SparkSession;
  exchange: Exchange | undefined;
  context: RunContext;
  trace: EngineTrace;
}>;

async function withJob<T>(original: Query, context: RunContext, work: (job: Job) => Promise<T>): Promise<T> {
  const { settings, workspace, progress, keeper } = context;
  const started = performance.now();
  progress({ engine: 'spark', message: 'Connecting to Spark' });
  const properties = { ...REPORTING, ...propertiesFor(original, settings) };
  const spare = keeper.get(SpareSession);
  const session = await spare.take(settings, { properties, signal: workspace.signal });
  try {
    const version = context.trace ? await session.version(workspace.signal) : undefined;
    const exchange = await findExchange(session, settings, workspace);
    const startupMs = Math.round(performance.now() - started);
    progress({ engine: 'spark', message: 'Running on Spark' });
    const { query, uploads, staged } = await prepareInputs(original, session, exchange, workspace);
    // A report is there to show the shuffles.
    const inOneTask = !context.trace && fitsOneTask(query.plan, settings);
    const root = translate(query, settings, { given: uploads, inOneTask });
    const result = await work({ query, root, session, exchange, context, trace: { version, startupMs, staged } });
    spare.keep(session);
    return result;
  } catch (error) {
    await session.close();
    throw error;
  }
}

function report({ context }: Job, { stages = [] }: Message<'ExecutionProgress'>): void {
  const done = stages.reduce((sum, stage) => sum + (stage.numCompletedTasks ?? 0), 0);
  const all = stages.reduce((sum, stage) => sum + (stage.numTasks ?? 0), 0);
  if (all > 0) context.progress({ engine: 'spark', message: `Spark: ${done} of ${all} tasks`, fraction: done / all });
}

async function perform(job: Job, { command }: Write): Promise<void> {
  for await (const { executionProgress } of job.session.execute({ command }, job.context.workspace.signal)) {
    if (executionProgress) report(job, executionProgress);
  }
}

const typed = ({ outputs }: Query, from: string) =>
  `SELECT ${outputs.map(({ column }, i) => `c${i}::${duckdbType(column.type)} AS c${i}`).join(', ')} FROM ${from}`;

async function throughArrow(job: Job): Promise<EngineOutput> {
  const { query, session, context, trace } = job;
  const frame = selectOutputs(job.root, query);
  const { table, physicalPlan } = await collect(session, frame, context.workspace, (state) => report(job, state));
  return { relation: typed(query, table), trace: { ...trace, steps: stepsOf(frame, COLLECT), physicalPlan } };
}

async function throughFiles(job: Job, exchange: Exchange): Promise<EngineOutput> {
  const folder = await exchange.newFolder();
  const write = writeParts(job.root, job.query, folder);
  await perform(job, write);
  const relation = typed(job.query, parquetSql(await exchange.fetchParts(folder)));
  return { relation, trace: { ...job.trace, steps: stepsOf(write.frame, write.action) } };
}

export function runQuery(query: Query, context: RunContext): Promise<EngineOutput> {
  return withJob(query, context, async (job) => {
    const { exchange } = job;
    if (exchange && estimate(query.plan).bytes > MAX_COLLECT_BYTES) return throughFiles(job, exchange);
    try {
      return await throughArrow(job);
    } catch (error) {
      if (exchange && error instanceof EngineError && error.code === RESULT_TOO_LARGE)
        return throughFiles(job, exchange);
      throw error;
    }
  });
}

export function saveQuery(query: Query, destination: Destination, context: RunContext): Promise<EngineTrace> {
  return withJob(query, context, async (job) => {
    const hdfs = await Hdfs.open(context.settings, context.workspace.signal);
    const { frame, action } = await saveOnHdfs(job.root, job.query, destination, hdfs, (write) => perform(job, write));
    return { ...job.trace, steps: stepsOf(frame, action) };
  });
}
