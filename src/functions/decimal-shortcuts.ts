import { decimal, isDecimal, isInteger } from '../core/types.ts';
import { aliasOf, type Call, type Expr } from '../plan/expr.ts';
import { digits, NARROW_DIGITS } from './decimal.ts';
import { as } from './duckdb.ts';
import { duckdbLiteral } from './literals.ts';

const MAX_DEPTH = 4;
const MAX_SCALE = 12;

/** An expression in 64-bit decimals, and a double that no step of it exceeds, counted in that step's last digit. */
type Narrow = Readonly<{ value: string; bound: string }>;

function narrow(expr: Expr, depth: number): Narrow | undefined {
  if (expr.kind !== 'call') {
    const sql = expr.kind === 'column' ? aliasOf(expr) : duckdbLiteral(expr);
    const { precision, scale } = digits(expr.type);
    const value = as(sql, decimal(Math.min(precision, NARROW_DIGITS), scale));
    return scale > MAX_SCALE ? undefined : { value, bound: `(abs(${as(sql, 'double')}) + 1e-${scale})` };
  }
  const [left, right] = expr.args;
  if (expr.name === 'cast' && left && left.kind !== 'call' && isInteger(left.type)) {
    return digits(expr.type).scale === 0 && digits(expr.type).precision >= digits(left.type).precision
      ? narrow(left, depth)
      : undefined;
  }
  if (!['+', '-', '*'].includes(expr.name) || !left || !right || depth === MAX_DEPTH) return undefined;
  const scales = [left, right].map(({ type }) => digits(type).scale);
  const scale = expr.name === '*' ? scales.reduce((a, b) => a + b) : Math.max(...scales);
  const [a, b] = [narrow(left, depth + 1), narrow(right, depth + 1)];
  if (!a || !b || scale > MAX_SCALE || scale !== digits(expr.type).scale) return undefined;
  return {
    value: `(${a.value} ${expr.name} ${b.value})`,
    bound: `(${a.bound} ${expr.name === '*' ? '*' : '+'} ${b.bound})`,
  };
}

/**
 * Spark's result types are wide, and DuckDB is ten to fifty times slower in 128 bits. Sums and products of columns
 * therefore run in 64 bits in each row whose values are small enough, and as `general` in the others.
 */
export function inNarrowDecimals(call: Call, general: string): string {
  const fast = isDecimal(call.type) && digits(call.type).precision > NARROW_DIGITS ? narrow(call, 0) : undefined;
  if (!fast) return general;
  return `CASE WHEN ${fast.bound} < 0.9e${NARROW_DIGITS - digits(call.type).scale} THEN ${as(fast.value, call.type)} ELSE ${general} END`;
}
