import { type Column, columnsIn, conjuncts, type Expr } from '../plan/expr.ts';
import type { Join, Plan, Scan } from '../plan/plan.ts';
import { inputsOf, outputOf } from '../plan/walk.ts';

/** Files have no statistics, so `domain`, the most values that a column can have, is its table's row count. */
type ColumnStats = Readonly<{ domain: number; width: number }>;
type Stats = Readonly<{ rows: number; columns: ReadonlyMap<number, ColumnStats> }>;

const FIXED_WIDTH = 8;
const COMPUTED_TEXT_WIDTH = 24;
const ROWS_PER_GROUP = 4;
const ELEMENTS_PER_ARRAY = 5;

/** A guess at the size of a plan's output. */
export function estimate(plan: Plan): { rows: number; bytes: number } {
  const { rows, columns } = statsOf(plan);
  const width = outputOf(plan).reduce((sum, { id }) => sum + (columns.get(id)?.width ?? FIXED_WIDTH), 0);
  return { rows: Math.ceil(rows), bytes: Math.ceil(rows * Math.max(width, 1)) };
}

export const rowsOf = (plan: Plan) => statsOf(plan).rows;

export function domainOf(expr: Expr, plan: Plan): number {
  const { columns } = statsOf(plan);
  return Math.max(1, ...columnsIn(expr).map(({ id }) => columns.get(id)?.domain ?? 1));
}

/** The share of rows that a predicate keeps. */
export function selectivity(predicate: Expr): number {
  if (predicate.kind !== 'call') return 0.5;
  const { name, args } = predicate;
  if (name === 'and') return args.reduce((share, arg) => share * selectivity(arg), 1);
  if (name === 'or') return 1 - args.reduce((share, arg) => share * (1 - selectivity(arg)), 1);
  if (name === 'not') return 1 - selectivity(args[0] as Expr);
  if (name === 'in') return Math.min(0.8, 0.1 * (args.length - 1));
  if (name === '<>' || name === 'isnotnull') return 0.9;
  return /^[<>]=?$/.test(name) ? 0.4 : 0.1;
}

/** An inner join's size, given each key's domain. Several keys together are taken to be a key of the smaller table. */
export function joinRows(left: number, right: number, domains: readonly number[], smallerTable: number): number {
  const combined = domains.reduce((product, domain) => product * domain, 1);
  return Math.min(1e30, (left * right) / Math.max(1, ...domains, Math.min(combined, smallerTable)));
}

const known = new WeakMap<Plan, Stats>();

function statsOf(plan: Plan): Stats {
  let stats = known.get(plan);
  if (!stats) {
    const rows = Math.max(1, countRows(plan));
    const inherited = inputsOf(plan).map((input) => statsOf(input).columns);
    const fresh = (column: Column) => ({
      domain: rows,
      width: column.type === 'string' ? textWidth(plan) : FIXED_WIDTH,
    });
    const find = (column: Column) =>
      inherited.find((columns) => columns.has(column.id))?.get(column.id) ?? fresh(column);
    stats = { rows, columns: new Map(outputOf(plan).map((column) => [column.id, find(column)])) };
    known.set(plan, stats);
  }
  return stats;
}

const textWidth = (plan: Plan) => (plan.kind === 'scan' ? scannedTextWidth(plan) : COMPUTED_TEXT_WIDTH);

function scannedTextWidth({ table: { columns, bytes, rows } }: Scan): number {
  const texts = columns.filter(({ type }) => type === 'string').length;
  return Math.max(FIXED_WIDTH, (bytes / Math.max(1, rows) - (columns.length - texts) * FIXED_WIDTH) / texts);
}

function countRows(plan: Plan): number {
  switch (plan.kind) {
    case 'scan':
      return plan.table.rows;
    case 'values':
      return plan.rows.length;
    case 'filter':
      return rowsOf(plan.input) * selectivity(plan.predicate);
    case 'project':
    case 'window':
      return rowsOf(plan.input);
    case 'aggregate': {
      const combinations = plan.keys.reduce((product, key) => product * domainOf(key, plan.input), 1);
      return Math.min(combinations, rowsOf(plan.input) / ROWS_PER_GROUP);
    }
    case 'join':
      return countJoinRows(plan);
    case 'union':
      return inputsOf(plan).reduce((sum, input) => sum + rowsOf(input), 0);
    case 'explode':
      return rowsOf(plan.input) * ELEMENTS_PER_ARRAY;
    case 'sort':
      return Math.min(rowsOf(plan.input), plan.limit ?? Infinity);
  }
}

function countJoinRows({ type, left, right, keys, condition }: Join): number {
  const [leftRows, rightRows] = [rowsOf(left), rowsOf(right)];
  const domains = keys.map((key) => Math.min(domainOf(key.left, left), domainOf(key.right, right)));
  const tests = conjuncts(condition);
  // Before keys are extracted, an equality in the condition is one.
  const equalities = tests.filter((test) => test.kind === 'call' && /^(=|<=>)$/.test(test.name));
  domains.push(...equalities.map((test) => Math.min(domainOf(test, left), domainOf(test, right))));
  const share = tests.filter((test) => !equalities.includes(test)).reduce((kept, test) => kept * selectivity(test), 1);
  const matches = joinRows(leftRows, rightRows, domains, Math.max(0, ...domains)) * share;
  if (type === 'inner') return matches;
  if (type === 'semi') return Math.min(leftRows, matches);
  if (type === 'anti') return leftRows / 2;
  return Math.max(matches, type === 'left' ? leftRows : leftRows + rightRows);
}
