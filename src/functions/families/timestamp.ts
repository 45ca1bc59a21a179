import { duckdbString } from '../../core/quote.ts';
import { decimal, isDecimal, isFloating } from '../../core/types.ts';
import { type Expr, literal } from '../../plan/expr.ts';
import { castTo } from '../casts/cast.ts';
import { convert } from '../casts/convert.ts';
import { digits, unscaled } from '../decimal.ts';
import type { Operand, Rendering, Scalar, Shorthand } from '../definition.ts';
import { as, bind, floorDivide, raise, type Sql } from '../duckdb.ts';
import { badArgument, unsupported } from '../faults.ts';
import { constant, MICROS_PER_DAY } from '../literals.ts';
import { dateOf } from './calendar.ts';

const sinceEpoch = (unit: string, name: string, micros: number): Scalar => ({
  name: `unix_${unit}`,
  summary: `Whole ${name} since 1970, rounded down.`,
  examples: { [`unix_${unit}(TIMESTAMP '1970-01-01 00:00:02')`]: 2e6 / micros },
  takes: { moment: 'timestamp' },
  returns: 'bigint',
  duckdb: ([moment]) => (micros === 1 ? `epoch_us(${moment})` : floorDivide(`epoch_us(${moment})`, micros)),
});

const fromEpoch = (unit: string, name: string, micros: number): Scalar => ({
  name: `timestamp_${unit}`,
  summary: `The timestamp some ${name} after the start of 1970.`,
  examples: { [`timestamp_${unit}(${-1e6 / micros})`]: '1969-12-31 23:59:59' },
  takes: { count: 'integral' },
  returns: 'timestamp',
  fails: true,
  duckdb: ([count]) => `make_timestamp(${as(count, 'bigint')} * ${micros})`,
});

const fromSeconds: Rendering = ([count]) => {
  const moment = convert(count, count.type, 'timestamp');
  if (isFloating(count.type)) return `CASE WHEN isfinite(${count}) THEN ${moment} END`;
  if (!isDecimal(count.type) || digits(count.type).scale <= 6) return moment;
  return `CASE WHEN round(${count}, 6) = ${count} THEN ${moment} ELSE ${raise('{} seconds is not a whole number of microseconds.', count)} END`;
};

const MICROS: Readonly<Record<string, number>> = {
  microsecond: 1,
  millisecond: 1e3,
  second: 1e6,
  minute: 60e6,
  hour: 3600e6,
  day: MICROS_PER_DAY,
  dayofyear: MICROS_PER_DAY,
  week: 7 * MICROS_PER_DAY,
};
const MONTHS: Readonly<Record<string, number>> = { month: 1, quarter: 3, year: 12 };

function unitOf(unit: Expr | Operand): string {
  const name = constant(unit, 'A unit').toLowerCase();
  if (Object.hasOwn(MICROS, name) || Object.hasOwn(MONTHS, name)) return name;
  throw badArgument(`There is no unit "${name}".`, `Units: ${Object.keys({ ...MICROS, ...MONTHS }).join(', ')}.`);
}

const withUnit =
  (name: string): Rendering =>
  ([unit, ...rest]) =>
    `${name}(${unitOf(unit).toUpperCase()}, ${rest.join(', ')})`;

/** As Java counts: the end moves a day toward the start if its time of day has not come round. */
function wholeMonths(start: Sql, end: Sql): string {
  const [startTime, endTime] = [`CAST(${start} AS TIME)`, `CAST(${end} AS TIME)`];
  const [startDay, endDay] = [as(start, 'date'), as(end, 'date')];
  const last = `${endDay} + CASE WHEN ${endDay} > ${startDay} AND ${endTime} < ${startTime} THEN -1 WHEN ${endDay} < ${startDay} AND ${endTime} > ${startTime} THEN 1 ELSE 0 END`;
  const packed = (day: Sql) => `((year(${day}) * 12 + month(${day})) * 32 + day(${day}))`;
  return bind(last, (day) => `(${packed(day)} - ${packed(start)}) // 32`);
}

/** A function from a moment in UTC to the wall clock in a zone, and one back. */
function zoneOf(zone: Operand): Record<'toLocal' | 'toUtc', (moment: Sql) => string> {
  const name = constant(zone, 'A time zone');
  const offset = /^(?:Z|UTC|GMT|(?:UTC|GMT)?([+-])(0?\d|1[0-7])(?::?([0-5]\d))?)$/.exec(name);
  if (offset) {
    const minutes = `to_minutes(${(offset[1] === '-' ? -1 : 1) * (Number(offset[2] ?? 0) * 60 + Number(offset[3] ?? 0))})`;
    return { toLocal: (moment) => `(${moment} + ${minutes})`, toUtc: (moment) => `(${moment} - ${minutes})` };
  }
  if (!/^[A-Z]\w+(\/[A-Z][\w+-]+)+$/.test(name)) {
    throw unsupported(
      `The time zone '${name}'`,
      "Name a region, such as 'Europe/Paris', or an offset, such as '+01:00'.",
    );
  }
  const toLocal = (moment: Sql) => `timezone(${duckdbString(name)}, timezone('UTC', ${moment}))`;
  // When clocks go back, Java takes the earlier of the two moments and DuckDB the later.
  const toUtc = (moment: Sql) =>
    bind(`${moment} - INTERVAL 1 DAY`, (before) =>
      bind(
        `make_timestamp(epoch_us(${moment}) - epoch_us(${toLocal(before)}) + epoch_us(${before}))`,
        (earlier) =>
          `CASE WHEN ${toLocal(earlier)} = ${moment} THEN ${earlier} ELSE timezone('UTC', timezone(${duckdbString(name)}, ${moment})) END`,
      ),
    );
  return { toLocal, toUtc };
}

const zoneShift = (name: string, direction: 'toLocal' | 'toUtc', summary: string, gives: string): Scalar => ({
  name,
  summary,
  examples: { [`${name}('2020-07-01 12:00:00', 'Europe/Paris')`]: gives },
  takes: { moment: 'timestamp', zone: 'string' },
  returns: 'timestamp',
  duckdb: ([moment, zone]) => zoneOf(zone)[direction](moment),
});

export const timestamp: (Scalar | Shorthand)[] = [
  {
    name: 'current_timestamp',
    aliases: ['now'],
    summary: 'The moment at which the query was compiled.',
    examples: { 'current_timestamp() = now()': true },
    takes: {},
    means: (_, { now }) => castTo(literal(now.toISOString().slice(0, -1), 'string'), 'timestamp'),
  },
  {
    name: 'current_timezone',
    summary: 'Always `UTC`.',
    examples: { 'current_timezone()': 'UTC' },
    takes: {},
    means: () => literal('UTC', 'string'),
  },
  sinceEpoch('seconds', 'seconds', 1e6),
  sinceEpoch('millis', 'milliseconds', 1e3),
  sinceEpoch('micros', 'microseconds', 1),
  { ...fromEpoch('seconds', 'seconds', 1e6), takes: { count: 'numeric' }, duckdb: fromSeconds },
  fromEpoch('millis', 'milliseconds', 1e3),
  fromEpoch('micros', 'microseconds', 1),
  {
    name: 'make_timestamp',
    summary: 'The timestamp with these parts, which must exist.',
    examples: { 'make_timestamp(2020, 2, 29, 23, 59, 1.5)': '2020-02-29 23:59:01.5' },
    takes: { year: 'int', month: 'int', day: 'int', hour: 'int', minute: 'int', second: decimal(16, 6) },
    returns: 'timestamp',
    fails: true,
    duckdb(args) {
      const [year, month, day, hour, minute, second] = args;
      const isValid = `${hour} BETWEEN 0 AND 23 AND ${minute} BETWEEN 0 AND 59 AND ${second} BETWEEN 0 AND 60`;
      const moment = `${dateOf(year, month, day)} + to_microseconds((${hour} * 60 + ${minute}) * 60000000::BIGINT + ${unscaled(second, 'BIGINT')})`;
      return `coalesce(CASE WHEN ${isValid} THEN ${moment} END, ${raise('Invalid timestamp: {}-{}-{} {}:{}:{} is out of range.', ...args)})`;
    },
  },
  {
    name: 'timestampadd',
    summary: 'Adds some of a unit, from MICROSECOND up to YEAR.',
    examples: { "timestampadd(MONTH, 1, TIMESTAMP '2020-01-31 08:00:00')": '2020-02-29 08:00:00' },
    takes: { unit: 'string', count: 'bigint', moment: 'timestamp' },
    returns: 'timestamp',
    fails: true,
    duckdb([unit, count, moment]) {
      const months = MONTHS[unitOf(unit)];
      return `(${moment} + ${months ? `to_months(${as(`${count} * ${months}`, 'int')})` : `to_microseconds(${count} * ${MICROS[unitOf(unit)]})`})`;
    },
    spark: withUnit('timestampadd'),
  },
  {
    name: 'timestampdiff',
    summary: 'The whole units from `start` to `end`.',
    examples: { "timestampdiff(MONTH, TIMESTAMP '2020-01-31 08:00:00', TIMESTAMP '2020-03-31 07:00:00')": 1 },
    takes: { unit: 'string', start: 'timestamp', end: 'timestamp' },
    returns: 'bigint',
    duckdb([unit, start, end]) {
      const months = MONTHS[unitOf(unit)];
      return months
        ? `(${wholeMonths(start, end)} // ${months})`
        : `((epoch_us(${end}) - epoch_us(${start})) // ${MICROS[unitOf(unit)]})`;
    },
    spark: withUnit('timestampdiff'),
  },
  zoneShift('from_utc_timestamp', 'toLocal', "A zone's wall clock at a moment in UTC.", '2020-07-01 14:00:00'),
  zoneShift('to_utc_timestamp', 'toUtc', "The moment in UTC that a zone's wall clock shows.", '2020-07-01 10:00:00'),
];
