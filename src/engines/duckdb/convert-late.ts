// Checking a value's spelling costs more than finding it in its line, so a column stays text while rows are dropped.
import { isFloating } from '../../core/types.ts';
import { estimate } from '../../optimizer/index.ts';
import { type Column, isAmong } from '../../plan/expr.ts';
import type { Plan, Scan } from '../../plan/plan.ts';
import { inputsOf, nodesOf, outputOf, scansOf, usesOf } from '../../plan/walk.ts';
import { convertedSql, deferrableColumns } from '../../tables/index.ts';

/** A conversion is put off only to where at most this share of the table's rows is expected. */
const MOST_KEPT = 0.5;

/** A column of `scan` that is converted in the output of `at`. */
export type Deferral = Readonly<{ scan: Scan; column: Column; at: Plan }>;

/** What uses each node, and the aggregates that may group by text. */
type Paths = Readonly<{ parents: ReadonlyMap<Plan, readonly Plan[]>; partials: ReadonlySet<Plan> }>;

/** Puts each conversion where the fewest rows have the column before it is first used. */
export function deferralsIn(plan: Plan, partials: Paths['partials']): Deferral[] {
  const parents = new Map<Plan, Plan[]>();
  for (const node of new Set(nodesOf(plan))) {
    for (const input of inputsOf(node)) parents.set(input, [...(parents.get(input) ?? []), node]);
  }
  return [...new Set(scansOf(plan))].flatMap((scan) =>
    deferrableColumns(scan).flatMap(({ column, reading }): Deferral[] => {
      const at = cheapestPlace(scan, column, reading.inferred ?? false, { parents, partials });
      return at ? [{ scan, column, at }] : [];
    }),
  );
}

export const deferredOf = (scan: Scan, deferrals: readonly Deferral[]) =>
  deferrals.flatMap((deferral) => (deferral.scan === scan ? deferral.column : []));

/** For the printer: adds to a node's SELECT the conversions that are due there. */
export const converting = (deferrals: readonly Deferral[]) => (node: Plan, select: string) => {
  const due = deferrals.filter(({ at }) => at === node);
  return [...new Set(due.map(({ scan }) => scan))].reduce(
    (rows, scan) => convertedSql(scan, deferredOf(scan, due), rows, outputOf(node)),
    select,
  );
};

/** Any value may change a type that `isInferred`, and so the result, even if its row is dropped. All must be seen. */
function cheapestPlace(scan: Scan, column: Column, isInferred: boolean, { parents, partials }: Paths) {
  let [place, fewest]: [Plan | undefined, number] = [undefined, estimate(scan).rows * MOST_KEPT];
  for (let node: Plan = scan; ;) {
    const [parent, another]: readonly Plan[] = parents.get(node) ?? [];
    if (!parent || another || !isAmong(column, outputOf(parent))) return place;
    // The printer does arithmetic on a floating key.
    if (parent.kind === 'aggregate' && partials.has(parent))
      return isFloating(column.type) || isAmong(column, usesOf({ ...parent, keys: [] })) ? place : parent;
    if (!passesOn(parent, node) || isAmong(column, usesOf(parent))) return place;
    node = parent;
    if (node.kind === 'project') continue;
    if (isInferred) return place;
    const { rows } = estimate(node);
    if (rows < fewest) [place, fewest] = [node, rows];
  }
}

/** Whether `node` passes on rows of `input` one by one, and pads none with NULL. */
const passesOn = (node: Plan, input: Plan) =>
  node.kind === 'join'
    ? node.type === 'inner' || (node.type !== 'full' && input === node.left)
    : node.kind === 'filter' || node.kind === 'project';
