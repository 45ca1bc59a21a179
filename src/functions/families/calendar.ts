import { isInteger } from '../../core/types.ts';
import { type Expr, literal } from '../../plan/expr.ts';
import { castTo } from '../casts/cast.ts';
import type { Arguments, Operand, Rendering, Scalar, Shorthand } from '../definition.ts';
import { as, bind, raise, type Sql, tryAs, unlessNull } from '../duckdb.ts';
import { typeMismatch } from '../faults.ts';
import { constant } from '../literals.ts';
import { onlyType } from '../signature.ts';

function dateAndDays([date, days]: Arguments<Expr>): Expr[] {
  if (days.type !== 'bigint' && (isInteger(days.type) || days.type === 'string' || days.type === 'void')) {
    return [date, castTo(days, 'int')];
  }
  throw typeMismatch(`A number of days must be an int, not ${days.type}.`, 'Add CAST(... AS INT).');
}

const shifting = (name: string, operator: string, summary: string, gives: string): Scalar => ({
  name,
  summary,
  examples: { [`${name}('2020-03-01', 1)`]: gives },
  takes: { date: 'date', days: 'any' },
  coerce: dateAndDays,
  returns: 'date',
  duckdb: ([date, days]) => `(${date} ${operator} ${days})`,
});

const DATE_UNITS = { year: 'year yyyy yy', quarter: 'quarter', month: 'month mon mm', week: 'week' };
const TIME_UNITS = {
  day: 'day dd',
  hour: 'hour',
  minute: 'minute',
  second: 'second',
  millisecond: 'millisecond',
  microsecond: 'microsecond',
};

function truncated(moment: Operand, unit: Operand, units: Readonly<Record<string, string>>): string {
  const spelling = constant(unit, 'A unit').toLowerCase();
  const [name] = Object.entries(units).find(([, spellings]) => spellings.split(' ').includes(spelling)) ?? [];
  return as(name ? `date_trunc('${name}', ${moment})` : 'NULL', moment.type);
}

const monthsBetween: Rendering = (args) => {
  const [end, start] = args;
  const isLast = (moment: Sql) => `day(${moment}) = day(last_day(${moment}))`;
  const seconds = (moment: Sql) =>
    `(day(${moment}) * 86400 + hour(${moment}) * 3600 + minute(${moment}) * 60 + second(${moment}))`;
  const months = as(`(year(${end}) - year(${start})) * 12 + month(${end}) - month(${start})`, 'double');
  const exact = `(${months} + (${seconds(end)} - ${seconds(start)}) / ${31 * 86400})`;
  const rounded = `floor(${exact} * 1e8 + 0.5) / 1e8`;
  const rounds = args.at(2) ?? 'TRUE';
  return unlessNull(
    [rounds],
    `CASE WHEN day(${end}) = day(${start}) OR ${isLast(end)} AND ${isLast(start)} THEN ${months} WHEN ${rounds} THEN ${rounded} ELSE ${exact} END`,
  );
};

const nextDay: Rendering = ([date, name]) => {
  const days = 'monday tuesday wednesday thursday friday saturday sunday'.split(' ');
  const spellings = days.flatMap((day) => [day.slice(0, 2), day.slice(0, 3), day]);
  const weekday = `(list_position(['${spellings.join("', '")}'], lower(${name})) + 2) // 3`;
  const next = bind(weekday, (wanted) => `${date} + ${as(`(${wanted} - isodow(${date}) + 6) % 7 + 1`, 'int')}`);
  return unlessNull([date], `coalesce(${next}, ${raise("There is no day of the week '{}'.", name)})`);
};

/** NULL for a day that does not exist. */
export const dateOf = (year: Sql, month: Sql, day: Sql) =>
  tryAs(`printf('%04d-%d-%d', ${year}, ${month}, ${day})`, 'date');

export const calendar: (Scalar | Shorthand)[] = [
  {
    name: 'current_date',
    aliases: ['curdate'],
    summary: "Today's date in UTC. It is fixed when the query is compiled, so every engine sees the same.",
    examples: { "current_date() > DATE '2025-01-01'": true },
    takes: {},
    means: (_, { now }) => literal(now.toISOString().slice(0, 10), 'date'),
  },
  { ...shifting('date_add', '+', 'Some days later.', '2020-03-02'), aliases: ['dateadd'] },
  shifting('date_sub', '-', 'Some days earlier.', '2020-02-29'),
  {
    name: 'datediff',
    aliases: ['date_diff'],
    summary: 'The days from `start` to `end`.',
    examples: { "datediff('2020-03-01', '2020-02-01')": 29 },
    takes: { end: 'date', start: 'date' },
    returns: 'int',
    duckdb: ([end, start]) => as(`${end} - ${start}`, 'int'),
  },
  {
    name: 'add_months',
    summary: "Some months later, or that month's last day if it is shorter.",
    examples: { "add_months('2020-01-31', 1)": '2020-02-29' },
    takes: { date: 'date', months: 'int' },
    returns: 'date',
    fails: true,
    duckdb: ([date, months]) => as(`${date} + to_months(${months})`, 'date'),
  },
  {
    name: 'months_between',
    summary: 'The months from `start` to `end`, with a fraction in months of 31 days, rounded to eight decimals.',
    examples: { "months_between('1997-02-28 10:30:00', '1996-10-30')": 3.94959677 },
    takes: { end: 'timestamp', start: 'timestamp', 'round?': 'boolean' },
    returns: 'double',
    duckdb: monthsBetween,
  },
  {
    name: 'last_day',
    summary: 'The last day of the month.',
    examples: { "last_day('2020-02-10')": '2020-02-29' },
    takes: { date: 'date' },
    returns: 'date',
    duckdb: ([date]) => `last_day(${date})`,
  },
  {
    name: 'next_day',
    summary: 'The first later date that falls on the named day of the week.',
    examples: { "next_day('2021-01-03', 'Sun')": '2021-01-10' },
    takes: { date: 'date', day: 'string' },
    returns: 'date',
    fails: true,
    duckdb: nextDay,
  },
  {
    name: 'trunc',
    summary: 'The first day of the YEAR, QUARTER, MONTH or WEEK; NULL for another unit.',
    examples: { "trunc('2020-05-20', 'quarter')": '2020-04-01' },
    takes: { date: 'date', unit: 'string' },
    returns: 'date',
    duckdb: ([date, unit]) => truncated(date, unit, DATE_UNITS),
  },
  {
    name: 'date_trunc',
    summary: 'The start of the unit, from YEAR down to MICROSECOND, as a timestamp.',
    examples: { "date_trunc('WEEK', '2021-01-03 14:05:06')": '2020-12-28 00:00:00' },
    takes: { unit: 'string', moment: 'timestamp' },
    returns: 'timestamp',
    duckdb: ([unit, moment]) => truncated(moment, unit, { ...DATE_UNITS, ...TIME_UNITS }),
  },
  {
    name: 'make_date',
    summary: 'The date with these parts, which must exist.',
    examples: { 'make_date(2020, 2, 29)': '2020-02-29' },
    takes: { year: 'int', month: 'int', day: 'int' },
    returns: 'date',
    fails: true,
    duckdb: ([year, month, day]) =>
      `coalesce(${dateOf(year, month, day)}, ${raise('Invalid date: {}-{}-{} is out of range.', year, month, day)})`,
  },
  {
    name: 'unix_date',
    summary: 'Days since 1970.',
    examples: { "unix_date(DATE '1970-01-03')": 2 },
    takes: { date: 'date' },
    overload: onlyType('date'),
    returns: 'int',
    duckdb: ([date]) => as(`${date} - DATE '1970-01-01'`, 'int'),
  },
  {
    name: 'date_from_unix_date',
    summary: 'The date some days after 1970-01-01.',
    examples: { 'date_from_unix_date(-1)': '1969-12-31' },
    takes: { days: 'int' },
    means: ([days], { call }) => call('date_add', literal('1970-01-01', 'date'), days),
  },
];
