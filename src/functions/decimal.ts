import {
  type DecimalType,
  decimal,
  digitsOf,
  INTEGER_TYPES,
  type IntegerType,
  isDecimal,
  MAX_PRECISION,
  type SqlType,
} from '../core/types.ts';
import { as, bind, each, raise, reduce, type Sql, share, shareAll, tryAs } from './duckdb.ts';
import { pointed } from './literals.ts';

/** DuckDB keeps decimals of up to this many digits in 64 bits, and does not widen results past it by itself. */
export const NARROW_DIGITS = 18;
const INTEGER_DIGITS: Partial<Record<SqlType, number>> = { tinyint: 3, smallint: 5, int: 10, bigint: 20 };

/** The decimal type that holds every value of an exact type. */
export const decimalFor = (type: SqlType): DecimalType =>
  isDecimal(type) ? type : decimal(INTEGER_DIGITS[type] ?? 1, 0);

export function digits(type: SqlType) {
  const { precision, scale } = digitsOf(decimalFor(type));
  return { precision, scale, whole: precision - scale };
}

export const bounded = (precision: number, scale: number) =>
  decimal(Math.min(precision, MAX_PRECISION), Math.min(scale, MAX_PRECISION));

/** Spark's rule past 38 digits: give up decimals to keep the whole part, but keep six of them. */
function adjusted({ whole, scale }: { whole: number; scale: number }): DecimalType {
  if (whole + scale <= MAX_PRECISION) return decimal(whole + scale, scale);
  return decimal(MAX_PRECISION, Math.max(MAX_PRECISION - whole, Math.min(scale, 6)));
}

export type DecimalOperator = '+' | '-' | '*' | '/' | '%';

function exactDigits(operator: DecimalOperator, left: SqlType, right: SqlType) {
  const [a, b] = [digits(left), digits(right)];
  if (operator === '*') return { whole: a.whole + b.whole + 1, scale: a.scale + b.scale };
  if (operator === '/') return { whole: a.whole + b.scale, scale: Math.max(6, a.scale + b.precision + 1) };
  const whole = operator === '%' ? Math.min(a.whole, b.whole) : Math.max(a.whole, b.whole) + 1;
  return { whole, scale: Math.max(a.scale, b.scale) };
}

export const decimalResult = (operator: DecimalOperator, left: SqlType, right: SqlType) =>
  adjusted(exactDigits(operator, left, right));

export const canOverflow = (operator: DecimalOperator, left: SqlType, right: SqlType) =>
  exactDigits(operator, left, right).whole > digits(decimalResult(operator, left, right)).whole;

export type Typed = Readonly<{ type: SqlType; toString(): string }>;
export const typed = (sql: Sql, type: SqlType): Typed => ({ type, toString: () => `${sql}` });

export const powerOfTen = (exponent: number, storage = 'HUGEINT') => `'${10n ** BigInt(exponent)}'::${storage}`;

/** The value's digits as an integer, without the point. */
export function unscaled(value: Typed, storage = 'HUGEINT'): string {
  const { precision, scale } = digits(value.type);
  if (scale === 0) return `CAST(${value} AS ${storage})`;
  const shifted =
    precision + scale < NARROW_DIGITS
      ? `${value} * ${powerOfTen(scale, decimal(scale + 1, 0))}`
      : `replace(CAST(${value} AS VARCHAR), '.', '')`;
  return `CAST(${shifted} AS ${storage})`;
}

/** The inverse of `unscaled`. Gives NULL for an integer with too many digits. */
export function scaled(integer: Sql, type: SqlType): string {
  const { precision, scale } = digits(type);
  if (scale === 0) return tryAs(integer, type);
  const unit = `'${pointed(1n, scale)}'::${decimal(scale, scale)}`;
  return as(`${tryAs(integer, decimal(precision, 0))} * ${unit}`, type);
}

/** Rounds half away from zero. The divisor is not zero. */
const roundedQuotient = (dividend: string, divisor: string) =>
  shareAll(
    [dividend, divisor],
    ([n, d]) =>
      `(${n} // ${d} + CASE WHEN abs(${n} % ${d}) >= abs(${d}) - abs(${n} % ${d}) THEN sign(${n}) * sign(${d}) ELSE 0 END)`,
  );

/**
 * `floor(a * m / d)` for positive numbers whose product passes 128 bits, by long multiplication over the bits of `m`.
 * The remainder stays below `d`, so no step passes three times `d`. The caller makes sure that the quotient fits,
 * unless it asks only for the remainder.
 */
function multiplyDivide(a: string, bitsOfM: string, d: string, part: 'q' | 'r' = 'q'): string {
  const state = (quotient: string, remainder: string) => `{q: ${quotient}, r: ${remainder}}`;
  const [zero, big] = ['0::UHUGEINT', (n: string) => `CAST(${n} AS UHUGEINT)`];
  const addends = each(
    `string_split(${bitsOfM}, '')`,
    (bit) =>
      `CASE WHEN ${bit} = '1' THEN ${state(big(`${a} // ${d}`), big(`${a} % ${d}`))} ELSE ${state(zero, zero)} END`,
  );
  const folded = reduce(addends, state(zero, zero), (sum, next) => {
    const remainder = `(${sum}.r + ${sum}.r + ${next}.r)`;
    const quotient = part === 'q' ? `${sum}.q + ${sum}.q + ${next}.q + ${remainder} // ${big(d)}` : zero;
    return state(quotient, `${remainder} % ${big(d)}`);
  });
  return `(${folded}).${part}`;
}

/** Divides the digits of `a`, times `factor`, by those of `b`, ignoring signs. */
const scaledDivision = (a: Typed, factor: bigint, b: Typed, part?: 'r') =>
  bind(`abs(${unscaled(a)})`, (n) =>
    bind(`abs(${unscaled(b)})`, (d) => multiplyDivide(n, `'${factor.toString(2)}'`, d, part)),
  );

/** Rounds half up, given the floor of twice the value. */
const halved = (doubled: string) => `TRY_CAST((${doubled} + 1::UHUGEINT) // 2::UHUGEINT AS HUGEINT)`;

/** Chooses by an estimate: `fast` while its integers fit 38 digits, then `slow` while the result might. */
const bySize = (estimate: string, fastBelow: number, fast: string, type: SqlType, slow: string) =>
  `CASE WHEN ${estimate} < ${0.99 * 10 ** fastBelow}::DOUBLE THEN ${fast} WHEN ${estimate} < ${1.01 * 10 ** digits(type).whole}::DOUBLE THEN ${slow} END`;

const magnitude = (value: Typed) => `abs(${as(`${value}`, 'double')})`;
const widened = (value: Typed, precision: number) =>
  as(`${value}`, decimal(Math.max(precision, digits(value.type).precision), digits(value.type).scale));

/** Each of these gives NULL on overflow. */
function product(a: Typed, b: Typed, type: SqlType): string {
  const { whole, scale } = exactDigits('*', a.type, b.type);
  const left = whole + scale > NARROW_DIGITS ? widened(a, NARROW_DIGITS + 1) : a;
  const plain = as(`${left} * ${b}`, type);
  if (whole + scale <= MAX_PRECISION + 1) return plain;
  const dropped = scale - digits(type).scale;
  // 10^39 does not fit, so its last factor of ten is taken out afterwards.
  const [divisor, rest] = dropped > MAX_PRECISION ? [powerOfTen(dropped - 1), 10] : [powerOfTen(dropped), 1];
  const doubled = bind(`abs(${unscaled(a)})`, (n) => multiplyDivide(n, `bin(abs(${unscaled(b)})) || '0'`, divisor));
  const slow = scaled(`sign(${a}) * sign(${b}) * ${halved(`${doubled} // ${rest}::UHUGEINT`)}`, type);
  const estimate = `${magnitude(a)} * ${magnitude(b)}`;
  return bySize(estimate, MAX_PRECISION - scale, scale > MAX_PRECISION ? slow : plain, type, slow);
}

/** Digits per step of a long division in 64 bits, which is also the most that its divisor may have. */
const STEP = 9;

/** `a / b` rounded half up to any decimal type. The divisor is not zero. DuckDB's 128-bit division is slow. */
export function quotient(a: Typed, b: Typed, type: SqlType): string {
  const shift = digits(type).scale + digits(b.type).scale - digits(a.type).scale;
  const general = generalQuotient(a, b, type);
  if (shift < 0 || shift > 3 * STEP || digits(a.type).precision + shift <= NARROW_DIGITS) return general;
  // A double holds up to 15 digits exactly.
  const [n, d] = [a, b].map((value) => `${magnitude(value)} * 1e${digits(value.type).scale}`);
  const small = bind(`[${as(`${n}`, 'bigint')}, ${as(`${d}`, 'bigint')}]`, (pair) => {
    const divisor = `${pair}[2]`;
    let [result, rest] = [`CAST(${pair}[1] // ${divisor} AS HUGEINT)`, `${pair}[1] % ${divisor}`];
    for (let left = shift; left > 0; left -= STEP) {
      const factor = 10 ** Math.min(left, STEP);
      [result, rest] = [
        `(${result} * ${factor} + ${rest} * ${factor} // ${divisor})`,
        `${rest} * ${factor} % ${divisor}`,
      ];
    }
    return `${result} + ${as(`${rest} * 2 >= ${divisor}`, 'int')}`;
  });
  const isSmall = `${n} < 1e${Math.min(14, MAX_PRECISION - 1 - shift)} AND ${d} < 1e${STEP}`;
  return `CASE WHEN ${isSmall} THEN ${scaled(`(${small}) * (sign(${a}) * sign(${b}))`, type)} ELSE ${general} END`;
}

function generalQuotient(a: Typed, b: Typed, type: SqlType): string {
  const shift = digits(type).scale + digits(b.type).scale - digits(a.type).scale;
  const needed = Math.max(digits(a.type).precision + shift, digits(b.type).precision);
  const storage = needed <= NARROW_DIGITS ? 'BIGINT' : 'HUGEINT';
  const sign = `sign(${a}) * sign(${b})`;
  const wide = (factor: bigint) => scaledDivision(a, factor, b);
  if (shift < 0) return scaled(`${sign} * ${halved(`${wide(2n)} // ${powerOfTen(-shift, 'UHUGEINT')}`)}`, type);
  const fast = () => roundedQuotient(`(${unscaled(a, storage)} * ${powerOfTen(shift, storage)})`, unscaled(b, storage));
  if (needed <= MAX_PRECISION) return scaled(fast(), type);
  const fits = `${magnitude(a)} < ${10 ** (MAX_PRECISION - shift - digits(a.type).scale)}::DOUBLE`;
  const mightFit = `${magnitude(a)} / ${magnitude(b)} < ${1.01 * 10 ** digits(type).whole}::DOUBLE`;
  const slow = `WHEN ${mightFit} THEN ${sign} * ${halved(wide(2n * 10n ** BigInt(shift)))}`;
  return scaled(`CASE ${shift <= MAX_PRECISION ? `WHEN ${fits} THEN ${fast()} ` : ''}${slow} END`, type);
}

function sum(a: Typed, b: Typed, type: SqlType, operator: '+' | '-'): string {
  const { whole, scale } = exactDigits(operator, a.type, b.type);
  const common = decimal(Math.min(whole + scale, MAX_PRECISION), scale);
  const plain = as(`${as(`${a}`, common)} ${operator} ${as(`${b}`, common)}`, type);
  if (whole + scale <= MAX_PRECISION) return plain;
  // Whole parts and fractions are added apart, since together they may pass 38 digits before rounding.
  const kept = digits(type).scale;
  const wholeOf = (value: Typed) => `CAST(trunc(${value}) AS HUGEINT)`;
  const fractionOf = (value: Typed) =>
    `CAST(rpad(split_part(CAST(${value} AS VARCHAR), '.', 2), ${scale + 1}, '0')[:${scale}] || '' AS HUGEINT) * sign(${value})`;
  const fractions = scale === 0 ? '0::HUGEINT' : `(${fractionOf(a)} ${operator} ${fractionOf(b)})`;
  const slow = bind(`(${wholeOf(a)} ${operator} ${wholeOf(b)})`, (units) =>
    bind(fractions, (fraction) => {
      // One unit is lent to the fraction, which then has the sign of the whole sum and so rounds the right way.
      const lent = `CASE WHEN sign(${units}) = -sign(${fraction}) THEN sign(${units}) * least(abs(${units}), 2) ELSE 0 END`;
      const rounded = roundedQuotient(`(${fraction} + ${lent} * ${powerOfTen(scale)})`, powerOfTen(scale - kept));
      return scaled(`(${units} - ${lent}) * ${powerOfTen(kept)} + ${rounded}`, type);
    }),
  );
  const fits = `${magnitude(a)} + ${magnitude(b)} < ${0.99 * 10 ** (MAX_PRECISION - scale)}::DOUBLE`;
  const estimate = `abs(${as(`${a}`, 'double')} ${operator} ${as(`${b}`, 'double')})`;
  return `CASE WHEN ${fits} THEN ${plain} WHEN ${estimate} < ${1.01 * 10 ** digits(type).whole}::DOUBLE THEN ${slow} END`;
}

/** DuckDB would use doubles where the two cannot be aligned within 38 digits. */
function remainder(a: Typed, b: Typed, type: SqlType): string {
  const [x, y] = [digits(a.type), digits(b.type)];
  const [whole, scale] = [Math.max(x.whole, y.whole), Math.max(x.scale, y.scale)];
  const common = bounded(whole + scale, scale);
  const plain = as(`${tryAs(`${a}`, common)} % ${tryAs(`${b}`, common)}`, type);
  if (whole + scale <= MAX_PRECISION) return plain;
  // The operand with fewer decimals is the one that may not fit. If that is the divisor, it is the larger.
  if (x.scale > y.scale) return `coalesce(${plain}, CASE WHEN ${b} IS NOT NULL THEN ${as(`${a}`, type)} END)`;
  const rest = scaledDivision(a, 10n ** BigInt(y.scale - x.scale), b, 'r');
  return `coalesce(${plain}, ${scaled(`sign(${a}) * CAST(${rest} AS HUGEINT)`, type)})`;
}

/** `a / b` without its fraction, or NULL if that is no bigint. The divisor is not zero. */
export function wholeQuotient(a: Typed, b: Typed): string {
  const shift = digits(b.type).scale - digits(a.type).scale;
  if (shift <= 0) return tryAs(`${unscaled(a)} // ${powerOfTen(-shift)} // ${unscaled(b)}`, 'bigint');
  if (digits(a.type).precision + shift <= MAX_PRECISION)
    return tryAs(`${unscaled(a)} * ${powerOfTen(shift)} // ${unscaled(b)}`, 'bigint');
  const wide = `sign(${a}) * sign(${b}) * CAST(${scaledDivision(a, 10n ** BigInt(shift), b)} AS HUGEINT)`;
  return `CASE WHEN ${magnitude(a)} / ${magnitude(b)} < 1e19 THEN ${tryAs(wide, 'bigint')} END`;
}

/** Spark's exact arithmetic. Division and remainder need a divisor that is not zero. */
export function decimalArithmetic(operator: DecimalOperator, a: Typed, b: Typed, orNull = false): string {
  const type = decimalResult(operator, a.type, b.type);
  const value =
    operator === '+' || operator === '-'
      ? sum(a, b, type, operator)
      : { '*': product, '/': quotient, '%': remainder }[operator](a, b, type);
  if (orNull || !canOverflow(operator, a.type, b.type)) return value;
  return `coalesce(${value}, ${raise(`Overflow: {} ${operator} {} is out of range for ${type}.`, `${a}`, `${b}`)})`;
}

/** DuckDB's conversion is correctly rounded only while the digits and the power of ten are both exact doubles. */
export function decimalToDouble(value: Sql, type: SqlType): string {
  const { precision, scale } = digits(type);
  const viaText = (x: Sql) => as(as(x, 'string'), 'double');
  if (precision <= 15) return as(value, 'double');
  if (scale > 15) return viaText(value);
  return share(
    value,
    (x) => `CASE WHEN abs(${as(x, 'double')}) < 1e${15 - scale} THEN ${as(x, 'double')} ELSE ${viaText(x)} END`,
  );
}

export const bitsOf = (type: IntegerType) => 8 << INTEGER_TYPES.indexOf(type);
