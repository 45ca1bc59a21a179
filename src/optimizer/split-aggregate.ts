import { splitMeasure } from '../functions/index.ts';
import { passThrough } from '../plan/build.ts';
import type { NewColumn } from '../plan/expr.ts';
import type { Aggregate, Measure, Plan } from '../plan/plan.ts';

/** An aggregate as it is computed over part of the rows, as those results are merged, and its values from that. */
export type SplitAggregate = Readonly<{
  partial: (input: Plan) => Aggregate;
  merge: (input: Plan) => Plan;
  finish: (input: Plan) => Plan;
}>;

/**
 * Undefined if a measure needs all its rows at once. `isPartitioned` says that equal arguments of a DISTINCT measure
 * are in one part.
 */
export function splitAggregate(
  { keys, measures }: Aggregate,
  newColumn: NewColumn,
  isPartitioned = false,
): SplitAggregate | undefined {
  const [partials, merges, items] = [[] as Measure[], [] as Measure[], keys.map(passThrough)];
  for (const measure of measures) {
    const split = splitMeasure(isPartitioned ? { ...measure, distinct: false } : measure, newColumn);
    if (!split) return undefined;
    partials.push(...split.partials.map((partial) => (measure.distinct ? { ...partial, distinct: true } : partial)));
    merges.push(...split.merges);
    items.push({ column: measure.column, expr: split.finish });
  }
  return {
    partial: (input) => ({ kind: 'aggregate', input, keys, measures: partials }),
    merge: (input) => ({ kind: 'aggregate', input, keys, measures: merges }),
    finish: (input) => (measures.length === 0 ? input : { kind: 'project', input, items }),
  };
}
