// The command line of a Hadoop Streaming job.

import { InputError } from '../../../core/errors.ts';
import type { Settings } from '../../../core/settings.ts';
import { shellWord } from '../../../core/shell.ts';
import type { Launch } from '../site.ts';

export type Properties = Readonly<Record<string, string | number | boolean>>;

export type StreamingJob = Readonly<{
  name: string;
  inputs: readonly string[];
  /** Where it is absent, each line of the input is one mapper's split. */
  splitBytes?: number;
  output: string;
  reducers: number;
}>;

/** Hadoop takes an input as a list of patterns. */
const literalPattern = (address: string) => address.replace(/[\\*?[\]{}]/g, '\\$&').replaceAll(',', '{\\,}');

/** Streaming cuts a task's command at spaces outside quotes, and has no escapes. */
function streamingWord(word: string): string {
  if (!/[\s'"]/.test(word)) return word;
  const quote = ['"', "'"].find((mark) => !word.includes(mark));
  if (quote) return `${quote}${word}${quote}`;
  const message = `Hadoop Streaming cannot start ${word}, because its path holds both kinds of quote.`;
  throw new InputError({ code: 'task-path', message, hint: 'Install Node and Riffle under another path.' });
}

/** What the tasks rely on. */
function protocol({ name, splitBytes, reducers }: StreamingJob): Properties {
  return {
    'mapreduce.job.name': `riffle ${name}`,
    'mapreduce.job.reduces': reducers,
    'stream.map.input.ignoreKey': true,
    ...(reducers > 0 && { 'stream.map.output': 'rawbytes', 'stream.reduce.input': 'rawbytes' }),
    'mapreduce.output.fileoutputformat.compress': false,
    ...(splitBytes && {
      // Hadoop takes the largest of the minimum and the input's size divided by this number of mappers.
      'mapreduce.job.maps': 100_000,
      'mapreduce.input.fileinputformat.split.minsize': splitBytes,
      // Settings reach a task as environment variables, which must be short, and which name its file.
      'stream.jobconf.truncate.limit': 20_000,
      'mapreduce.map.env.LC_ALL': 'C.UTF-8',
    }),
  };
}

export const userProperties = ({ hadoop }: Settings): Properties => ({
  ...(hadoop?.queue && { 'mapreduce.job.queuename': hadoop.queue }),
  ...hadoop?.properties,
});

/** Of the `properties`, later ones win. */
export function streamingArgs(job: StreamingJob, launch: Omit<Launch, 'properties'>, ...properties: Properties[]) {
  const all: Properties = Object.assign(protocol(job), ...properties, { 'mapreduce.job.reduces': job.reducers });
  const task = (phase: string) => [...launch.task, phase].map(streamingWord).join(' ');
  return [
    ...Object.entries(all).flatMap(([name, value]) => ['-D', `${name}=${value}`]),
    ...launch.options,
    ...(job.splitBytes ? [] : ['-inputformat', 'org.apache.hadoop.mapred.lib.NLineInputFormat']),
    ...job.inputs.flatMap((address) => ['-input', literalPattern(address)]),
    ...['-output', job.output, '-mapper', task('map')],
    ...(job.reducers > 0 ? ['-reducer', task('reduce')] : []),
  ];
}

/** A value can hold a secret too, as `mapreduce.map.env` and the JVM's options do. */
const SECRET = /secret|passw|passphrase|token|credential|(access|api)[._-]?key|\.key|\.sas\.|:\/\/[^/@]*:[^/@]*@/i;

/** A command as it could be typed. A setting that looks secret, by its name or by its value, loses the value. */
export const commandText = (words: readonly string[]) =>
  words
    .map((word, i) => shellWord(words[i - 1] === '-D' && SECRET.test(word) ? word.replace(/=.*/s, '=***') : word))
    .join(' ');
