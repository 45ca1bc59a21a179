// Compares two results as multisets. All of it is SQL, so results larger than memory spill.
import type { Difference } from '../../core/report.ts';
import { isFloating } from '../../core/types.ts';
import { readRows, storeRows } from '../output/rows.ts';
import type { Bench, Side } from './side.ts';

const SAMPLE_ROWS = 5;
const SAMPLE_CHARACTERS = 2 ** 20;
const FLOAT_TOLERANCE = 1e-6;
const MAX_COLUMNS_LEFT_OUT = 50;

export type Match = Readonly<{
  /** Missing when the results are equal. */
  difference?: Difference;
  /** Whether some rows were equal only within the tolerance. */
  isNoisy: boolean;
}>;

const namesOf = (positions: readonly number[]) => positions.map((i) => `c${i}`);
export const allPositions = ({ columns }: Pick<Bench, 'columns'>) => columns.map((_, i) => i);
const floatingOf = ({ columns }: Bench, positions: readonly number[]) =>
  positions.filter((i) => isFloating(columns[i]?.type ?? 'void'));
export const exactOf = (bench: Bench, positions: readonly number[]) =>
  positions.filter((i) => floatingOf(bench, [i]).length === 0);

/** Seven digits of a number, on which values that differ by noise nearly always agree. */
export const coarse = (value: string) => `TRY_CAST(${value} AS FLOAT)`;

export async function matchSides(bench: Bench, a: Side, b: Side): Promise<Match> {
  const { inexact, unmatched } = await findUnmatched(bench, a, b, allPositions(bench));
  if (unmatched === 0) return { isNoisy: inexact > 0 };
  const difference: Difference = {
    between: [a.name, b.name],
    rowCounts: [a.rowCount, b.rowCount],
    only: [await rowsOnlyOn(bench, 1), await rowsOnlyOn(bench, -1)],
    columns: a.rowCount === b.rowCount ? await columnsAtFault(bench) : [],
  };
  return { difference, isNoisy: inexact > unmatched };
}

/** Whether the results are equal when only the columns at `positions` are looked at. */
export const agreeOn = async (bench: Bench, a: Side, b: Side, positions: readonly number[]) =>
  a.rowCount === b.rowCount &&
  (positions.length === 0 || (await findUnmatched(bench, a, b, positions)).unmatched === 0);

/** Leaves the rows without a partner in table `unmatched`, where `side` is 1 for those of `a` and -1 for those of `b`. */
async function findUnmatched(bench: Bench, a: Side, b: Side, positions: readonly number[]) {
  const list = namesOf(positions).join(', ');
  const both = `SELECT ${list}, 1 AS side FROM ${a.table} UNION ALL SELECT ${list}, -1 FROM ${b.table}`;
  const tallies = `SELECT ${list}, sum(side)::BIGINT AS surplus FROM (${both}) GROUP BY ${list} HAVING surplus <> 0`;
  const copies = `SELECT ${list}, sign(surplus) AS side, unnest(range(abs(surplus))) AS copy FROM (${tallies})`;
  const inexact = await storeRows(bench.workspace, 'unmatched', `SELECT * EXCLUDE (copy) FROM (${copies})`);
  const floating = floatingOf(bench, positions);
  const exact = namesOf(exactOf(bench, positions));
  let unmatched = inexact;
  // Pairing near neighbours first keeps one missing row from shifting every pair after it.
  for (const keys of floating.length > 0 ? [[...exact, ...namesOf(floating).map(coarse)], exact] : []) {
    if (unmatched > 0) unmatched = await dropNoisyPairs(bench, keys, floating);
  }
  return { inexact, unmatched };
}

/** Pairs the two sides' rows that have equal `keys`, in order, and drops the pairs whose numbers are close. */
function dropNoisyPairs(
  { workspace, columns, tolerance }: Bench,
  keys: readonly string[],
  floating: readonly number[],
) {
  const order = [...namesOf(floating).map(coarse), ...namesOf(floating)].join(', ');
  const place = `row_number() OVER (PARTITION BY ${['side', ...keys].join(', ')} ORDER BY ${order})`;
  const areClose = floating.map((i) => {
    const [x, y] = [`a.c${i}`, `b.c${i}`];
    const slack = `${columns[i]?.type === 'float' ? FLOAT_TOLERANCE : tolerance} * greatest(abs(${x}), abs(${y}))`;
    return `(${x} IS NOT DISTINCT FROM ${y} OR isfinite(${x}) AND isfinite(${y}) AND abs(${x} - ${y}) <= ${slack})`;
  });
  return storeRows(
    workspace,
    'unmatched',
    `WITH placed AS MATERIALIZED (SELECT *, row(${[place, ...keys].join(', ')})::VARCHAR AS pair FROM unmatched)
     SELECT * EXCLUDE (pair) FROM placed a
     ANTI JOIN placed b ON a.pair = b.pair AND a.side = -b.side AND ${areClose.join(' AND ')}`,
  );
}

async function rowsOnlyOn({ workspace, columns }: Bench, side: 1 | -1): Promise<Difference['only'][number]> {
  const rows = `FROM unmatched WHERE side = ${side}`;
  // Sorted, so that the two samples tend to show the same keys.
  const sample = await readRows(workspace, columns, `${rows} ORDER BY ALL LIMIT ${SAMPLE_ROWS}`, SAMPLE_CHARACTERS);
  return { count: await workspace.count(`SELECT count(*) ${rows}`), sample };
}

/** The columns whose values differ; or, if values have only changed rows, those without which the rows are equal. */
async function columnsAtFault(bench: Bench): Promise<string[]> {
  const { workspace, columns } = bench;
  const values = columns.map(({ type }, i) => (isFloating(type) ? coarse(`c${i}`) : `c${i}`));
  const differ = async (groups: readonly (readonly string[])[]) => {
    const tests = groups.map((group) => `sum(hash(row(${group.join(', ')})::VARCHAR)::HUGEINT * side) <> 0`);
    return (await workspace.rows(`SELECT ${tests.join(', ')} FROM unmatched`))[0] ?? [];
  };
  const named = (flags: readonly unknown[], wanted: boolean) =>
    columns.filter((_, i) => flags[i] === wanted).map(({ name }) => name);
  const alone = named(await differ(values.map((value) => [value])), true);
  if (alone.length > 0 || columns.length > MAX_COLUMNS_LEFT_OUT) return alone;
  const [rowsDiffer] = await differ([values]);
  // Otherwise the fault is in digits beyond the seventh.
  if (!rowsDiffer) return named(await differ(columns.map((_, i) => [`c${i}`])), true);
  return named(await differ(values.map((_, i) => values.toSpliced(i, 1))), false);
}
