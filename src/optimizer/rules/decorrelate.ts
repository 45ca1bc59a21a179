import { callFunction, emptyValue } from '../../functions/index.ts';
import { extend, filterBy, joinOn, passThrough } from '../../plan/build.ts';
import { allOf, type Column, conjuncts, idsOf, type NewColumn } from '../../plan/expr.ts';
import type { Aggregate, Join, Plan, Project } from '../../plan/plan.ts';
import { freeColumns, outputOf } from '../../plan/walk.ts';
import { inline } from '../inline.ts';
import { matches, unnest, unnestGroups } from '../unnest.ts';

/** Turns a join whose right input reads the left's columns, as a correlated subquery does, into an ordinary join. */
export function decorrelate(plan: Plan, newColumn: NewColumn): Plan {
  if (plan.kind !== 'join') return plan;
  const leftIds = idsOf(outputOf(plan.left));
  const outer = freeColumns(plan.right).filter(({ id }) => leftIds.has(id));
  if (outer.length === 0) return plan;
  const again = (join: Join) => decorrelate(join, newColumn);
  const { type, left, right, condition } = plan;

  // The cheap cases first: what stands at the top of the subquery moves into the join or above it.
  if (right.kind === 'filter')
    return again({ ...plan, right: right.input, condition: allOf([right.predicate, condition]) });
  if (right.kind === 'project' && type !== 'left') {
    const inlined = inline(condition, right);
    if (inlined) return projectAbove(again({ ...plan, right: right.input, condition: inlined }), plan, right);
  }
  const correlation = { outer, source: left, newColumn, decorrelate: again };
  if (type === 'inner' && right.kind === 'aggregate' && right.keys.length === 0) {
    const joinGroups = (aggregate: Aggregate) => {
      const grouped = unnestGroups(aggregate, correlation);
      return joinOn('left', left, grouped.plan, allOf(matches(outer, grouped)));
    };
    return filterBy(withEmptyGroups(right, newColumn, joinGroups), conjuncts(condition));
  }
  const unnested = unnest(right, correlation);
  return joinOn(type, left, unnested.plan, allOf([...matches(outer, unnested), condition]));
}

function projectAbove(joined: Plan, { type, left }: Join, { items }: Project): Plan {
  return type === 'inner'
    ? { kind: 'project', input: joined, items: [...outputOf(left).map(passThrough), ...items] }
    : joined;
}

/** Grouped by the outer columns, an aggregate has no row for an outer row without matches. Its count must still be 0. */
function withEmptyGroups(aggregate: Aggregate, newColumn: NewColumn, leftJoin: (aggregate: Aggregate) => Plan): Plan {
  const renamed = new Map<Column, Column>();
  const measures = aggregate.measures.map((measure) => {
    const empty = emptyValue(measure);
    if (empty.kind === 'literal' && empty.value === null) return measure;
    const column = newColumn(measure.column.name, measure.column.type);
    renamed.set(measure.column, column);
    return { ...measure, column };
  });
  const items = aggregate.measures.flatMap((measure) => {
    const column = renamed.get(measure.column);
    return column ? [{ column: measure.column, expr: callFunction('coalesce', [column, emptyValue(measure)]) }] : [];
  });
  return extend(leftJoin({ ...aggregate, measures }), items);
}
