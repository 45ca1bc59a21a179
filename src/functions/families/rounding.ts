import { decimal, isDecimal, isFloating, isInteger, type SqlType } from '../../core/types.ts';
import { type Expr, literal } from '../../plan/expr.ts';
import { castTo } from '../casts/cast.ts';
import { castSql } from '../casts/convert.ts';
import {
  bounded,
  decimalFor,
  digits,
  NARROW_DIGITS,
  powerOfTen,
  scaled,
  type Typed,
  typed,
  unscaled,
} from '../decimal.ts';
import type { Arguments, Operand, Rendering, Scalar } from '../definition.ts';
import { as, bind, raise, type Sql, share, tryAs } from '../duckdb.ts';
import { unsupported } from '../faults.ts';
import { constant, isNullLiteral } from '../literals.ts';

type Mode = 'round' | 'bround' | 'floor' | 'ceil';

/** Within these, a double's 17 digits and those that decide its rounding fit one decimal type. */
const PLACES = { least: -18, most: 20 };

function placesOf(args: readonly (Expr | Operand)[]): number {
  const arg = args[1];
  if (!arg || isNullLiteral('expr' in arg ? arg.expr : arg)) return 0;
  const places = Number(constant(arg, 'A number of decimals'));
  if (places < PLACES.least || (places > PLACES.most && isFloating(args[0]?.type ?? 'void'))) {
    throw unsupported(`Rounding to ${places} decimals`);
  }
  return places;
}

function roundedType(args: Arguments<Expr>): SqlType {
  const [{ type }, places] = [args[0], placesOf(args)];
  if (!isDecimal(type)) return type;
  const { whole, scale } = digits(type);
  const kept = Math.min(scale, places);
  return places < 0 ? bounded(Math.max(whole + 1, 1 - places), 0) : bounded(whole + 1 + kept, kept);
}

/** What to add to a truncated quotient, given the remainder. */
const ADJUSTMENTS: Record<Mode, (quotient: string, rest: string, unit: string) => string> = {
  round: (_, rest, unit) => `CASE WHEN abs(${rest}) >= ${unit} // 2 THEN sign(${rest}) ELSE 0 END`,
  bround: (quotient, rest, unit) =>
    `CASE WHEN abs(${rest}) + abs(${quotient} % 2) > ${unit} // 2 THEN sign(${rest}) ELSE 0 END`,
  floor: (_, rest) => `least(sign(${rest}), 0)`,
  ceil: (_, rest) => `greatest(sign(${rest}), 0)`,
};

/** Rounds an integer or decimal. Gives NULL if the result does not fit `type`. */
export function roundExact(value: Typed, places: number, mode: Mode, type: SqlType): string {
  const dropped = digits(value.type).scale - places;
  if (dropped <= 0) return as(`${value}`, type);
  if (mode === 'round' && places >= 0) {
    const { precision, scale } = digits(value.type);
    const rounded = (x: Sql) => as(`round(${x}, ${places})`, type);
    if (precision <= NARROW_DIGITS || scale >= NARROW_DIGITS - 2) return rounded(`${value}`);
    const isSmall = `abs(${as(`${value}`, 'double')}) < 1e${NARROW_DIGITS - 1 - scale}`;
    return `CASE WHEN ${isSmall} THEN ${rounded(as(`${value}`, decimal(NARROW_DIGITS, scale)))} ELSE ${rounded(`${value}`)} END`;
  }
  if (dropped > 38) throw unsupported(`Rounding a ${value.type} to ${places} decimals`);
  const unit = powerOfTen(dropped);
  const units = bind(
    unscaled(value),
    (n) => `(${n} // ${unit} + ${ADJUSTMENTS[mode](`${n} // ${unit}`, `${n} % ${unit}`, unit)})`,
  );
  return scaled(places < 0 ? `${units} * ${powerOfTen(-places)}` : units, type);
}

/** Spark rounds a double's shortest digits. Arithmetic gives the same answer unless the value is close to a tie. */
function roundDouble(x: Sql, places: number, mode: 'round' | 'bround'): string {
  if (places === 0 && mode === 'round') return `(round(${x}) + 0)`;
  const [toUnits, back] = places < 0 ? ['/', '*'] : ['*', '/'];
  const factor = `1e${Math.abs(places)}`;
  const units = `(${x} ${toUnits} ${factor})`;
  const [wide, result] = [decimal(38, places + 18), decimal(38, Math.max(places, 0))];
  const byDigits = bind(castSql(x, 'double', wide, true), (exact) =>
    castSql(roundExact(typed(exact, wide), places, mode, result), result, 'double'),
  );
  const isClear = `abs(${units}) < 1e12 AND abs(abs(${units} - trunc(${units})) - 0.5) > 1e-3`;
  return `CASE WHEN ${isClear} THEN round(${units}) ${back} ${factor} + 0 WHEN abs(${units}) < 1e17 THEN ${byDigits} ELSE ${x} END`;
}

const mayOverflow = (args: Arguments<Expr>) =>
  !isFloating(args[0].type) && placesOf(args) < 0 && (isInteger(args[0].type) || digits(args[0].type).whole === 38);

function checkedRound(args: Arguments<Operand>, mode: Mode, type: SqlType): string {
  const rounded = roundExact(args[0], placesOf(args), mode, type);
  return placesOf(args) < 0
    ? `coalesce(${rounded}, ${raise(`Overflow: {} rounds to a value out of range for ${type}.`, args[0])})`
    : rounded;
}

const nearest = (mode: 'round' | 'bround', summary: string, examples: Scalar['examples']): Scalar => ({
  name: mode,
  summary,
  examples,
  takes: { value: 'numeric', 'decimals?': 'int' },
  returns: roundedType,
  fails: mayOverflow,
  duckdb: (args, type) =>
    isFloating(type)
      ? as(
          share(as(args[0], 'double'), (x) => roundDouble(x, placesOf(args), mode)),
          type,
        )
      : checkedRound(args, mode, type),
});

/** Java's conversion to a long, which stops at the ends of the range and makes NaN zero. */
const saturated = (x: Sql, rounded: string) =>
  `coalesce(${tryAs(rounded, 'bigint')}, CASE WHEN isnan(${x}) THEN 0 WHEN ${x} > 0 THEN ${2n ** 63n - 1n} WHEN ${x} < 0 THEN ${-(2n ** 63n - 1n)} - 1 END)`;

const toWhole =
  (mode: 'floor' | 'ceil'): Rendering =>
  (args, type) => {
    const [value] = args;
    if (args.length > 1) return checkedRound(args, mode, type);
    if (isFloating(value.type)) return saturated(value, `${mode}(${value})`);
    return as(isDecimal(value.type) ? `${mode}(${value})` : value, type);
  };

const directed = (mode: 'floor' | 'ceil', direction: string, examples: Scalar['examples']): Scalar => ({
  name: mode,
  summary: `Rounds ${direction}: a decimal to a decimal, and any other number to a bigint unless \`decimals\` is given.`,
  examples,
  takes: { value: 'numeric', 'decimals?': 'int' },
  coerce(args) {
    const [value, places] = args;
    if (args.length === 1) return args;
    const exact =
      value.type === 'double' ? decimal(30, 15) : value.type === 'float' ? decimal(14, 7) : decimalFor(value.type);
    return [castTo(value, exact), literal(constant(places, 'A number of decimals'), 'int')];
  },
  returns(args) {
    if (!isDecimal(args[0].type)) return 'bigint';
    return args.length === 1 && digits(args[0].type).scale === 0 ? args[0].type : roundedType(args);
  },
  fails: mayOverflow,
  duckdb: toWhole(mode),
});

export const rounding: Scalar[] = [
  nearest('round', 'Rounds half away from zero. `decimals` is a literal, and may be negative.', {
    'round(-2.5)': '-3',
    'round(1.005D, 2)': 1.01,
    'round(1250, -2)': 1300,
  }),
  nearest('bround', 'Rounds half to even.', { 'bround(2.5)': '2', 'bround(0.125D, 2)': 0.12 }),
  directed('floor', 'down', { 'floor(-1.5D)': -2, 'floor(3.149, 2)': '3.14' }),
  { ...directed('ceil', 'up', { 'ceil(1.2)': '2' }), aliases: ['ceiling'] },
  {
    name: 'rint',
    summary: 'The nearest whole double, or the even one of two.',
    examples: { 'rint(2.5)': 2 },
    takes: { value: 'double' },
    returns: 'double',
    duckdb: ([x]) => `CASE WHEN abs(${x} - trunc(${x})) = 0.5 THEN 2 * round(${x} / 2) ELSE round(${x}) END`,
  },
];
