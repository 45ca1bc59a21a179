import { decimal, isInterval } from '../../core/types.ts';
import { type Expr, literal } from '../../plan/expr.ts';
import { castTo } from '../casts/cast.ts';
import { scaled } from '../decimal.ts';
import type { Rewriter, Scalar, Shorthand } from '../definition.ts';
import { as, type Sql } from '../duckdb.ts';
import { badArgument, unsupported } from '../faults.ts';
import { constant, MICROS_PER_DAY } from '../literals.ts';

const part = (
  name: string,
  of: 'date' | 'timestamp',
  summary: string,
  gives: number,
  sql = (moment: Sql) => `${name}(${moment})`,
): Scalar => ({
  name,
  summary,
  examples: { [`${name}('2021-01-03 14:05:06')`]: gives },
  takes: { [of]: of },
  returns: 'int',
  duckdb: ([moment]) => as(sql(moment), 'int'),
});

const nameOf = (name: string, directive: string, summary: string, gives: string): Scalar => ({
  name,
  summary,
  examples: { [`${name}('2021-01-03')`]: gives },
  takes: { date: 'date' },
  returns: 'string',
  duckdb: ([date]) => `strftime(${date}, '${directive}')`,
});

/** Parts that Spark offers only through EXTRACT. */
const extracted = (
  name: string,
  field: string,
  of: 'date' | 'timestamp',
  returns: Scalar['returns'],
  duckdb: Scalar['duckdb'],
): Scalar => ({
  name,
  takes: { [of]: of },
  returns,
  duckdb,
  spark: ([moment]) => `extract(${field} FROM ${moment})`,
});

/** The spellings of each field, by the function that gives it. */
const FIELDS = {
  year: 'year y years yr yrs',
  iso_year: 'yearofweek',
  quarter: 'quarter qtr',
  month: 'month mon mons months',
  weekofyear: 'week w weeks',
  day: 'day d days',
  dayofweek: 'dayofweek dow',
  iso_weekday: 'dayofweek_iso dow_iso',
  dayofyear: 'doy',
  hour: 'hour h hours hr hrs',
  minute: 'minute m min mins minutes',
  exact_second: 'second s sec seconds secs',
};

function intervalPart(name: string, interval: Expr, { call }: Rewriter): Expr {
  const isDays = interval.type === 'interval day';
  const isDifference = isDays || (interval.kind === 'call' && interval.name === 'time_between');
  const seconds = { day: MICROS_PER_DAY / 1e6, ...(!isDays && { hour: 3600, minute: 60 }) }[name];
  if (!isDifference || !seconds) throw unsupported(`Extracting this field from an ${interval.type}`);
  if (isDays) return castTo(interval, 'int');
  const count = call('div', castTo(interval, 'bigint'), literal(seconds, 'bigint'));
  return name === 'day'
    ? castTo(count, 'int')
    : castTo(call('%', count, literal(name === 'hour' ? 24 : 60, 'bigint')), 'tinyint');
}

export const dateParts: (Scalar | Shorthand)[] = [
  part('year', 'date', 'The year.', 2021),
  part('quarter', 'date', 'The quarter, from 1.', 1),
  part('month', 'date', 'The month, from 1.', 1),
  { ...part('day', 'date', 'The day of the month.', 3), aliases: ['dayofmonth'] },
  part('dayofyear', 'date', 'The day of the year, from 1.', 3),
  part('dayofweek', 'date', 'The day of the week, from 1 for Sunday.', 1, (date) => `dayofweek(${date}) + 1`),
  part('weekday', 'date', 'The day of the week, from 0 for Monday.', 6, (date) => `isodow(${date}) - 1`),
  part('weekofyear', 'date', 'The ISO week.', 53),
  part('hour', 'timestamp', 'The hour.', 14),
  part('minute', 'timestamp', 'The minute.', 5),
  part('second', 'timestamp', 'The whole second.', 6),
  nameOf('dayname', '%a', "The day's short English name.", 'Sun'),
  nameOf('monthname', '%b', "The month's short English name.", 'Jan'),
  extracted('iso_year', 'YEAROFWEEK', 'date', 'int', ([date]) => as(`isoyear(${date})`, 'int')),
  extracted('iso_weekday', 'DOW_ISO', 'date', 'int', ([date]) => as(`isodow(${date})`, 'int')),
  extracted('exact_second', 'SECOND', 'timestamp', decimal(8, 6), ([moment], type) =>
    scaled(`microsecond(${moment})`, type),
  ),
  {
    name: 'date_part',
    aliases: ['datepart', 'extract'],
    usage: 'extract(field FROM moment), date_part(field, moment)',
    summary: 'One of YEAR, YEAROFWEEK, QUARTER, MONTH, WEEK, DAY, DOW, DOW_ISO, DOY, HOUR, MINUTE and SECOND.',
    examples: {
      "extract(SECOND FROM TIMESTAMP '2021-01-03 14:05:06.5')": '6.500000',
      "date_part('dow_iso', DATE '2021-01-03')": 7,
    },
    takes: { field: 'string', moment: 'any' },
    means([field, moment], rewriter) {
      const spelling = constant(field, 'A field');
      const [name] =
        Object.entries(FIELDS).find(([, spellings]) => spellings.split(' ').includes(spelling.toLowerCase())) ?? [];
      if (!name)
        throw badArgument(
          `There is no field "${spelling}" to extract.`,
          'Use YEAR, QUARTER, MONTH, WEEK, DAY, DOW, DOY, HOUR, MINUTE or SECOND.',
        );
      return isInterval(moment.type) ? intervalPart(name, moment, rewriter) : rewriter.call(name, moment);
    },
  },
];
