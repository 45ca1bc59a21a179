import { asRiffleError, type ErrorReport } from '../core/errors.ts';
import type { EngineRun, EngineTrace, Report } from '../core/report.ts';
import { ENGINE_NAMES, type EngineName, type Settings } from '../core/settings.ts';
import { engineNamed, loadEngine } from '../engines/registry.ts';
import { TableRevised } from '../tables/index.ts';
import { watchDuckDb } from './duckdb-progress.ts';
import { runOn, storeResult } from './execute.ts';
import type { Prepared } from './planning.ts';
import type { Run } from './run.ts';
import { blamesQuery, type Outcome, verdictOf } from './verdict/index.ts';
import type { Side } from './verdict/side.ts';

/** An engine, and why it cannot run if it cannot. */
export type EngineStatus = Readonly<{ name: EngineName; error?: ErrorReport }>;

/** What one engine did: it stored its rows, or it failed. */
type Attempt = Outcome & Readonly<{ run: EngineRun; source?: Awaited<ReturnType<typeof storeResult>> }>;

export const engineStatuses = (settings: Settings): Promise<EngineStatus[]> =>
  Promise.all(
    ENGINE_NAMES.map(async (name) => {
      try {
        await (await loadEngine(name)).check(settings);
        return { name };
      } catch (error) {
        return { name, error: asRiffleError(error).toJSON() };
      }
    }),
  );

/** The engines asked for, or else every one that can run. */
export async function chooseEngines(
  asked: readonly EngineName[] | undefined,
  settings: Settings,
): Promise<Pick<Report, 'unavailable'> & Readonly<{ engines: readonly EngineName[] }>> {
  if (asked?.length) return { engines: [...new Set(asked.map(engineNamed))] };
  const statuses = await engineStatuses(settings);
  const missing = statuses.filter(({ error }) => error);
  return {
    engines: statuses.filter(({ error }) => !error).map(({ name }) => name),
    ...(missing.length > 0 && { unavailable: Object.fromEntries(missing.map(({ name, error }) => [name, error])) }),
  };
}

/** Runs a query to its end on one engine. A failure is part of the answer, so that it hides no other engine's. */
async function attempt(name: EngineName, prepared: Prepared, run: Run, traced: boolean): Promise<Attempt> {
  const stopWatching = name === 'duckdb' ? await watchDuckDb(prepared.query, run) : undefined;
  let startedAt = performance.now();
  let trace: EngineTrace = { startupMs: 0, staged: [] };
  try {
    const output = await runOn(name, prepared, run, traced);
    ({ startedAt, trace } = output);
    const table = `result_of_${name}`;
    const source = await storeResult({ ...prepared, relation: output.relation }, table, run);
    const { rowCount } = source;
    return { name, run: { ...timed(trace, startedAt), rowCount }, side: { name, table, rowCount }, source };
  } catch (cause) {
    run.workspace.signal.throwIfAborted();
    if (cause instanceof TableRevised) throw cause;
    const error = asRiffleError(cause);
    return { name, run: { ...timed(trace, startedAt), error: error.toJSON() }, error };
  } finally {
    stopWatching?.();
  }
}

/** Runs the engines one after another, so that none slows another, and judges their results with any `saved` one. */
export async function compareEngines(
  engines: readonly EngineName[],
  prepared: Prepared,
  run: Run,
  traced: boolean,
  savedBeside?: (result: Side) => Promise<Side | undefined>,
) {
  const attempts: Attempt[] = [];
  for (const engine of engines) attempts.push(await attempt(engine, prepared, run, traced));
  const source = attempts.find((each) => each.source)?.source;
  if (!source) throw (attempts.find(({ error }) => blamesQuery(error)) ?? attempts[0])?.error;
  const result = attempts.find(({ side }) => side)?.side;
  const saved = result && (await savedBeside?.(result));
  const outcomes = [...(saved ? [{ name: saved.name, side: saved }] : []), ...attempts];
  if (outcomes.length > 1) run.progress({ message: 'comparing the results' });
  const runs: Report['runs'] = Object.fromEntries(attempts.map((each) => [each.name, each.run]));
  return { source, verdict: await verdictOf(outcomes, prepared.query, run.workspace), runs };
}

const toTenths = (ms: number) => Math.round(ms * 10) / 10;

export function timed(trace: EngineTrace, startedAt: number): EngineRun {
  const timeMs = toTenths(performance.now() - startedAt);
  const stagingMs = toTenths(
    Math.min(
      timeMs,
      trace.staged.reduce((total, table) => total + table.timeMs, 0),
    ),
  );
  const startupMs = toTenths(Math.min(timeMs - stagingMs, trace.startupMs));
  return { timeMs, stagingMs, workMs: toTenths(timeMs - startupMs - stagingMs), ...trace, startupMs };
}
