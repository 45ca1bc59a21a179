import type { SqlType } from '../../core/types.ts';
import { literal } from '../../plan/expr.ts';
import { castTo } from '../casts/cast.ts';
import { isDatetime } from '../coercion.ts';
import type { Scalar, Shorthand } from '../definition.ts';
import { as, raise } from '../duckdb.ts';
import { unsupported } from '../faults.ts';
import { constant } from '../literals.ts';
import { formatTimestampSql } from '../patterns/datetime-format.ts';
import { parseTimestampSql } from '../patterns/datetime-parse.ts';

const DEFAULT_PATTERN = literal('yyyy-MM-dd HH:mm:ss', 'string');

const parsing = (name: string, type: SqlType, examples: Scalar['examples']): Scalar => {
  const orNull = name.startsWith('try_');
  return {
    name,
    summary: `Reads a ${type} by a pattern, or without one as a cast does. Text that does not fit ${orNull ? 'gives NULL' : 'is an error'}.`,
    examples,
    takes: { text: 'any', 'pattern?': 'string' },
    overload: (args) => (args.length === 1 || isDatetime(args[0].type) ? castTo(args[0], type, { orNull }) : undefined),
    coerce: ([text, pattern]) => [castTo(text, 'string'), pattern],
    returns: type,
    fails: () => !orNull,
    duckdb([text, pattern]) {
      const parsed = parseTimestampSql(text, constant(pattern, 'A datetime pattern'));
      return as(
        orNull
          ? parsed
          : `coalesce(${parsed}, ${raise("The text '{}' could not be parsed with the pattern '{}'.", text, pattern)})`,
        type,
      );
    },
  };
};

export const dateText: (Scalar | Shorthand)[] = [
  {
    name: 'date_format',
    summary: 'Prints a date or timestamp by a pattern.',
    examples: {
      "date_format(TIMESTAMP '2020-01-05 13:04:05.678', 'EEE d MMM yy, h:mm:ss.SS a')": 'Sun 5 Jan 20, 1:04:05.67 PM',
    },
    takes: { moment: 'timestamp', pattern: 'string' },
    returns: 'string',
    fails: true,
    duckdb: ([moment, pattern]) => formatTimestampSql(moment, constant(pattern, 'A datetime pattern')),
  },
  {
    name: 'to_char',
    aliases: ['to_varchar'],
    summary: 'The same as `date_format`. Number formats are not supported.',
    examples: { "to_char(DATE '2020-01-05', 'yyyyMMdd')": '20200105' },
    takes: { moment: 'any', pattern: 'string' },
    means(args, { call }) {
      if (isDatetime(args[0].type)) return call('date_format', ...args);
      throw unsupported(`to_char of a value of type ${args[0].type}`, 'Use format_number or format_string.');
    },
  },
  parsing('to_date', 'date', {
    "to_date('11.05.2017', 'dd.MM.yyyy')": '2017-05-11',
    "to_date('31.04.2017', 'dd.MM.yyyy')": /31\.04\.2017/,
  }),
  parsing('try_to_date', 'date', { "try_to_date('1.5.2017', 'dd.MM.yyyy')": null }),
  parsing('to_timestamp', 'timestamp', {
    "to_timestamp('201307051051', 'yyyyMMddHHmm')": '2013-07-05 10:51:00',
    "to_timestamp('05/Jul/2013:10:51:00 +0200', 'dd/MMM/yyyy:HH:mm:ss Z')": '2013-07-05 08:51:00',
  }),
  parsing('try_to_timestamp', 'timestamp', { "try_to_timestamp('noon')": null }),
  {
    name: 'unix_timestamp',
    aliases: ['to_unix_timestamp'],
    summary: 'Seconds since 1970, of a timestamp or of text read by a pattern, by default `yyyy-MM-dd HH:mm:ss`.',
    examples: { "unix_timestamp('1970-01-02', 'yyyy-MM-dd')": 86400 },
    takes: { 'moment?': 'any', 'pattern?': 'string' },
    means(args, { call }) {
      const moment = call('to_timestamp', args.at(0) ?? call('current_timestamp'), args.at(1) ?? DEFAULT_PATTERN);
      return call('div', call('unix_micros', moment), literal(1e6, 'bigint'));
    },
  },
  {
    name: 'from_unixtime',
    summary: 'Prints seconds since 1970 by a pattern, by default `yyyy-MM-dd HH:mm:ss`.',
    examples: { 'from_unixtime(86400)': '1970-01-02 00:00:00' },
    takes: { seconds: 'bigint', 'pattern?': 'string' },
    means: (args, { call }) => call('date_format', call('timestamp_seconds', args[0]), args.at(1) ?? DEFAULT_PATTERN),
  },
];
