import {
  type Difference,
  type EngineRun,
  type Field,
  formatTable,
  printable,
  type Report,
  type Row,
  type Verdict,
} from '../../index.ts';
import { chainText } from './chain.ts';
import { errorText, printableLines } from './error.ts';
import { sparkText } from './spark.ts';
import { counted, duration, grouped, indent, type Paint } from './style.ts';

const BAR_WIDTH = 24;

/** The whole report as one page. The times and the verdict come last, where the terminal stops. */
export async function reportText(report: Report, paint: Paint): Promise<string> {
  const runs = Object.entries(report.runs);
  // `pipes` runs the same tasks as Hadoop, so one chain is enough.
  const [chainEngine, chain] =
    runs.filter(([, run]) => run.jobs).sort(([name]) => (name === 'hadoop' ? -1 : 1))[0] ?? [];
  const { spark } = report.runs;
  const title = (name: string, note = '') => `${paint('bold', name)}${paint('dim', note && `  ${note}`)}\n`;
  const { columns, rows, rowCount, truncated } = report.result;
  return [
    chain?.jobs &&
      title('MapReduce', `${counted(chain.jobs.length, 'job')} on ${chainEngine}`) +
        indent(chainText(chain.jobs, paint)),
    spark?.steps && title('Spark', spark.version) + indent(sparkText(spark, paint)),
    title('Result', `${truncated ? `first ${grouped(rows.length)} of ` : ''}${counted(rowCount, 'row')}`) +
      indent(await formatTable(columns, rows)),
    title('Engines') + indent(enginesText(report, paint)),
    await verdictText(report.verdict, columns, paint),
  ]
    .filter(Boolean)
    .join('\n');
}

function enginesText({ runs, tables, unavailable = {} }: Report, paint: Paint): string {
  const slowest = Math.max(...Object.values(runs).map(({ timeMs }) => timeMs));
  const line = (engine: string, text: string) => `${engine.padEnd(6)}  ${text}\n`;
  return [
    ...Object.entries(runs).map(([engine, run]) =>
      run.error
        ? line(engine, paint('red', 'failed')) + indent(errorText(run.error), 8)
        : line(engine, timeText(run, slowest, paint)),
    ),
    ...Object.entries(unavailable).map(([engine, { message, hint }]) =>
      line(engine, paint('dim', printable(`not run. ${message} ${hint ?? ''}`))),
    ),
    ...Object.entries(runs).flatMap(([engine, { staged }]) =>
      staged.map(({ table, reason }) => `${printable(`${engine} read a converted copy of ${table}: ${reason}`)}\n`),
    ),
    ...tables
      .filter(({ cached }) => cached)
      .map(({ table }) => `Every engine read ${printable(table)} from its columnar copy.\n`),
  ].join('');
}

function timeText({ timeMs, startupMs, stagingMs, workMs }: EngineRun, slowest: number, paint: Paint): string {
  const cells = (ms: number) => Math.round((ms / slowest) * BAR_WIDTH);
  const waiting = cells(startupMs + stagingMs);
  const bar = ('░'.repeat(waiting) + '█'.repeat(Math.max(1, cells(timeMs) - waiting))).padEnd(BAR_WIDTH + 1);
  const parts = [
    `start-up ${duration(startupMs)}`,
    ...(stagingMs > 0 ? [`staging ${duration(stagingMs)}`] : []),
    `work ${duration(workMs)}`,
  ];
  return `${duration(timeMs).padStart(8)}  ${paint('cyan', bar)} ${paint('dim', parts.join(', '))}`;
}

export const VERDICT_COLOURS = { agree: 'green', differ: 'red', undetermined: 'yellow' } as const;

async function verdictText(verdict: Verdict, columns: readonly Field[], paint: Paint): Promise<string> {
  const status = paint(['bold', VERDICT_COLOURS[verdict.status]], verdict.status);
  return `${paint('bold', 'Verdict')}  ${status}\n${indent(await causeText(verdict, columns))}`;
}

/** Why the verdict is what it is, with the rows that each side alone has. */
export async function causeText({ cause, differences = [] }: Verdict, columns: readonly Field[]): Promise<string> {
  const details = await Promise.all(differences.map((difference) => differenceText(difference, columns)));
  return [cause && `${printableLines(cause)}\n`, ...details].filter(Boolean).join('\n');
}

async function differenceText({ between, rowCounts, only, columns: atFault }: Difference, columns: readonly Field[]) {
  const counts = between.map((name, i) => `${name} has ${counted(rowCounts[i] ?? 0, 'row')}`).join(', ');
  let text = `${counts}.${atFault.length > 0 ? ` Columns at fault: ${printable(atFault.join(', '))}.` : ''}\n`;
  for (const [i, { count, sample }] of only.entries()) {
    if (count === 0) continue;
    const shown = count > sample.length ? `, such as` : '';
    text += `${counted(count, 'row')} only in ${between[i]}${shown}:\n${indent(await formatTable(columns, shownSpaces(sample)))}`;
  }
  return text;
}

/** Padding would hide a space at either end of a text, and it may be the whole difference. */
const shownSpaces = (rows: readonly Row[]) =>
  rows.map((row) => row.map((cell) => (typeof cell === 'string' && /^\s|\s$/.test(cell) ? `"${cell}"` : cell)));
