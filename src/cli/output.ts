import { Writable } from 'node:stream';
import { InputError } from '../core/errors.ts';
import type { Report, TableNote } from '../core/report.ts';
import { formatOfPath, type Result, type Riffle, type Statement, saveText, writeTo } from '../index.ts';
import { EXIT, exitStatusOf, ReaderGone } from './failure.ts';
import type { JobFlags, OutputFlags } from './options.ts';
import { makeWayFor, stopProgress } from './progress.ts';
import { printableLines } from './render/error.ts';
import { counted, type Paint, painterFor } from './render/style.ts';
import type { CommandRun } from './run.ts';

/** Writes text to standard output, as it is. */
export function print(text: string | Buffer): Promise<void> {
  if (process.stdout.isTTY) makeWayFor(text);
  return writeTo(process.stdout, text, 'standard output').catch((error) => {
    throw error.code === 'EPIPE' ? new ReaderGone() : error;
  });
}

/** Writes a line to standard error. */
export function warn(text: string): void {
  stopProgress();
  process.stderr.write(`${painterFor(process.stderr)('yellow', 'warning:')} ${printableLines(text)}\n`);
}

export const formatOf = ({ format, output }: OutputFlags) =>
  format ?? (output === undefined ? undefined : formatOfPath(output));

/** The file that `-o` names, if it names one. */
const fileOf = ({ output }: OutputFlags) => (output === '-' ? undefined : output);

/** Refuses, before any work is done, a file that is an input. */
export async function checkOutput(riffle: Riffle, flags: OutputFlags, statement?: Statement): Promise<void> {
  const file = fileOf(flags);
  if (file !== undefined) await riffle.checkDestination(file, statement);
}

/** Where rows go, and in what format. */
function targetOf(flags: OutputFlags) {
  const { header, spreadsheet } = flags;
  const file = fileOf(flags);
  const format = formatOf(flags) ?? (file === undefined && !spreadsheet ? 'table' : 'csv');
  if (file === undefined && format === 'parquet' && process.stdout.isTTY) {
    throw new InputError({ code: 'usage', message: 'Parquet is not text.', hint: 'Add -o result.parquet.' });
  }
  const standardOutput = new Writable({ write: (block, _, done) => print(block).then(() => done(), done) });
  return { destination: file ?? standardOutput, options: { format, header, spreadsheet } };
}

/** Writes a result's rows where the flags say. */
export function printResult(result: Result, flags: OutputFlags): Promise<void> {
  const { destination, options } = targetOf(flags);
  return typeof destination === 'string' ? result.save(destination, options) : result.write(destination, options);
}

/** Writes `value` as JSON, or as the page that `render` makes, where the flags say. */
export async function printPage(
  { settings }: Riffle,
  value: unknown,
  flags: OutputFlags,
  render: (paint: Paint) => Promise<string>,
): Promise<void> {
  const file = fileOf(flags);
  const paint = painterFor(file === undefined ? process.stdout : undefined);
  const text =
    formatOf(flags) === 'json' ? `${JSON.stringify(value, null, process.stdout.isTTY ? 2 : 0)}\n` : await render(paint);
  await (file === undefined ? print(text) : saveText(file, text, settings));
}

function warnOfBadRows(notes: readonly TableNote[]): void {
  for (const { table, badRows, badRowsFile } of notes) {
    if (badRows) warn(`Skipped ${counted(badRows, 'bad row')} of table ${table}; see ${badRowsFile}.`);
  }
}

export async function printRows(riffle: Riffle, statement: Statement, flags: JobFlags, run: CommandRun): Promise<void> {
  const { destination, options } = targetOf(flags);
  const { tables } = await riffle.write(statement, destination, { ...run, ...options, engine: flags.engine?.[0] });
  warnOfBadRows(tables);
}

export async function printExplanation(
  riffle: Riffle,
  statement: Statement,
  flags: JobFlags,
  run: CommandRun,
): Promise<void> {
  await checkOutput(riffle, flags, statement);
  const explanation = await riffle.explain(statement, run);
  await printPage(riffle, explanation, flags, async (paint) =>
    (await import('./render/explanation.ts')).explanationText(explanation, flags.engine, paint),
  );
}

/** The engines that failed through no fault of the query. */
const engineFailures = ({ runs }: Pick<Report, 'runs'>) =>
  Object.entries(runs).flatMap(([engine, { error }]) =>
    error && exitStatusOf(error) === EXIT.failed ? [[engine, error] as const] : [],
  );

export function exitStatusOfReport(report: Pick<Report, 'runs' | 'verdict'>): number {
  if (report.verdict.status === 'differ') return EXIT.differ;
  return engineFailures(report).length > 0 ? EXIT.failed : EXIT.done;
}

/** Compares engines and sets the exit status. In a format that can hold only rows, the report goes to standard error. */
export async function printReport(
  riffle: Riffle,
  statement: Statement,
  flags: JobFlags,
  run: CommandRun,
): Promise<void> {
  const format = formatOf(flags) ?? 'table';
  const maxRows = flags.maxRows ?? (format === 'json' ? undefined : 20);
  await checkOutput(riffle, flags, statement);
  const { report, result } = await riffle.compare(statement, { ...run, engines: flags.engine, maxRows });
  // Set first, so that a closed pipe cannot turn a difference into a success.
  process.exitCode = exitStatusOfReport(report);
  const render = async (paint: Paint) => (await import('./render/report.ts')).reportText(report, paint);
  if (format === 'table' || format === 'json') await printPage(riffle, report, flags, render);
  else {
    await printResult(result, flags);
    stopProgress();
    process.stderr.write(await render(painterFor(process.stderr)));
  }
  await result.close();
  warnOfBadRows(report.tables);
  for (const [engine, error] of engineFailures(report)) warn(`${engine} failed: ${error.message} ${error.hint ?? ''}`);
  if (report.verdict.status === 'undetermined') warn(`The verdict is undetermined. ${report.verdict.cause}`);
}

/** Prints a statement's rows; or its report, if asked or given several engines; or its explanation. */
export function runJob(riffle: Riffle, statement: Statement, flags: JobFlags, run: CommandRun): Promise<void> {
  const compares = flags.report || (flags.engine?.length ?? 0) > 1;
  return (flags.explain ? printExplanation : compares ? printReport : printRows)(riffle, statement, flags, run);
}
