import type { EngineName, Explanation, JobPlan } from '../../index.ts';
import { printableLines } from './error.ts';
import { counted, indent, type Paint } from './style.ts';

/** The plan, then what each of `engines` would run. */
export function explanationText(
  explanation: Explanation,
  engines: readonly EngineName[] | undefined,
  paint: Paint,
): string {
  const { columns, plan, duckdb, mapreduce, spark } = explanation;
  const shows = (...names: EngineName[]) => !engines || names.some((name) => engines.includes(name));
  const section = (title: string, body: string) => `${paint('bold', title)}\n${printableLines(body).trimEnd()}\n`;
  return [
    section('Result', indent(columns.map(({ name, type }) => `${name} ${type}`).join(', '))),
    section('Plan', indent(plan)),
    shows('duckdb') && section('DuckDB', indent(duckdb.sql)),
    shows('hadoop', 'pipes') &&
      section(`MapReduce: ${counted(mapreduce.jobs.length, 'job')}`, indent(mapreduce.jobs.map(jobText).join('\n\n'))),
    // Not indented, so that it can be pasted into Python as it is.
    shows('spark') && section('Spark', spark.pyspark),
  ]
    .filter(Boolean)
    .join('\n');
}

/** How a job's rows travel, in one line. */
export function routeText({ inputs, broadcasts, shuffleKey, reducers, singleReducerReason }: JobPlan): string {
  const key = shuffleKey.length > 0 ? ` on ${shuffleKey.join(', ')}` : '';
  const reason = singleReducerReason ? ` (${singleReducerReason.replace(/\.$/, '')})` : '';
  return [
    inputs.length > 0 && `reads ${inputs.join(', ')}`,
    broadcasts.length > 0 && `broadcasts ${broadcasts.join(', ')}`,
    reducers === 0 ? 'map only' : `shuffles${key} to ${counted(reducers, 'reducer')}${reason}`,
  ]
    .filter(Boolean)
    .join('; ');
}

function jobText(job: JobPlan): string {
  const block = (title: string, code: string | undefined) => (code ? [`${title}:\n${indent(code)}`] : []);
  const details = [
    routeText(job),
    ...job.mapSql.flatMap(({ input, sql }) => block(`map ${input}`, sql)),
    ...block('reduce', job.reduceSql),
    ...block('command', job.command),
  ];
  return `${job.name}: ${job.summary}\n${indent(details.join('\n'))}`;
}
