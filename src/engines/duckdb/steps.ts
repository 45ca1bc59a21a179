// Cuts a plan that outgrows its memory into steps, which are computed and stored in turn.
import { deduplicatorOf, splitAggregate } from '../../optimizer/index.ts';
import { keepColumns } from '../../plan/build.ts';
import { type Column, uniqueColumns } from '../../plan/expr.ts';
import type { Aggregate, Plan } from '../../plan/plan.ts';
import { columnMakerAfter, inputsOf, outputOf, readsOf } from '../../plan/walk.ts';
import type { Views } from './print.ts';
import type { Fragment } from './row-files.ts';

/** The view from which a step with `groups` reads its input. */
export const SLICE = 'slice';

/** What a value takes in one of DuckDB's hash tables, roughly. */
export const BYTES_PER_CELL = 16;

/**
 * The input of an aggregate, which can be taken a slice of `key` at a time. The hash table holds a row for each value of
 * `grain`, or without that for each row. `rows` is an estimate, where counting them would be costly.
 */
export type Groups = Fragment & Readonly<{ key: readonly Column[]; grain?: readonly Column[]; rows?: number }>;
export type Step = Fragment & Readonly<{ name: string; groups?: Groups }>;

/** An aggregate, and the `first` to see its rows: itself, or a DISTINCT below it that keeps its keys. */
export type Grouping = Readonly<{ aggregate: Aggregate; first: Aggregate }>;

type Cutting = Readonly<{
  isCut: (node: Plan) => boolean;
  /** Projections that are cut too, each in one step with the aggregate below it. */
  grouped?: ReadonlyMap<Plan, Grouping>;
  print: (plan: Plan, views: Views) => string;
  rowsOf?: (plan: Plan) => number;
}>;

const groupingOf = (node: Plan): Grouping | undefined =>
  node.kind === 'aggregate' && node.keys.length > 0
    ? { aggregate: node, first: deduplicatorOf(node) ?? node }
    : undefined;

/** Makes a step of each node that `isCut`. Printed with `views`, the plan then reads those steps. */
export function stepsOf(
  plan: Plan,
  { isCut, grouped, print, rowsOf }: Cutting,
): Readonly<{ steps: Step[]; views: Views }> {
  const steps: Step[] = [];
  const views = new Map<Plan, string>();

  function sliced(node: Plan, { aggregate, first }: Grouping): Omit<Step, 'name' | 'columns'> {
    visit(first.input);
    const columns = uniqueColumns(readsOf(first));
    const groups = {
      sql: print(keepColumns(first.input, columns), views),
      columns,
      key: aggregate.keys,
      grain: splitAggregate(first, columnMakerAfter(first)) && first.keys,
      rows: rowsOf?.(first.input),
    };
    return { groups, sql: print(node, new Map([...views, [first.input, SLICE]])) };
  }

  function visit(node: Plan): void {
    if (views.has(node)) return;
    const grouping = grouped?.get(node) ?? (isCut(node) ? groupingOf(node) : undefined);
    const step = grouping && sliced(node, grouping);
    if (!step) inputsOf(node).forEach(visit);
    if (!step && !isCut(node)) return;
    const name = `stored_${steps.length + 1}`;
    steps.push({ name, columns: outputOf(node), ...(step ?? { sql: print(node, views) }) });
    views.set(node, name);
  }

  visit(plan);
  return { steps, views };
}
