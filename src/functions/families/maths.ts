import { isFloating } from '../../core/types.ts';
import { type Expr, literal } from '../../plan/expr.ts';
import { castTo } from '../casts/cast.ts';
import { unify } from '../coercion.ts';
import { firstType, type Scalar, type Shorthand } from '../definition.ts';
import { as, bind, type Sql, unlessNull } from '../duckdb.ts';

const NAN = "'NaN'::DOUBLE";
const INFINITY = "'Infinity'::DOUBLE";

type Formula = (x: Sql) => string;

const unary = (
  name: string,
  summary: string,
  [input, gives]: [number, number | string | null],
  formula?: Formula,
): Scalar => ({
  name,
  summary,
  examples: { [`${name}(${input})`]: gives },
  takes: { x: 'double' },
  returns: 'double',
  duckdb: ([x]) => formula?.(x) ?? `${name}(${x})`,
});

const binary = (
  name: string,
  summary: string,
  examples: Scalar['examples'],
  formula: (a: Sql, b: Sql) => string,
): Scalar => ({
  name,
  summary,
  examples,
  takes: { a: 'double', b: 'double' },
  returns: 'double',
  duckdb: ([a, b]) => formula(a, b),
});

/** DuckDB raises an error outside a function's domain, where Java gives NaN. */
const within = (name: string, outside: Formula) => (x: Sql) =>
  `CASE WHEN ${outside(x)} THEN ${NAN} ELSE ${name}(${x}) END`;
const finite = (name: string) => within(name, (x) => `isinf(${x})`);
const unitRange = (name: string) => within(name, (x) => `abs(${x}) > 1`);
const logarithm = (name: string) => (x: Sql) => `CASE WHEN ${x} > 0 THEN ${name}(${x}) END`;

/** Kahan's formulas, which keep their precision near zero. */
const log1p: Formula = (x) =>
  `CASE WHEN 1 + ${x} = 1 OR ${x} = ${INFINITY} THEN ${x} WHEN ${x} > -1 THEN ln(1 + ${x}) * (${x} / ((1 + ${x}) - 1)) END`;
const expm1: Formula = (x) =>
  bind(
    `exp(${x})`,
    (u) => `CASE WHEN ${u} = 1 THEN ${x} WHEN abs(${x}) > 0.5 THEN ${u} - 1 ELSE (${u} - 1) * ${x} / ln(${u}) END`,
  );

const hypotenuse = (a: Sql, b: Sql) =>
  unlessNull(
    [a, b],
    bind(`greatest(abs(${a}), abs(${b}))`, (longer) => {
      const scale = `CASE WHEN ${longer} > 1e150 THEN ${2 ** 600} WHEN ${longer} < 1e-150 THEN ${2 ** -600} ELSE 1 END`;
      const length = bind(scale, (s) => `${s} * sqrt(pow(${a} / ${s}, 2) + pow(${b} / ${s}, 2))`);
      return `CASE WHEN isinf(${a}) OR isinf(${b}) THEN ${INFINITY} ELSE ${length} END`;
    }),
  );

const constantNumber = (name: string, summary: string, value: number): Shorthand => ({
  name,
  summary,
  examples: { [`${name}()`]: value },
  takes: {},
  means: () => literal(value, 'double'),
});

const floating = (arg: Expr) => (isFloating(arg.type) ? arg : castTo(arg, 'double'));

export const maths: (Scalar | Shorthand)[] = [
  unary(
    'sqrt',
    'The square root; NaN for a negative number.',
    [-1, 'NaN'],
    within('sqrt', (x) => `${x} < 0`),
  ),
  unary('cbrt', 'The cube root.', [-8, -2]),
  {
    ...binary(
      'power',
      '`a` to the power `b`.',
      { 'pow(2, 10)': 1024 },
      (a, b) => `CASE WHEN abs(${a}) = 1 AND NOT isfinite(${b}) THEN ${NAN} ELSE pow(${a}, ${b}) END`,
    ),
    aliases: ['pow'],
  },
  unary('exp', 'e to the power `x`.', [0, 1]),
  unary('expm1', '`exp(x) - 1`, precise near zero.', [1e-20, 1e-20], expm1),
  unary('ln', 'The natural logarithm; NULL unless `x` is positive.', [0, null], logarithm('ln')),
  {
    name: 'log',
    usage: 'log([base, ]x)',
    summary: 'The logarithm, by default the natural one.',
    examples: { 'log(2, 8)': 3, 'log(1)': 0 },
    takes: { base: 'double', 'x?': 'double' },
    overload: (args, { call }) => (args.length === 1 ? call('ln', args[0]) : undefined),
    returns: 'double',
    duckdb: ([base, x]) => `CASE WHEN ${base} > 0 AND ${x} > 0 THEN ln(${x}) / ln(${base}) END`,
  },
  unary('log10', 'The logarithm to base 10.', [1000, 3], logarithm('log10')),
  unary('log2', 'The logarithm to base 2.', [8, 3], (x) => `(${logarithm('ln')(x)} / ln(2))`),
  unary('log1p', '`ln(1 + x)`, precise near zero.', [1e-20, 1e-20], log1p),
  {
    ...unary(
      'signum',
      '-1, 0 or 1, as a double.',
      [-5, -1],
      (x) => `CASE WHEN isnan(${x}) OR ${x} = 0 THEN ${x} ELSE sign(${x}) END`,
    ),
    aliases: ['sign'],
  },
  unary('sin', 'The sine of radians.', [0, 0], finite('sin')),
  unary('cos', 'The cosine.', [0, 1], finite('cos')),
  unary('tan', 'The tangent.', [0, 0], finite('tan')),
  unary('cot', 'The cotangent.', [0, 'Infinity'], (x) => `(1 / ${finite('tan')(x)})`),
  unary('sec', 'The secant.', [0, 1], (x) => `(1 / ${finite('cos')(x)})`),
  unary('csc', 'The cosecant.', [0, 'Infinity'], (x) => `(1 / ${finite('sin')(x)})`),
  unary('asin', 'The inverse sine.', [2, 'NaN'], unitRange('asin')),
  unary('acos', 'The inverse cosine.', [1, 0], unitRange('acos')),
  unary('atan', 'The inverse tangent.', [0, 0]),
  binary(
    'atan2',
    'The angle of the point (`b`, `a`).',
    { 'atan2(0, -1)': Math.PI },
    (a, b) => `atan2(${a} + 0, ${b} + 0)`,
  ),
  unary('sinh', 'The hyperbolic sine.', [0, 0]),
  unary('cosh', 'The hyperbolic cosine.', [0, 1]),
  unary('tanh', 'The hyperbolic tangent.', [0, 0]),
  unary(
    'acosh',
    'The inverse hyperbolic cosine.',
    [1, 0],
    within('acosh', (x) => `${x} < 1`),
  ),
  unary(
    'atanh',
    'The inverse hyperbolic tangent.',
    [0, 0],
    (x) => `CASE WHEN abs(${x}) = 1 THEN ${x} * ${INFINITY} ELSE ${unitRange('atanh')(x)} END`,
  ),
  binary('hypot', '`sqrt(a * a + b * b)`.', { 'hypot(3, 4)': 5 }, hypotenuse),
  unary('degrees', 'Radians as degrees.', [Math.PI, 180], (x) => `(${x} * ${180 / Math.PI}e0)`),
  unary('radians', 'Degrees as radians.', [180, Math.PI], (x) => `(${x} * ${Math.PI / 180}e0)`),
  constantNumber('pi', 'The number π.', Math.PI),
  constantNumber('e', "Euler's number.", Math.E),
  {
    name: 'factorial',
    summary: '`n!` for 0 to 20, and otherwise NULL.',
    examples: { 'factorial(5)': 120 },
    takes: { n: 'int' },
    returns: 'bigint',
    duckdb: ([n]) => `CASE WHEN ${n} BETWEEN 0 AND 20 THEN ${as(`factorial(${n})`, 'bigint')} END`,
  },
  {
    name: 'isnan',
    summary: 'Whether the value is NaN; false for NULL.',
    examples: { 'isnan(sqrt(-1))': true, 'isnan(NULL)': false },
    takes: { x: 'double' },
    returns: 'boolean',
    handlesNull: true,
    duckdb: ([x]) => `coalesce(isnan(${x}), FALSE)`,
  },
  {
    name: 'nanvl',
    summary: '`a`, or `b` if `a` is NaN.',
    examples: { 'nanvl(sqrt(-1), 0)': 0 },
    takes: { a: 'numeric', b: 'numeric' },
    coerce: (args) => unify(args.map(floating)),
    returns: firstType,
    handlesNull: true,
    duckdb: ([a, b]) => `CASE WHEN isnan(${a}) THEN ${b} ELSE ${a} END`,
  },
  {
    name: 'width_bucket',
    summary: 'Which of `buckets` equal ranges from `start` to `end` holds the value; 0 or `buckets + 1` outside them.',
    examples: { 'width_bucket(5.3, 0, 10, 5)': 3 },
    takes: { value: 'double', start: 'double', end: 'double', buckets: 'bigint' },
    returns: 'bigint',
    duckdb([value, start, end, buckets]) {
      const isValid = `${buckets} BETWEEN 1 AND ${2n ** 63n - 2n} AND NOT isnan(${value}) AND isfinite(${start}) AND isfinite(${end}) AND ${start} <> ${end}`;
      const isBefore = `CASE WHEN ${start} < ${end} THEN ${value} < ${start} ELSE ${value} > ${start} END`;
      const isAfter = `CASE WHEN ${start} < ${end} THEN ${value} >= ${end} ELSE ${value} <= ${end} END`;
      const inside = `coalesce(TRY_CAST(trunc(${buckets} * (${value} - ${start}) / (${end} - ${start})) AS BIGINT), 0) + 1`;
      return `CASE WHEN ${isValid} THEN CASE WHEN ${isBefore} THEN 0 WHEN ${isAfter} THEN ${buckets} + 1 ELSE ${inside} END END`;
    },
  },
];
