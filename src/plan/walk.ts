import type { Field } from '../core/types.ts';
import {
  type Column,
  columnMaker,
  columnsIn,
  type Expr,
  idsOf,
  type NewColumn,
  sameExpr,
  uniqueColumns,
} from './expr.ts';
import type { Plan, Query, Scan, SortKey } from './plan.ts';

export function inputsOf(plan: Plan): readonly Plan[] {
  switch (plan.kind) {
    case 'scan':
    case 'values':
      return [];
    case 'join':
      return [plan.left, plan.right];
    case 'union':
      return plan.branches.map(({ input }) => input);
    default:
      return [plan.input];
  }
}

/** Returns the same object when no input changes. */
export function mapInputs(plan: Plan, change: (input: Plan) => Plan): Plan {
  const before = inputsOf(plan);
  const after = before.map((input) => change(input));
  if (after.every((input, i) => input === before[i])) return plan;
  const [first, second] = after as [Plan, Plan];
  if (plan.kind === 'join') return { ...plan, left: first, right: second };
  if (plan.kind === 'union') {
    return { ...plan, branches: plan.branches.map((branch, i) => ({ ...branch, input: after[i] as Plan })) };
  }
  return 'input' in plan ? { ...plan, input: first } : plan;
}

/** Rewrites every node, inputs first. */
export const transformUp = (plan: Plan, change: (node: Plan) => Plan): Plan =>
  change(mapInputs(plan, (input) => transformUp(input, change)));

/** Every node, root first. */
export const nodesOf = (plan: Plan): Plan[] => [plan, ...inputsOf(plan).flatMap(nodesOf)];

export const scansOf = (plan: Plan) => nodesOf(plan).filter((node): node is Scan => node.kind === 'scan');

/** The size as text of the tables that a plan reads. */
export const inputBytes = (plan: Plan) => scansOf(plan).reduce((sum, { table }) => sum + table.bytes, 0);

const columnsOf = (items: readonly Readonly<{ column: Column }>[]) => items.map(({ column }) => column);

export function outputOf(plan: Plan): readonly Column[] {
  switch (plan.kind) {
    case 'scan':
      return columnsOf(plan.columns);
    case 'values':
    case 'union':
      return plan.columns;
    case 'filter':
    case 'sort':
      return outputOf(plan.input);
    case 'project':
      return columnsOf(plan.items);
    case 'aggregate':
      return [...plan.keys, ...columnsOf(plan.measures)];
    case 'join':
      return plan.type === 'semi' || plan.type === 'anti'
        ? outputOf(plan.left)
        : [...outputOf(plan.left), ...outputOf(plan.right)];
    case 'window':
      return [...outputOf(plan.input), ...columnsOf(plan.calls)];
    case 'explode':
      return [...outputOf(plan.input), ...(plan.position ? [plan.position] : []), plan.column];
  }
}

/** The expressions that this node itself evaluates. */
export function exprsOf(plan: Plan): readonly Expr[] {
  switch (plan.kind) {
    case 'scan':
      return [];
    case 'values':
      return plan.rows.flat();
    case 'filter':
      return [plan.predicate];
    case 'project':
      return plan.items.map(({ expr }) => expr);
    case 'aggregate':
      return [...plan.keys, ...plan.measures.flatMap(({ args, filter }) => (filter ? [...args, filter] : args))];
    case 'join':
      return [...plan.keys.flatMap(({ left, right }) => [left, right]), plan.condition];
    case 'union':
      return plan.branches.flatMap(({ columns }) => columns);
    case 'window':
      return [...plan.partitionBy, ...columnsOf(plan.orderBy), ...plan.calls.flatMap(({ args }) => args)];
    case 'explode':
      return [plan.array];
    case 'sort':
      return columnsOf(plan.keys);
  }
}

/** The columns that this node itself reads. */
export const readsOf = (plan: Plan) => exprsOf(plan).flatMap(columnsIn);

/** The same without those that a projection only passes through. */
export const usesOf = (plan: Plan) =>
  readsOf(
    plan.kind === 'project'
      ? { ...plan, items: plan.items.filter(({ column, expr }) => !sameExpr(column, expr)) }
      : plan,
  );

/** Makes columns whose ids are not yet used in `plan`. */
export function columnMakerAfter(plan: Plan): NewColumn {
  const ids = nodesOf(plan).flatMap((node) => madeBy(node).map(({ id }) => id));
  return columnMaker(ids.reduce((a, b) => Math.max(a, b), -1) + 1);
}

/** The order of a query's result; empty when it has none. */
export const orderOf = ({ plan }: Query): readonly SortKey[] => (plan.kind === 'sort' ? plan.keys : []);

export const fieldsOf = ({ outputs }: Query): Field[] =>
  outputs.map(({ name, column }) => ({ name, type: column.type }));

/** The columns that a plan reads but does not make: those of an enclosing query. */
export function freeColumns(plan: Plan): Column[] {
  const nodes = nodesOf(plan);
  const made = idsOf(nodes.flatMap(madeBy));
  return uniqueColumns(nodes.flatMap(readsOf)).filter(({ id }) => !made.has(id));
}

/** The columns that first appear at this node. */
export function madeBy(plan: Plan): readonly Column[] {
  switch (plan.kind) {
    case 'scan':
    case 'values':
    case 'union':
      return outputOf(plan);
    case 'project':
      return columnsOf(plan.items.filter(({ column, expr }) => !sameExpr(column, expr)));
    case 'aggregate':
      return columnsOf(plan.measures);
    case 'window':
      return columnsOf(plan.calls);
    case 'explode':
      return plan.position ? [plan.position, plan.column] : [plan.column];
    default:
      return [];
  }
}

/** Replaces columns by id wherever they stand in a plan, where they are made as well as where they are read. */
export function renameColumns<Node extends Plan>(plan: Node, byId: ReadonlyMap<number, Column>): Node {
  const rename = (part: unknown): unknown => {
    if (Array.isArray(part)) return part.map(rename);
    if (typeof part !== 'object' || part === null) return part;
    if ((part as Expr).kind === 'column') return byId.get((part as Column).id) ?? part;
    return Object.fromEntries(
      Object.entries(part).map(([key, value]) => [key, key === 'table' ? value : rename(value)]),
    );
  };
  return rename(plan) as Node;
}

/** The input's column that a projection passes on as `column`. Other nodes keep their columns' ids. */
export function originOf(plan: Plan, column: Column): Column | undefined {
  const expr = plan.kind === 'project' ? plan.items.find((item) => item.column.id === column.id)?.expr : column;
  return expr?.kind === 'column' ? expr : undefined;
}

/** The same plan with new ids for all the columns that it makes, so that both may stand in one query. */
export function copyOf(plan: Plan, newColumn: NewColumn) {
  const made = uniqueColumns(nodesOf(plan).flatMap(madeBy));
  const copies = new Map(made.map(({ id, name, type }) => [id, newColumn(name, type)]));
  return { plan: renameColumns(plan, copies), columnFor: (column: Column) => copies.get(column.id) ?? column };
}

/** The scan whose rows reach `plan` one by one, through projections and filters alone. */
export function scanUnder(plan: Plan): Scan | undefined {
  if (plan.kind === 'project' || plan.kind === 'filter') return scanUnder(plan.input);
  return plan.kind === 'scan' ? plan : undefined;
}
