import type { Report } from '../core/report.ts';
import type { EngineName } from '../core/settings.ts';
import { inputBytes } from '../plan/walk.ts';
import { compareEngines, timed } from './compare.ts';
import { runOn } from './execute.ts';
import { readOnlyPage, readPage } from './output/rows.ts';
import type { Prepared } from './planning.ts';
import type { Run } from './run.ts';
import { unopposed } from './verdict/index.ts';

/** A query, the engines that are to run it, and what to report. */
export type Contest = Pick<Report, 'unavailable'> &
  Readonly<{ prepared: Prepared; engines: readonly EngineName[]; maxRows: number; trace: boolean }>;

/** With more input than this, a second run would cost more than a second statement. */
const SMALL_BYTES = 2 ** 20;

/** The report, and the stored rows of the result that it shows. */
export async function fullReport({ prepared, engines, maxRows, trace, ...left }: Contest, run: Run) {
  const { source, verdict, runs } = await compareEngines(engines, prepared, run, trace);
  const result = await readPage(run.workspace, source, 0, maxRows).catch(source.fail);
  const report: Report = { result, verdict, runs, tables: prepared.tables, ...left };
  return { report, source };
}

/** For a small query on DuckDB alone, reads the rows without storing them first. Gives nothing if they do not all fit. */
export async function quickReport(
  { prepared, engines, maxRows, trace, ...left }: Contest,
  run: Run,
): Promise<Report | undefined> {
  if (engines.some((engine) => engine !== 'duckdb') || inputBytes(prepared.query.plan) > SMALL_BYTES) return undefined;
  const output = await runOn('duckdb', prepared, run, trace);
  const result = await readOnlyPage(run.workspace, prepared.columns, output.relation, maxRows).catch(prepared.fail);
  if (!result) return undefined;
  const duckdb = { ...timed(output.trace, output.startedAt), rowCount: result.rowCount };
  return { result, verdict: unopposed('duckdb'), runs: { duckdb }, tables: prepared.tables, ...left };
}
