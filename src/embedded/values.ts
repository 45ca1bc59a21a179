// How a value looks, as DuckDB expressions. Every format and the library's rows are built from these two.
import { elementOf, isArray, isDecimal, isFloating, type SqlType } from '../core/types.ts';
import { castSql } from '../functions/index.ts';
import { type Cell, type Line, separated } from './line.ts';

/** The value's text, or NULL. */
export function textSql(value: string, type: SqlType): string {
  if (isArray(type)) return `CASE WHEN ${value} IS NOT NULL THEN ${jsonOfValue(value, type)} END`;
  // The outer CASE hides the cast from the search for common subexpressions, as in `jsonSql`.
  if (type === 'date' || type === 'timestamp')
    return `CASE WHEN ${value} IS NOT NULL THEN ${castSql(value, type, 'string')} END`;
  if (!isFloating(type)) return castSql(value, type, 'string');
  // Spark's `1.0E7` is many times slower to print than these digits, which JSON can hold as they are.
  const special = `WHEN isnan(${value}) THEN 'NaN' WHEN ${value} > 0 THEN 'Infinity' WHEN ${value} < 0 THEN '-Infinity'`;
  return `CASE WHEN isfinite(${value}) THEN ${value}::VARCHAR ${special} END`;
}

/**
 * The value as JSON text; never NULL. DuckDB's search for common subexpressions passes over a CASE. Around these
 * expressions, `coalesce` would make it take time with the square of the number of columns.
 */
export const jsonSql = (value: string, type: SqlType) =>
  `CASE WHEN ${value} IS NULL THEN 'null' ELSE ${jsonOfValue(value, type)} END`;

function jsonOfValue(value: string, type: SqlType): string {
  if (isArray(type)) {
    const elements = `list_transform(${value}, lambda element: ${jsonSql('element', elementOf(type))})`;
    return `'[' || array_to_string(${elements}, ',') || ']'`;
  }
  const text = textSql(value, type);
  const quoted = `'"' || ${text} || '"'`;
  if (type === 'string') return `to_json(${value})::VARCHAR`;
  if (isDecimal(type) || type === 'date' || type === 'timestamp') return quoted;
  if (isFloating(type)) return `CASE WHEN isfinite(${value}) THEN ${value}::VARCHAR ELSE ${quoted} END`;
  if (type !== 'bigint') return text;
  const safe = Number.MAX_SAFE_INTEGER;
  return `CASE WHEN ${value} BETWEEN -${safe} AND ${safe} THEN ${text} ELSE ${quoted} END`;
}

export const jsonCell = (column: number, type: SqlType): Cell => ({ column, sql: (value) => jsonSql(value, type) });

/** A row as a JSON array. */
export function jsonArray(columns: readonly Readonly<{ type: SqlType }>[]): Line {
  const elements = columns.map(({ type }, i) => [jsonCell(i, type)]);
  return ['[', ...separated(elements, ','), ']'];
}
