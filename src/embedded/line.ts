import { duckdbString } from '../core/quote.ts';

/** A result's column as text, given the name of its value. NULL stands for no text. */
export type Cell = Readonly<{ column: number; sql: (value: string) => string }>;

/** How a row is written: cells, and the fixed text around them. */
export type Line = readonly (Cell | string)[];

/** The parts with `separator` between them. */
export const separated = (parts: readonly Line[], separator: string): Line =>
  parts.flatMap((part, i) => (i > 0 ? [separator, ...part] : part));

/** The line as a DuckDB expression, by default of columns `c0`, `c1`, ... */
export function lineSql(line: Line, nameOf = (column: number) => `c${column}`): string {
  const parts = line.map((part) => (typeof part === 'string' ? duckdbString(part) : part.sql(nameOf(part.column))));
  return `concat(${parts.join(', ')})`;
}
