import { keepColumns, ONE_ROW } from '../../plan/build.ts';
import { type Column, idsOf } from '../../plan/expr.ts';
import type { Plan } from '../../plan/plan.ts';
import { mapInputs, outputOf, readsOf } from '../../plan/walk.ts';
import { dropPlainProject } from './drop-plain-project.ts';

/** Nodes whose input an engine may have to shuffle or hold whole. */
const HOLDS_INPUT = new Set<Plan['kind']>(['join', 'window', 'sort', 'explode']);

/** Reads, computes and carries only what `needed` depends on. Runs last, since other rules rely on spare columns. */
export function pruneColumns(plan: Plan, needed: readonly Column[]): Plan {
  const node = dropUnused(plan, idsOf(needed));
  const passesInput = node.kind !== 'project' && node.kind !== 'aggregate' && node.kind !== 'union';
  const wanted = [...readsOf(node), ...(passesInput ? needed : [])];
  if (node.kind === 'window' && node.calls.length === 0) return pruneColumns(node.input, needed);
  if (node.kind === 'aggregate' && outputOf(node).length === 0) return ONE_ROW;
  const pruned = mapInputs(node, (input) => {
    const below = pruneColumns(input, wanted);
    return HOLDS_INPUT.has(node.kind) ? narrow(below, idsOf(wanted)) : below;
  });
  return dropPlainProject(pruned);
}

function narrow(plan: Plan, ids: ReadonlySet<number>): Plan {
  const columns = outputOf(plan);
  const kept = columns.filter(({ id }) => ids.has(id));
  return kept.length < columns.length ? keepColumns(plan, kept) : plan;
}

function dropUnused(plan: Plan, ids: ReadonlySet<number>): Plan {
  const used = <Item extends { column: Column }>(items: readonly Item[]) =>
    items.filter(({ column }) => ids.has(column.id));
  const pick = <T>(values: readonly T[], columns: readonly Column[]) =>
    values.filter((_, i) => ids.has((columns[i] as Column).id));
  switch (plan.kind) {
    case 'scan':
      return { ...plan, columns: used(plan.columns) };
    case 'values':
      return {
        ...plan,
        columns: pick(plan.columns, plan.columns),
        rows: plan.rows.map((row) => pick(row, plan.columns)),
      };
    case 'project':
      return { ...plan, items: used(plan.items) };
    case 'aggregate':
      return { ...plan, measures: used(plan.measures) };
    case 'window':
      return { ...plan, calls: used(plan.calls) };
    case 'union': {
      const branches = plan.branches.map((branch) => ({ ...branch, columns: pick(branch.columns, plan.columns) }));
      return { ...plan, columns: pick(plan.columns, plan.columns), branches };
    }
    default:
      return plan;
  }
}
