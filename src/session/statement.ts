import { InputError } from '../core/errors.ts';
import type { Settings, TableOptions } from '../core/settings.ts';
import { isFloating, parseType } from '../core/types.ts';
import { castTo } from '../functions/index.ts';
import { type Literal, literal } from '../plan/expr.ts';

/** A whole number is an `int`, or a `bigint` if it needs one; any other number is a `double`; a Date is a `timestamp`. */
export type Parameter = null | boolean | number | bigint | string | Date | TypedText;

/** Text that is read as a SQL type, such as `{ type: 'decimal(8,2)', value: '19.90' }`. */
export type TypedText = Readonly<{ type: string; value: string }>;

export type Statement = Readonly<{
  sql: string;
  /** Values for the query's `:name` markers. */
  parameters?: Readonly<Record<string, Parameter>>;
  /** Tables for this statement alone, beside those of the settings. */
  tables?: Readonly<Record<string, TableOptions>>;
}>;

export const asStatement = (statement: Statement | string): Statement =>
  typeof statement === 'string' ? { sql: statement } : statement;

/** Adds tables to the settings. Options given for a table of the same name, in any letter case, are kept beneath. */
export function withTables(settings: Settings, added: Settings['tables']): Settings {
  if (!added) return settings;
  const tables = new Map<string, readonly [string, TableOptions]>();
  for (const [name, options] of [...Object.entries(settings.tables ?? {}), ...Object.entries(added)]) {
    const earlier = tables.get(name.toLowerCase())?.[1];
    const types = earlier?.types && options.types && { types: { ...earlier.types, ...options.types } };
    tables.set(name.toLowerCase(), [name, { ...earlier, ...options, ...types }]);
  }
  return { ...settings, tables: Object.fromEntries(tables.values()) };
}

export const literalsOf = ({ parameters = {} }: Statement): Record<string, Literal> =>
  Object.fromEntries(Object.entries(parameters).map(([name, value]) => [name, literalOf(name, value)]));

function literalOf(name: string, value: Parameter): Literal {
  if (value === null) return literal(null, 'void');
  if (typeof value === 'boolean') return literal(value, 'boolean');
  if (typeof value === 'string') return literal(value, 'string');
  if (typeof value === 'number') {
    if (!Number.isSafeInteger(value)) return literal(value, 'double');
    return literal(value, (value | 0) === value ? 'int' : 'bigint');
  }
  if (typeof value === 'bigint' && BigInt.asIntN(64, value) === value) return literal(value, 'bigint');
  if (value instanceof Date && value.getUTCFullYear() >= 1 && value.getUTCFullYear() <= 9999) {
    return literal(value.toISOString().replace('T', ' ').replace(/\.?0*Z$/, ''), 'timestamp');
  }
  if (typeof value === 'object' && 'type' in value) return typedLiteral(name, value);
  throw new InputError({
    code: 'bad-parameter',
    message: `Parameter :${name} has a value that SQL cannot hold.`,
    hint: 'Give null, a boolean, a number, a 64-bit bigint, a string, or a Date in the years 1 to 9999.',
  });
}

function typedLiteral(name: string, { type: spelling, value }: TypedText): Literal {
  const type = parseType(spelling);
  if (type === 'boolean' && /^(true|false)$/i.test(value)) return literal(value.toLowerCase(), type);
  if (type && isFloating(type) && /^-?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?$/i.test(value)) return literal(Number(value), type);
  const converted = type && castTo(literal(value, 'string'), type);
  if (converted?.kind === 'literal') return converted;
  const fault = type ? `"${value}" is not a plainly written ${type}` : `there is no type "${spelling}"`;
  throw new InputError({ code: 'bad-parameter', message: `Parameter :${name} is wrong: ${fault}.` });
}
