import { type ErrorReport, InternalError, messageOf, RiffleError } from '../core/errors.ts';
import type { EngineRun, EngineTrace, Report } from '../core/report.ts';
import { ENGINE_NAMES, type EngineName, type Settings } from '../core/settings.ts';
import { loadEngine } from '../engines/registry.ts';
import { TableRevised } from '../tables/index.ts';
import { storeRows } from './output/rows.ts';
import type { Prepared } from './planning.ts';
import type { Run } from './run.ts';
import { blamesQuery, type Outcome, verdictOf } from './verdict/index.ts';
import type { Side } from './verdict/side.ts';

/** An engine, and why it cannot run if it cannot. */
export type EngineStatus = Readonly<{ name: EngineName; error?: ErrorReport }>;

/** What one engine did: it stored its rows, or it failed. */
export type Attempt = Outcome & Readonly<{ run: EngineRun }>;

export const asRiffleError = (error: unknown) =>
  error instanceof RiffleError ? error : new InternalError(messageOf(error), error);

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
  if (asked?.length) return { engines: [...new Set(asked)] };
  const statuses = await engineStatuses(settings);
  const missing = statuses.filter(({ error }) => error);
  return {
    engines: statuses.filter(({ error }) => !error).map(({ name }) => name),
    ...(missing.length > 0 && { unavailable: Object.fromEntries(missing.map(({ name, error }) => [name, error])) }),
  };
}

/** Runs a query on one engine. The relation that it gives may not have been computed yet. */
export async function runOn(name: EngineName, { query, explainFailure }: Prepared, run: Run, trace: boolean) {
  const { settings, workspace } = run;
  const engine = await loadEngine(name);
  await engine.check(settings);
  run.progress({ engine: name, message: 'running' });
  const startedAt = performance.now();
  try {
    const progress: Run['progress'] = (event) => run.progress({ engine: name, ...event });
    return { ...(await engine.run(query, { settings, workspace, trace, progress })), startedAt };
  } catch (error) {
    throw await explainFailure(error);
  }
}

/** Runs a query to its end on one engine. A failure is part of the answer, so that it hides no other engine's. */
async function attempt(engine: EngineName, prepared: Prepared, run: Run, traced: boolean): Promise<Attempt> {
  let startedAt = performance.now();
  let trace: EngineTrace = { startupMs: 0, staged: [] };
  try {
    const output = await runOn(engine, prepared, run, traced);
    ({ startedAt, trace } = output);
    const table = `result_of_${engine}`;
    const rowCount = await storeRows(run.workspace, table, output.relation).catch(async (error) => {
      throw await prepared.explainFailure(error);
    });
    return { name: engine, run: { ...timed(trace, startedAt), rowCount }, side: { name: engine, table, rowCount } };
  } catch (cause) {
    run.workspace.signal.throwIfAborted();
    if (cause instanceof TableRevised) throw cause;
    const error = asRiffleError(cause);
    return { name: engine, run: { ...timed(trace, startedAt), error: error.toJSON() }, error };
  }
}

/** Runs the engines one after another, so that none slows another, and judges their results with any `expected` one. */
export async function compareEngines(
  engines: readonly EngineName[],
  prepared: Prepared,
  run: Run,
  traced: boolean,
  expected?: Side,
) {
  const attempts: Attempt[] = [];
  for (const engine of engines) attempts.push(await attempt(engine, prepared, run, traced));
  const shown = attempts.find(({ side }) => side)?.side;
  if (!shown) throw (attempts.find(({ error }) => blamesQuery(error)) ?? attempts[0])?.error;
  if (attempts.length > 1) run.progress({ message: 'comparing the results' });
  const outcomes = [...(expected ? [{ name: expected.name, side: expected }] : []), ...attempts];
  return {
    shown,
    verdict: await verdictOf(outcomes, prepared.query, run.workspace),
    runs: Object.fromEntries(attempts.map((each) => [each.name, each.run])),
  };
}

const toTenths = (ms: number) => Math.round(ms * 10) / 10;

function timed(trace: EngineTrace, startedAt: number): EngineRun {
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
