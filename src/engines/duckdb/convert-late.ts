// Checking a value's spelling costs more than finding it in its line, so a column stays text while rows are dropped.
import { estimate } from '../../optimizer/index.ts';
import { type Column, isAmong } from '../../plan/expr.ts';
import type { Plan, Scan } from '../../plan/plan.ts';
import { inputsOf, nodesOf, outputOf, scansOf, usesOf } from '../../plan/walk.ts';
import { convertedSql, deferrableColumns, scanSql } from '../../tables/index.ts';
import type { ReadNode, Tweaks } from './print.ts';

/** A conversion is put off only to where at most this share of the table's rows is expected. */
const MOST_KEPT = 0.5;

/** A column of `scan` that is converted in the output of `at`. */
type Deferral = Readonly<{ scan: Scan; column: Column; at: Plan }>;

/** What uses each node, and the aggregates that may group by text. */
type Paths = Readonly<{ parents: ReadonlyMap<Plan, readonly Plan[]>; partials: ReadonlySet<Plan> }>;

/** Reads a plan's tables, and converts each column where the fewest rows have it before it is first used. */
export function convertLate(
  plan: Plan,
  partials: Paths['partials'],
): Readonly<{ read: ReadNode; amend: NonNullable<Tweaks['amend']> }> {
  const parents = new Map<Plan, Plan[]>();
  for (const node of new Set(nodesOf(plan))) {
    for (const input of inputsOf(node)) parents.set(input, [...(parents.get(input) ?? []), node]);
  }
  const deferrals = [...new Set(scansOf(plan))].flatMap((scan) =>
    deferrableColumns(scan).flatMap((column): Deferral[] => {
      const at = cheapestPlace(scan, column, { parents, partials });
      return at ? [{ scan, column, at }] : [];
    }),
  );
  const columnsOf = (scan: Scan, among: readonly Deferral[]) =>
    among.flatMap((deferral) => (deferral.scan === scan ? deferral.column : []));
  return {
    read: (node) => (node.kind === 'scan' ? scanSql(node, columnsOf(node, deferrals)) : undefined),
    amend(node, select) {
      const due = deferrals.filter(({ at }) => at === node);
      return [...new Set(due.map(({ scan }) => scan))].reduce(
        (rows, scan) => convertedSql(scan, columnsOf(scan, due), rows, outputOf(node)),
        select,
      );
    },
  };
}

function cheapestPlace(scan: Scan, column: Column, { parents, partials }: Paths): Plan | undefined {
  let [place, fewest]: [Plan | undefined, number] = [undefined, estimate(scan).rows * MOST_KEPT];
  for (let node: Plan = scan; ; ) {
    const [parent, another]: readonly Plan[] = parents.get(node) ?? [];
    if (!parent || another || !isAmong(column, outputOf(parent))) return place;
    if (parent.kind === 'aggregate' && partials.has(parent))
      return isAmong(column, usesOf({ ...parent, keys: [] })) ? place : parent;
    if (!passesOn(parent, node) || isAmong(column, usesOf(parent))) return place;
    node = parent;
    const { rows } = estimate(node);
    if (node.kind !== 'project' && rows < fewest) [place, fewest] = [node, rows];
  }
}

/** Whether `node` passes on rows of `input` one by one, and pads none with NULL. */
const passesOn = (node: Plan, input: Plan) =>
  node.kind === 'join'
    ? node.type === 'inner' || (node.type !== 'full' && input === node.left)
    : node.kind === 'filter' || node.kind === 'project';
