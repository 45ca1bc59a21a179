import { sortKeySql } from '../../functions/index.ts';
import { aliasOf } from '../../plan/expr.ts';
import type { Query, SortKey } from '../../plan/plan.ts';
import { orderOf } from '../../plan/walk.ts';
import { allPositions, coarse, exactOf } from './difference.ts';
import type { Probe } from './probe.ts';
import type { Bench, Side } from './side.ts';

/** The leading ORDER BY keys that the result shows, as SQL over a side's columns. */
function visibleKeys(query: Query): string[] {
  const positionOf = ({ column }: SortKey) => query.outputs.findIndex((output) => output.column.id === column.id);
  const keys = orderOf(query);
  const hiddenAt = keys.findIndex((key) => positionOf(key) < 0);
  return (hiddenAt < 0 ? keys : keys.slice(0, hiddenAt)).map((key) =>
    sortKeySql(key).replace(aliasOf(key.column), `c${positionOf(key)}`),
  );
}

/** The first row, from 1, that is out of place by the keys that the result shows. Tied rows may come in any order. */
export async function firstUnsortedRow(
  { workspace }: Bench,
  query: Query,
  { table }: Side,
): Promise<number | undefined> {
  const keys = visibleKeys(query);
  if (keys.length === 0) return undefined;
  const places = `SELECT rowid - min(rowid) OVER () + 1 AS given, row_number() OVER (ORDER BY ${keys.join(', ')}, rowid) AS due FROM ${table}`;
  return (await workspace.count(`SELECT min(given) FROM (${places}) WHERE given <> due`)) || undefined;
}

export const hasHiddenKeys = (query: Query) => visibleKeys(query).length < orderOf(query).length;

/** The first row, from 1, at which two equal multisets differ by more than the order of rows that tie on all keys. */
export async function firstMisplacedRow(
  bench: Bench,
  { plan }: Query,
  probe: Probe,
  a: Side,
  b: Side,
): Promise<number | undefined> {
  const exact = exactOf(bench, allPositions(bench)).map((i) => `c${i}`);
  if (plan.kind !== 'sort') return undefined;
  const shown = exact.length > 0 ? exact : allPositions(bench).map((i) => coarse(`c${i}`));
  const ties = `SELECT tie_first, row_number() OVER (ORDER BY tie_first) - ${plan.offset} AS place FROM (${probe.placed(plan.input, [], plan.keys)})`;
  const rowsOf = ({ table }: Side) =>
    `SELECT tie_first, ${shown.join(', ')} FROM ties JOIN (SELECT *, row_number() OVER (ORDER BY rowid) AS place FROM ${table}) USING (place)`;
  const first = `SELECT min(tie_first) FROM (${rowsOf(a)} EXCEPT ALL ${rowsOf(b)})`;
  const place = await bench.workspace.count(`WITH ties AS MATERIALIZED (${ties}) ${first}`);
  return place ? Math.max(1, place - plan.offset) : undefined;
}
