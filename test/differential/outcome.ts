import type { Cell, Row } from '../../src/core/types.ts';

export type Outcome = { types: string[]; rows: Row[] } | { error: string; code: string };

/** Doubles may differ by this share, which covers maths libraries and the order of a sum. */
export function sameCell(a: Cell, b: Cell, type: string, tolerance = 1e-9): boolean {
  if (Array.isArray(a) && Array.isArray(b)) {
    return a.length === b.length && a.every((item, i) => sameCell(item, b[i], type, tolerance));
  }
  if (typeof a !== 'number' || typeof b !== 'number' || !/double|float/.test(type)) return a === b;
  return Math.abs(a - b) <= tolerance * Math.max(Math.abs(a), Math.abs(b));
}

/** Sums that cancel leave noise that no share of the result covers. */
const closeCell = (a: Cell, b: Cell, type: string) =>
  sameCell(a, b, type) ||
  (type === 'double' && typeof a === 'number' && typeof b === 'number' && Math.abs(a - b) < 1e-9);

/** What is wrong with a result, or undefined. */
export function difference(expected: Outcome, actual: Outcome, ordered: boolean): string | undefined {
  if ('error' in expected) return 'error' in actual ? undefined : `Spark fails: ${expected.error}`;
  if ('error' in actual) return `fails: ${actual.error}`;
  if (`${expected.types}` !== `${actual.types}`) return `types ${actual.types}, but Spark has ${expected.types}`;
  const same = (a: Row, b: Row) => a.every((cell, i) => closeCell(cell, b[i], expected.types[i]));
  const unmatched = [...actual.rows];
  for (const row of expected.rows) {
    const at = (ordered ? unmatched.slice(0, 1) : unmatched).findIndex((candidate) => same(row, candidate));
    if (at < 0) {
      const others = unmatched.filter((candidate) => ordered || !expected.rows.some((other) => same(other, candidate)));
      return `lacks ${JSON.stringify(row)} of ${expected.rows.length} rows; has ${JSON.stringify(others[0])} of ${actual.rows.length}`;
    }
    unmatched.splice(at, 1);
  }
  return unmatched.length > 0
    ? `has ${unmatched.length} extra rows, such as ${JSON.stringify(unmatched[0])}`
    : undefined;
}
