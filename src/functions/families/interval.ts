import { isInteger, isInterval, isNumeric, type SqlType } from '../../core/types.ts';
import { type Expr, literal } from '../../plan/expr.ts';
import { castTo } from '../casts/cast.ts';
import { isDatetime } from '../coercion.ts';
import { type Arguments, firstType, infix, type Rewriter, type Scalar } from '../definition.ts';
import { as, raise } from '../duckdb.ts';
import { MICROS_PER_DAY } from '../literals.ts';

const isMoment = (type: SqlType) => isDatetime(type) || type === 'string';

/** The meaning of an arithmetic operator when an operand is a date, a timestamp or an interval. */
export function timeArithmetic(operator: string, [a, b]: Arguments<Expr>, { call }: Rewriter): Expr | undefined {
  if (operator === '*' || operator === '/') {
    if (isInterval(a.type) && isInterval(b.type)) return undefined;
    if (isInterval(a.type)) return call(operator === '*' ? 'multiply_interval' : 'divide_interval', a, b);
    return isInterval(b.type) && operator === '*' ? call('multiply_interval', b, a) : undefined;
  }
  if (isInterval(b.type)) {
    const step = operator === '-' ? call('negative', b) : b;
    if (a.type === 'string') return castTo(call('add_interval', castTo(a, 'timestamp'), step), 'string');
    if (isDatetime(a.type)) return call('add_interval', a, step);
    return isInterval(a.type) || a.type === 'void' ? call('sum_intervals', a, step) : undefined;
  }
  if (operator === '+') {
    if (isInterval(a.type) || (b.type === 'date' && a.type !== 'date')) return call('+', b, a);
    if (isDatetime(a.type) && b.type === 'void') return literal(null, 'timestamp');
    return a.type === 'date' ? call('date_add', a, b) : undefined;
  }
  if (a.type === 'date' && isNumeric(b.type)) return call('date_sub', a, b);
  const isDifference =
    [a, b].some(({ type }) => isDatetime(type)) && [a, b].every(({ type }) => isMoment(type) || type === 'void');
  return isDifference ? call('time_between', a, b) : undefined;
}

const scaling = (name: string, operator: '*' | '/'): Scalar => ({
  name,
  takes: { interval: 'any', factor: 'numeric' },
  returns: ([{ type }]) => (type === 'interval month' ? type : 'interval second'),
  fails: true,
  duckdb([interval, factor], type) {
    if (operator === '*' && isInteger(factor.type)) return as(`${interval} * ${as(factor, 'bigint')}`, type);
    const value = as(`round(${interval} ${operator} ${as(factor, 'double')})`, type);
    return operator === '*' ? value : `CASE WHEN ${factor} = 0 THEN ${raise('Division by zero.')} ELSE ${value} END`;
  },
  spark: infix(operator),
});

export const interval: Scalar[] = [
  {
    name: 'add_interval',
    takes: { moment: 'any', interval: 'any' },
    coerce: ([moment, step]) => [step.type === 'interval second' ? castTo(moment, 'timestamp') : moment, step],
    returns: firstType,
    duckdb([moment, step], type) {
      if (step.type === 'interval month') return as(`${moment} + to_months(${step})`, type);
      if (type === 'timestamp') return `(${moment} + to_microseconds(${step}))`;
      return `(${moment} + ${as(`${step} // ${MICROS_PER_DAY}`, 'int')})`;
    },
    spark: infix('+'),
  },
  {
    name: 'sum_intervals',
    takes: { a: 'same', b: 'same' },
    returns: firstType,
    duckdb: infix('+'),
    spark: infix('+'),
  },
  {
    name: 'time_between',
    takes: { end: 'same', start: 'same' },
    returns: ([end]) => (end.type === 'date' ? 'interval day' : 'interval second'),
    duckdb: ([end, start]) => `(epoch_us(${end}) - epoch_us(${start}))`,
    spark: infix('-'),
  },
  scaling('multiply_interval', '*'),
  scaling('divide_interval', '/'),
];
