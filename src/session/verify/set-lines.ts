// Hive scripts start with SET statements, most of which only say how a job is to be run.
import { InputError } from '../../core/errors.ts';

/** Each is a setting's name, or its start up to a dot. */
const HARMLESS = `
  hive.auto.convert hive.cbo hive.cli.print hive.exec.compress hive.exec.dynamic.partition
  hive.exec.max.created.files hive.exec.max.dynamic.partitions hive.exec.mode.local hive.exec.parallel
  hive.exec.reducers hive.execution.engine hive.fetch.task hive.groupby.skewindata hive.map.aggr hive.mapjoin
  hive.mapred.mode hive.merge hive.optimize hive.query.name hive.resultset.use.unique.column.names hive.skewjoin
  hive.stats.autogather hive.strict.checks hive.tez hive.vectorized
  mapred.child.java.opts mapred.compress mapred.job.name mapred.job.priority mapred.job.queue.name mapred.map.tasks
  mapred.max.split.size mapred.min.split.size mapred.output.compress mapred.output.compression mapred.reduce.tasks
  mapreduce.input.fileinputformat.split mapreduce.job.maps mapreduce.job.name mapreduce.job.priority
  mapreduce.job.queuename mapreduce.job.reduces mapreduce.map.cpu mapreduce.map.java.opts mapreduce.map.memory
  mapreduce.map.output.compress mapreduce.map.speculative mapreduce.output.fileoutputformat.compress
  mapreduce.reduce.cpu mapreduce.reduce.java.opts mapreduce.reduce.memory mapreduce.reduce.speculative mapreduce.task
  spark.app.name spark.driver spark.dynamicallocation spark.executor spark.sql.adaptive
  spark.sql.autobroadcastjointhreshold spark.sql.shuffle.partitions spark.yarn.queue
  tez.am.resource tez.grouping tez.queue.name tez.runtime tez.task.resource yarn.app.mapreduce.am`
  .trim()
  .split(/\s+/);

/** Settings that can change a result, with the value that Riffle's language has. */
const AS_IN_RIFFLE = /^(spark\.sql\.ansi\.enabled=true|(spark\.sql\.session\.timezone|hive\.local\.time\.zone)=utc)$/;

const GAP = /\s+|--.*|\/\*[\s\S]*?\*\/|;/y;
const SETTING = /SET\s+(?:hiveconf:)?([\w.:-]+)\s*=([^;\n]*)\s*;/iy;

/** Blanks out the leading SET statements, so that the query keeps its line numbers. */
export function withoutSetLines(script: string, file: string): string {
  let [at, end] = [0, 0];
  for (;;) {
    [GAP.lastIndex, SETTING.lastIndex] = [at, at];
    const [text, name, value = ''] = GAP.exec(script) ?? SETTING.exec(script) ?? [];
    if (text === undefined) return script.slice(0, end).replace(/[^\r\n]/g, ' ') + script.slice(end);
    if (name !== undefined && !isHarmless(name.toLowerCase(), value.trim().toLowerCase())) {
      throw new InputError({
        code: 'unsupported-setting',
        message: `${file}:${script.slice(0, at).split('\n').length}: The setting ${name} may change the result.`,
        hint: 'Remove it if the query does not depend on it. For a variable, write :name and pass it as a parameter.',
      });
    }
    at += text.length;
    if (name !== undefined) end = at;
  }
}

const isHarmless = (name: string, value: string) =>
  HARMLESS.some((start) => `${name}.`.startsWith(`${start}.`)) || AS_IN_RIFFLE.test(`${name}=${value}`);
