import { isHdfs } from '../core/addresses.ts';
import type { EngineName } from '../core/settings.ts';
import type { Engine, RunContext } from '../engines/engine.ts';
import { loadEngine } from '../engines/registry.ts';
import type { Query } from '../plan/plan.ts';
import { nodesOf, orderOf } from '../plan/walk.ts';
import { mayBeRevised } from '../tables/index.ts';
import { watchDuckDb } from './duckdb-progress.ts';
import { encodingFor, type FormatOptions, isGzipName } from './output/formats.ts';
import { storeRows } from './output/rows.ts';
import { type Prepared, prepare } from './planning.ts';
import type { ResultSource } from './result.ts';
import type { Run } from './run.ts';

async function readyEngine(
  name: EngineName,
  run: Run,
  trace: boolean,
): Promise<{ engine: Engine; context: RunContext }> {
  const { settings, workspace, keeper } = run;
  const engine = await loadEngine(name);
  await engine.check(settings, keeper);
  const progress: Run['progress'] = (event) => run.progress({ engine: name, ...event });
  progress({ message: 'running' });
  return { engine, context: { settings, workspace, keeper, trace, progress } };
}

/** Runs a query on one engine. The relation that it gives may not have been computed yet. */
export async function runOn(name: EngineName, { query, fail }: Prepared, run: Run, trace: boolean) {
  const { engine, context } = await readyEngine(name, run, trace);
  const startedAt = performance.now();
  return { ...(await engine.run(query, context).catch(fail)), startedAt };
}

/** Runs a query on one engine, without a trace. */
export async function execute(name: EngineName, prepared: Prepared, run: Run): Promise<ResultSource> {
  const { query } = prepared;
  if (name === 'duckdb') await watchDuckDb(query, run);
  const { relation, linesOf } = await runOn(name, prepared, run, false);
  if (name !== 'duckdb') return { ...prepared, relation };
  // Rows that are only filtered keep their files' order. A join has none to keep, and can make many rows from few.
  const isUnordered = orderOf(query).length === 0 && nodesOf(query.plan).some(({ kind }) => kind === 'join');
  return { ...prepared, relation, linesOf, isUnordered, isProvisional: mayBeRevised(query) };
}

/** Computes a source's rows into a temporary table, and gives the source that reads them from there. */
export async function storeResult(source: ResultSource, table: string, { workspace }: Run) {
  const rowCount = await storeRows(workspace, table, source.relation).catch(source.fail);
  return {
    ...source,
    relation: `FROM ${table}`,
    linesOf: undefined,
    rowCount,
    isProvisional: false,
    isUnordered: false,
  };
}

/** Lets an engine write to HDFS itself, so that the rows never come to this machine. Gives nothing if it cannot. */
export async function saveOnCluster(
  name: EngineName,
  planned: Query,
  address: string,
  options: FormatOptions,
  run: Run,
) {
  const { format, header = true, spreadsheet } = options;
  const isPlainFile = isHdfs(address) && !isGzipName(address) && !spreadsheet;
  const repeatsName = new Set(planned.outputs.map(({ name }) => name.toLowerCase())).size < planned.outputs.length;
  if (!isPlainFile || repeatsName || format === 'table' || format === 'json') return;
  const { engine, context } = await readyEngine(name, run, false);
  if (!engine.save || (await engine.canSave?.(address, run.settings)) === false) return;
  const { query, columns, tables, fail } = await prepare(planned, run);
  const heading = encodingFor(columns, options).whenEmpty ?? '';
  const encoding = { ...encodingFor(columns, { format, header: false }), heading };
  await engine.save(query, { address, format, header, encoding }, context).catch(fail);
  return { columns, tables };
}
