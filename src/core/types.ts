export type IntegerType = 'tinyint' | 'smallint' | 'int' | 'bigint';
export type DecimalType = `decimal(${number},${number})`;
export type ArrayType = `array<${string}>`;
/** Counts months, or microseconds. Intervals take part in date arithmetic but are never a column of a result. */
export type IntervalType = 'interval month' | 'interval day' | 'interval second';

/** A type under Spark's name for it, so `===` compares types. `void` is the type of a bare NULL. */
export type SqlType =
  | 'void'
  | 'boolean'
  | IntegerType
  | 'float'
  | 'double'
  | DecimalType
  | 'string'
  | 'date'
  | 'timestamp'
  | ArrayType
  | IntervalType;

export type Field = Readonly<{ name: string; type: SqlType }>;

/**
 * A value as results show it. Decimals, integers past 2^53, NaN and infinities are strings; dates are `2020-01-31`
 * and timestamps `2020-01-31 23:59:59.25`.
 */
export type Cell = null | boolean | number | string | readonly Cell[];
export type Row = readonly Cell[];

export const MAX_PRECISION = 38;
/** Narrowest first. */
export const INTEGER_TYPES: readonly IntegerType[] = ['tinyint', 'smallint', 'int', 'bigint'];

export const decimal = (precision: number, scale: number): DecimalType => `decimal(${precision},${scale})`;
export const arrayOf = (element: SqlType): ArrayType => `array<${element}>`;
export const elementOf = (type: ArrayType) => type.slice('array<'.length, -1) as SqlType;

export const isInteger = (type: SqlType): type is IntegerType => INTEGER_TYPES.includes(type as IntegerType);
export const isDecimal = (type: SqlType): type is DecimalType => type.startsWith('decimal');
export const isFloating = (type: SqlType): type is 'float' | 'double' => type === 'float' || type === 'double';
export const isNumeric = (type: SqlType) => isInteger(type) || isDecimal(type) || isFloating(type);
export const isArray = (type: SqlType): type is ArrayType => type.startsWith('array');
export const isInterval = (type: SqlType): type is IntervalType => type.startsWith('interval');

export function digitsOf(type: DecimalType): { precision: number; scale: number } {
  const [precision = 0, scale = 0] = type.slice('decimal('.length, -1).split(',').map(Number);
  return { precision, scale };
}

const SPELLINGS = new Map<string, SqlType>(
  Object.entries({
    boolean: 'boolean',
    byte: 'tinyint',
    tinyint: 'tinyint',
    short: 'smallint',
    smallint: 'smallint',
    int: 'int',
    integer: 'int',
    long: 'bigint',
    bigint: 'bigint',
    float: 'float',
    real: 'float',
    double: 'double',
    string: 'string',
    date: 'date',
    timestamp: 'timestamp',
  } as const),
);

/** Reads a type as SQL (`BIGINT`, `decimal(12,2)`) or a Spark schema (`LongType`, `DecimalType(12,2)`) spells it. */
export function parseType(text: string): SqlType | undefined {
  const spelling = text
    .toLowerCase()
    .replace(/\s+/g, '')
    .replace(/type(\(\))?(?=\(|$)/, '');
  if (/^(var)?char\(\d+\)$/.test(spelling)) return 'string';
  const digits = /^(?:decimal|dec|numeric)(?:\((\d+)(?:,(\d+))?\))?$/.exec(spelling);
  if (!digits) return SPELLINGS.get(spelling);
  const [precision, scale] = [Number(digits[1] ?? 10), Number(digits[2] ?? 0)];
  return precision >= 1 && precision <= MAX_PRECISION && scale <= precision ? decimal(precision, scale) : undefined;
}
