import { isArray } from '../../core/types.ts';
import { type Expr, literal } from '../../plan/expr.ts';
import { castTo } from '../casts/cast.ts';
import { type Aggregate, type Fold, firstType, type Operand } from '../definition.ts';
import { as, bind, each, keep, raise, type Sql, share, unlessNull, withoutNulls } from '../duckdb.ts';
import { badArgument, unsupported } from '../faults.ts';
import { nativeFold } from './aggregate.ts';

function spread(root: boolean, of: 'samp' | 'pop', aliases: string[], gives: number): Aggregate {
  const name = `${root ? 'stddev' : 'var'}_${of}`;
  return {
    name,
    aliases,
    summary: `The ${root ? 'standard deviation' : 'variance'} of a ${of === 'samp' ? 'sample; NULL for one value' : 'population'}.`,
    examples: { [`${name}(id)`]: gives },
    takes: { value: 'double' },
    returns: 'double',
    split([value], { partial, merge, call }) {
      const count = partial('count', value);
      const squares = merge('pooled_squares', count, partial('avg', value), partial('var_pop', value));
      const variance = call(
        'try_divide',
        squares,
        call('-', merge('sum', count), literal(of === 'samp' ? 1 : 0, 'bigint')),
      );
      return root ? call('sqrt', variance) : variance;
    },
    // DuckDB's variance raises an error on infinities and NaN, and its covariance does not.
    duckdb: ([value], fold) => `${root ? 'sqrt' : ''}(abs(${fold(`covar_${of}`, value, value)}))`,
  };
}

/** The sum of squared deviations of all values, from each mapper's count, mean and variance. */
export const pooling: Aggregate = {
  name: 'pooled_squares',
  takes: { count: 'double', mean: 'double', variance: 'double' },
  returns: 'double',
  duckdb: ([count, mean, variance], fold) =>
    bind(
      keep(fold('list', `{n: ${count}, mean: ${mean}, variance: ${variance}}`), (part) => `${part}.n > 0`),
      (parts) => {
        // Measuring from the first mean keeps equal means from leaving a rounding error.
        const sum = (term: (part: string, offset: string) => string) =>
          `list_sum(${each(parts, (part) => term(part, `(${part}.mean - ${parts}[1].mean)`))})`;
        return bind(`${sum((part, offset) => `${part}.n * ${offset}`)} / ${sum((part) => `${part}.n`)}`, (centre) =>
          sum((part, offset) => `${part}.n * (${part}.variance + pow(${offset} - ${centre}, 2))`),
        );
      },
    ),
};

const paired = (name: string, summary: string, gives: number, duckdb = nativeFold(name)): Aggregate => ({
  name,
  summary,
  examples: { [`${name}(x, id)`]: gives },
  takes: { y: 'double', x: 'double' },
  refusesDistinct: true,
  returns: 'double',
  duckdb,
});

/** The variance of one side, over the rows that have both. */
function pairedVariance(side: Sql, other: Sql, fold: Fold): string {
  const value = unlessNull([other], `${side}`);
  return fold('covar_pop', value, value);
}

const correlation: Aggregate['duckdb'] = ([y, x], fold) =>
  bind(
    `sqrt(abs(${pairedVariance(x, y, fold)} * ${pairedVariance(y, x, fold)}))`,
    (scale) =>
      `CASE WHEN ${fold('regr_count', y, x)} < 2 THEN NULL WHEN ${scale} = 0 THEN ${raise('Division by zero: corr needs both sides to vary.')} ELSE ${fold('covar_pop', y, x)} / ${scale} END`,
  );

const slope = (y: Sql, x: Sql, fold: Fold) =>
  share(
    pairedVariance(x, y, fold),
    (variance) => `CASE WHEN ${variance} <> 0 THEN ${fold('covar_pop', y, x)} / ${variance} END`,
  );

const shape = (
  name: string,
  summary: string,
  gives: number,
  formula: (moment: (power: number) => string) => string,
): Aggregate => ({
  name,
  summary,
  examples: { [`${name}(id)`]: gives },
  takes: { value: 'double' },
  returns: 'double',
  duckdb: ([value], fold) =>
    bind(withoutNulls(fold('list', value)), (values) =>
      bind(`list_avg(${values})`, (mean) => {
        const moment = (power: number) => `list_avg(${each(values, (x) => `pow(${x} - ${mean}, ${power})`)})`;
        return `CASE WHEN list_min(${values}) < list_max(${values}) OR NOT isfinite(${mean}) THEN ${formula(moment)} END`;
      }),
    ),
});

function fractionsOf(expr: Expr): number[] {
  if (expr.kind === 'call' && (expr.name === 'array' || expr.name === 'cast')) return expr.args.flatMap(fractionsOf);
  if (expr.kind !== 'literal' || expr.value === null) throw unsupported('A percentile that is not a literal');
  const fraction = Number(expr.value);
  if (fraction >= 0 && fraction <= 1) return [fraction];
  throw badArgument(`A percentile must be between 0 and 1, not ${expr.value}.`);
}

function percentile(value: Operand, fraction: Operand, fold: Fold): string {
  const fractions = fractionsOf(fraction.expr)
    .map((part) => `${part}::DOUBLE`)
    .join(', ');
  return fold('quantile_cont', value, isArray(fraction.type) ? `[${fractions}]` : fractions);
}

export const statistics: Aggregate[] = [
  spread(false, 'samp', ['variance'], 5 / 3),
  spread(false, 'pop', [], 1.25),
  spread(true, 'samp', ['stddev', 'std'], Math.sqrt(5 / 3)),
  spread(true, 'pop', [], Math.sqrt(1.25)),
  {
    name: 'median',
    summary: 'The middle value, or the mean of the middle two, as a double.',
    examples: { 'median(id)': 2.5 },
    takes: { value: 'double' },
    returns: 'double',
    duckdb: ([value], fold) => fold('quantile_cont', value, '0.5'),
  },
  {
    name: 'percentile',
    summary: 'The exact percentile, interpolated. `fraction` is a literal from 0 to 1, or an array of them.',
    examples: { 'percentile(id, 0.25)': 1.75, 'percentile(x, array(0, 1))': [10, 20] },
    takes: { value: 'double', fraction: 'any' },
    coerce: ([value, fraction]) => [value, castTo(fraction, isArray(fraction.type) ? 'array<double>' : 'double')],
    returns: ([, fraction]) => fraction.type,
    duckdb: ([value, fraction], fold) => percentile(value, fraction, fold),
  },
  {
    name: 'mode',
    summary: 'The most frequent value, or any one of those that tie.',
    examples: { 'mode(x)': 20 },
    takes: { value: 'any' },
    returns: firstType,
    orderDependent: true,
    duckdb: nativeFold('mode'),
  },
  shape('skewness', 'The skewness of a population.', 0, (moment) => `${moment(3)} / pow(${moment(2)}, 1.5)`),
  shape(
    'kurtosis',
    'The excess kurtosis of a population.',
    -1.36,
    (moment) => `${moment(4)} / pow(${moment(2)}, 2) - 3`,
  ),
  paired('covar_samp', 'The covariance of a sample.', 5),
  paired('covar_pop', 'The covariance of a population.', 10 / 3),
  paired('corr', "Pearson's correlation. A side that does not vary is an error.", Math.sqrt(0.75), correlation),
  {
    ...paired('regr_count', 'The number of rows that have both values.', 3, (args, fold) =>
      as(fold('regr_count', ...args), 'bigint'),
    ),
    returns: 'bigint',
    empty: () => literal(0, 'bigint'),
  },
  paired('regr_slope', 'The slope of the least-squares line.', 5, ([y, x], fold) => slope(y, x, fold)),
  paired(
    'regr_intercept',
    'Where that line meets `x = 0`.',
    20 / 3,
    ([y, x], fold) => `(${fold('regr_avgy', y, x)} - ${slope(y, x, fold)} * ${fold('regr_avgx', y, x)})`,
  ),
];
