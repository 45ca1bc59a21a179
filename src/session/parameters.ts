import { InputError } from '../core/errors.ts';
import { type Literal, literal } from '../plan/expr.ts';

/** A whole number is an `int`, or a `bigint` if it needs one; any other number is a `double`; a Date is a `timestamp`. */
export type ParameterValue = null | boolean | number | bigint | string | Date;
export type Parameters = Readonly<Record<string, ParameterValue>>;

export const literalsOf = (parameters: Parameters = {}): Record<string, Literal> =>
  Object.fromEntries(Object.entries(parameters).map(([name, value]) => [name, literalOf(name, value)]));

function literalOf(name: string, value: ParameterValue): Literal {
  if (value === null) return literal(null, 'void');
  if (typeof value === 'boolean') return literal(value, 'boolean');
  if (typeof value === 'string') return literal(value, 'string');
  if (typeof value === 'number') {
    if (!Number.isSafeInteger(value)) return literal(value, 'double');
    return literal(value, (value | 0) === value ? 'int' : 'bigint');
  }
  if (typeof value === 'bigint' && BigInt.asIntN(64, value) === value) return literal(value, 'bigint');
  if (value instanceof Date && value.getUTCFullYear() >= 1 && value.getUTCFullYear() <= 9999) {
    return literal(
      value
        .toISOString()
        .replace('T', ' ')
        .replace(/\.?0*Z$/, ''),
      'timestamp',
    );
  }
  throw new InputError({
    code: 'bad-parameter',
    message: `Parameter :${name} has a value that SQL cannot hold.`,
    hint: 'Give null, a boolean, a number, a 64-bit bigint, a string, or a Date in the years 1 to 9999.',
  });
}
