import * as z from 'zod/mini';
import { InputError, spellingHint } from '../../core/errors.ts';
import type { Settings, TableOptions } from '../../core/settings.ts';
import { parseType } from '../../core/types.ts';
import { spelledDelimiter } from '../../tables/options.ts';
import { parseSize } from './size.ts';

// Flags and YAML's failsafe schema both give every value as text, so `007` and `no` are never reinterpreted.

const text = z.string({ error: 'must be text' });
const nonEmpty = text.check(z.minLength(1, { error: 'must not be empty' }));

/** Text that `parse` understands. */
const parsed = <T>(parse: (given: string) => T | undefined, wanted: string) =>
  z.pipe(
    z.string({ error: `must be ${wanted}` }),
    z.transform((given: string, context) => {
      const value = parse(given);
      if (value === undefined)
        context.issues.push({ code: 'custom', input: given, message: `must be ${wanted}, not "${given}"` });
      return value as T;
    }),
  );

const oneOf = <const T extends string>(...choices: T[]) =>
  parsed(
    (given) => choices.find((choice) => choice === given.toLowerCase()),
    `one of ${choices.map((c) => `"${c}"`).join(', ')}`,
  );
const flag = parsed(
  (given) => (/^(true|yes|on)$/i.test(given) ? true : /^(false|no|off)$/i.test(given) ? false : undefined),
  'true or false',
);
const whole = (least: number) =>
  parsed(
    (given) => (/^\d{1,9}$/.test(given) && Number(given) >= least ? Number(given) : undefined),
    `a whole number from ${least} up`,
  );
const size = (least: number) =>
  parsed(
    (given) => ((parseSize(given) ?? -1) >= least ? parseSize(given) : undefined),
    'a size such as 65536, 64M or 2G',
  );
const type = parsed(parseType, 'a type such as int, bigint, double, decimal(12,2), string, boolean, date or timestamp');
const delimiter = parsed((given) => spelledDelimiter(given) || undefined, 'a character');

/** Reads `id int, price decimal(8,2) not null`. */
function parseColumns(list: string): TableOptions['columns'] {
  const columns = list.split(/,(?!\s*\d+\s*\))/).map((given) => {
    const words = given.trim().replace(/\s+/g, ' ');
    const required = / not null$/i.test(words);
    const [, name, spelling = ''] = /^(.+) (\w+ ?(?:\([\d, ]*\))?)$/.exec(words.replace(/ not null$/i, '')) ?? [];
    const type = parseType(spelling);
    return name && type ? { name, type, ...(required && { required }) } : undefined;
  });
  return columns.every((column) => column !== undefined) ? columns : undefined;
}

const section = <Shape extends z.core.$ZodLooseShape>(shape: Shape) =>
  z.partial(
    z.strictObject(shape, {
      error: (issue) =>
        issue.code === 'unrecognized_keys'
          ? `has no "${issue.keys[0]}"\n${spellingHint(issue.keys[0] ?? '', Object.keys(shape), 'It takes')}`
          : 'must be a list of "name: value" lines',
    }),
  );
const mapOf = <Value extends z.core.SomeType>(value: Value) =>
  z.record(z.string(), value, { error: 'must be a list of "name: value" lines' });

const table = section({
  path: z.union([nonEmpty, z.array(nonEmpty).check(z.minLength(1))], { error: 'must be a path or a list of paths' }),
  format: oneOf('csv', 'jsonl', 'parquet', 'text'),
  delimiter,
  quote: text,
  escape: text,
  header: flag,
  skip: whole(0),
  skipFooter: whole(0),
  encoding: nonEmpty,
  nullMarker: text,
  decimalSeparator: oneOf('.', ','),
  dateFormat: nonEmpty,
  timestampFormat: nonEmpty,
  columns: parsed(parseColumns, 'a list such as "id int, price decimal(8,2) not null"'),
  types: mapOf(type),
  badRows: nonEmpty,
});

/** `users: u.csv` is short for `users: { path: u.csv }`. */
const tableOrPath = z.pipe(
  z.transform((given: unknown) => (typeof given === 'string' || Array.isArray(given) ? { path: given } : given)),
  table,
);

const settings = section({
  data: nonEmpty,
  tables: mapOf(tableOrPath),
  reducers: whole(1),
  splitBytes: size(1),
  broadcastBytes: size(0),
  memory: size(1),
  cache: flag,
  // Blank entries are common in this block, and mean that nothing is set.
  pathconfig: section({
    host_ip_port: text,
    hadoop_streaming_jar: text,
    input_dir: text,
    parent_output_dir: text,
    child_output_dir: text,
  }),
  hadoop: section({ home: nonEmpty, confDir: nonEmpty, queue: nonEmpty, properties: mapOf(text) }),
  spark: section({ remote: nonEmpty, home: nonEmpty, caFile: nonEmpty, properties: mapOf(text) }),
});

/** Checks settings whose values are all text. `locate` names where the entry at a path was given. */
export function parseSettings(given: unknown, locate: (path: readonly string[]) => string): Settings {
  const { data, error } = settings.safeParse(given);
  if (data) {
    const { memory, ...rest } = data;
    return { ...rest, ...(memory && { memoryBytes: memory }) };
  }
  const [issue] = error.issues as [z.core.$ZodIssue];
  const path = issue.path.map(String);
  const [fault, hint] = issue.code === 'unrecognized_keys' ? issue.message.split(/(?<=")\n/) : [issue.message];
  const place = locate(issue.code === 'unrecognized_keys' ? [...path, ...issue.keys.slice(0, 1)] : path);
  throw new InputError({
    code: 'bad-setting',
    message: `${place}: ${path.join('.') || 'The top level'} ${fault}.`,
    hint,
  });
}
