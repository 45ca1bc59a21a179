import { estimate, splitAggregate } from '../../optimizer/index.ts';
import type { Column } from '../../plan/expr.ts';
import type { Aggregate, Plan } from '../../plan/plan.ts';
import { columnMakerAfter, scansOf, transformUp } from '../../plan/walk.ts';
import { readingOf } from '../../tables/index.ts';
import { deferralsIn } from './convert-late.ts';

/** The groups are grouped again, which must cost little. */
const LEAST_ROWS_PER_GROUP = 50;
const LEAST_ROWS = 100_000;

/**
 * Splits each aggregate that has few groups by keys read from text. The first half, which is among `partials`, may then
 * group by the text, so that a key is converted once for each group. The second merges spellings such as `7` and `07`.
 */
export function groupAsText(plan: Plan): Readonly<{ plan: Plan; partials: ReadonlySet<Plan> }> {
  const newColumn = columnMakerAfter(plan);
  const partials = new Set<Plan>();
  const split = (node: Plan) => {
    const halves = node.kind === 'aggregate' && gains(node) && splitAggregate(node, newColumn);
    if (!halves) return node;
    const partial = halves.partial(node.input);
    partials.add(partial);
    return halves.finish(halves.merge(partial));
  };
  return { plan: transformUp(plan, split), partials };
}

const gains = (aggregate: Aggregate) =>
  hasFewGroups(aggregate) && deferralsIn(aggregate, new Set([aggregate])).some(({ at }) => at === aggregate);

/** Whether the samples of its tables show that many rows make few groups. */
export function hasFewGroups({ input, keys }: Aggregate): boolean {
  const { rows } = estimate(input);
  if (rows < LEAST_ROWS) return false;
  const scans = scansOf(input);
  const valuesOf = (key: Column) => Math.min(...scans.map((scan) => readingOf(scan, key)?.distinct ?? Infinity));
  const groups = keys.reduce((product, key) => product * valuesOf(key), 1);
  return groups * LEAST_ROWS_PER_GROUP <= rows;
}
