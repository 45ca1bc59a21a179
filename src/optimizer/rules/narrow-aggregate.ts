import { joinOn } from '../../plan/build.ts';
import { type Column, conjuncts, isAmong, type NewColumn } from '../../plan/expr.ts';
import type { Join, Plan } from '../../plan/plan.ts';
import { copyOf, inputBytes, inputsOf, nodesOf, originOf, outputOf } from '../../plan/walk.ts';
import { domainOf, rowsOf } from '../estimate.ts';
import { equalityBetween, equals } from '../predicates.ts';
import { pushSemiJoin } from './push-semi-join.ts';

/** A source must have lost most of its table's rows, and be far cheaper to read again than the aggregate's input. */
const MOST_KEPT = 0.2;
const MOST_BYTES_SHARE = 0.25;
/** Below this, grouping every row costs less than another join. */
const LEAST_ROWS = 100_000;

/** A plan whose `column` has every value that some other column has. */
type Source = Readonly<{ plan: Plan; column: Column }>;

/**
 * Where an aggregate is joined by its key to a filtered table, as a correlated subquery often is, groups only the rows
 * whose key that table has.
 */
export function narrowAggregate(plan: Plan, newColumn: NewColumn): Plan {
  if (plan.kind !== 'join' || plan.type === 'full') return plan;
  for (const [side, other] of plan.type === 'inner' ? BOTH_WAYS : BOTH_WAYS.slice(0, 1)) {
    for (const { nullSafe, ...columns } of equalColumns(plan)) {
      const narrowed = underAggregate(plan[side], columns[side], (input, key) => {
        const sources = sourcesOf(plan[other], columns[other]).filter(isSelective);
        const cheap = sources.filter((source) => inputBytes(source.plan) <= inputBytes(input) * MOST_BYTES_SHARE);
        const [best] = cheap.sort((a, b) => rowsOf(a.plan) - rowsOf(b.plan));
        if (!best || rowsOf(input) < LEAST_ROWS) return undefined;
        const copy = copyOf(best.plan, newColumn);
        return pushSemiJoin(joinOn('semi', input, copy.plan, equals(key, copy.columnFor(best.column), nullSafe)));
      });
      if (narrowed) return { ...plan, [side]: narrowed };
    }
  }
  return plan;
}

/** Only a side whose unmatched rows are dropped may lose them early. */
const BOTH_WAYS = [
  ['right', 'left'],
  ['left', 'right'],
] as const;

function equalColumns({ left, right, condition }: Join) {
  return conjuncts(condition).flatMap((test) => {
    const equality = equalityBetween(test, outputOf(left), outputOf(right));
    return equality?.left.kind === 'column' && equality.right.kind === 'column'
      ? [{ left: equality.left, right: equality.right, nullSafe: equality.nullSafe }]
      : [];
  });
}

function underAggregate(plan: Plan, column: Column, change: (input: Plan, key: Column) => Plan | undefined) {
  const origin = originOf(plan, column);
  let input: Plan | undefined;
  if (plan.kind === 'aggregate' && isAmong(column, plan.keys)) input = change(plan.input, column);
  else if (origin && (plan.kind === 'project' || plan.kind === 'filter'))
    input = underAggregate(plan.input, origin, change);
  return input && ({ ...plan, input } as Plan);
}

function sourcesOf(plan: Plan, column: Column): Source[] {
  const origin = originOf(plan, column);
  const below = unpaddedInputs(plan).flatMap((input) =>
    origin && isAmong(origin, outputOf(input)) ? sourcesOf(input, origin) : [],
  );
  return [{ plan, column }, ...below, ...(plan.kind === 'join' ? sourcesAcross(plan, column) : [])];
}

function unpaddedInputs(plan: Plan): readonly Plan[] {
  if (plan.kind !== 'join' || plan.type === 'inner') return inputsOf(plan);
  return plan.type === 'full' ? [] : [plan.left];
}

/** A value that has passed a join is on its other side too. */
function sourcesAcross(join: Join, { id }: Column): Source[] {
  if (join.type !== 'inner' && join.type !== 'semi') return [];
  return BOTH_WAYS.flatMap(([side, other]) => {
    const equal = equalColumns(join).find((columns) => columns[side].id === id);
    return equal ? sourcesOf(join[other], equal[other]) : [];
  });
}

/** Computed a second time, a source must give the same rows, which a limit or an aggregate may not. */
const isSelective = ({ plan, column }: Source) =>
  nodesOf(plan).every(({ kind }) => /^(scan|filter|project|join)$/.test(kind)) &&
  rowsOf(plan) <= domainOf(column, plan) * MOST_KEPT;
