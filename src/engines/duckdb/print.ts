import { listOrPlaceholder as list } from '../../core/quote.ts';
import { isFloating } from '../../core/types.ts';
import { duckdbType, exprSql, measureSql, sortKeySql, windowSql } from '../../functions/index.ts';
import { aliasOf, type Column, conjuncts, type Expr, literal } from '../../plan/expr.ts';
import type { Explode, Join, Plan, Query, Scan, Sort, Values } from '../../plan/plan.ts';
import { columnMakerAfter, nodesOf, outputOf, scansOf } from '../../plan/walk.ts';
import { rankByHistogram } from './rank-by-histogram.ts';
import { verbatimSql } from './verbatim.ts';

/**
 * Gives the SELECT for a node that is read rather than computed, with its columns named by `aliasOf`.
 * It must answer for scans, and may for any other node, such as one whose rows come from the shuffle.
 */
export type ReadNode = (node: Plan) => string | undefined;

/** Nodes that have been computed, each with the name of the view that holds its rows. */
export type Views = ReadonlyMap<Plan, string>;

export type Tweaks = Readonly<{
  views?: Views;
  /** Gives the SELECT to use in place of a node's own. */
  amend?: (node: Plan, select: string) => string;
}>;

/** A smaller table is as good as one of 42 rows. */
const LEAST_SIZED_BYTES = 2 ** 20;

const sql = (expr: Expr) => verbatimSql(expr) ?? exprSql(expr, 'duckdb');
const as = (text: string, column: Column) => (text === aliasOf(column) ? text : `${text} AS ${aliasOf(column)}`);
const names = (columns: readonly Column[]) => list(columns.map(aliasOf));

/** Prints a plan as one DuckDB SELECT, whose columns are `outputOf(plan)` named by `aliasOf`. */
export function printPlan(plan: Plan, read: ReadNode, tweaks?: Tweaks): string {
  return printSteps(plan, read, names(outputOf(plan)), tweaks);
}

/** Prints a query as a SELECT of columns `c0`, `c1`, ... in the result's order. */
export function printQuery({ plan, outputs }: Query, read: ReadNode, tweaks?: Tweaks): string {
  return printSteps(plan, read, list(outputs.map(({ column }, i) => `${aliasOf(column)} AS c${i}`)), tweaks);
}

/** Each node is a common table expression, which keeps deep plans flat and readable. One used twice is computed once. */
function printSteps(plan: Plan, readNode: ReadNode, selectList: string, tweaks: Tweaks = {}): string {
  const { views, amend = (_, select) => select } = tweaks;
  const reads = new Map<Plan, string | undefined>();
  const joined = new Set(nodesOf(plan).flatMap((node) => (node.kind === 'join' ? scansOf(node) : [])));
  const readOnce = (node: Plan) => {
    const select = readNode(node);
    return select && node.kind === 'scan' && joined.has(node) ? withRowCount(node, select) : select;
  };
  const read = (node: Plan) => (reads.has(node) ? reads : reads.set(node, readOnce(node))).get(node);
  const steps = new Map<Plan, { name: string; select: string; isStored: boolean }>();
  const newColumn = columnMakerAfter(plan);
  const isRead = (node: Plan) => views?.has(node) || read(node) !== undefined;
  const tuned = (node: Plan) => {
    const ranking = rankByHistogram(node, isRead, newColumn);
    return ranking?.joinedTo(ranking.histogram) ?? node;
  };
  const step = (node: Plan): string => {
    const view = views?.get(node);
    if (view) return view;
    const known = steps.get(node);
    const select = known?.select ?? amend(node, read(node) ?? printNode(tuned(node), step));
    const name = known?.name ?? `step${steps.size + 1}`;
    steps.set(node, { name, select, isStored: known !== undefined });
    return name;
  };
  const root = plan.kind === 'sort' && !isRead(plan) ? tuned(plan) : undefined;
  const from = root?.kind === 'sort' ? `${step(root.input)}${sortClauses(root)}` : step(plan);
  const definitions = [...steps.values()].map(
    ({ name, select, isStored }) => `${name} AS ${isStored ? '' : 'NOT '}MATERIALIZED (${select})`,
  );
  return `${steps.size > 0 ? `WITH\n  ${definitions.join(',\n  ')}\n` : ''}SELECT ${selectList} FROM ${from}`;
}

/**
 * DuckDB takes every delimited file to have 42 rows, and so may build a join's hash table from the larger one. It has no
 * hints, but it does count a branch of a union that will give no rows, if it cannot tell so beforehand.
 */
function withRowCount(scan: Scan, select: string): string {
  const { rows, bytes, source } = scan.table;
  if (bytes < LEAST_SIZED_BYTES || source.files.every(({ format }) => format === 'parquet')) return select;
  const unknowns = outputOf(scan).map((column) => as('CASE WHEN range < 0 THEN NULL END', column));
  return `(SELECT ${list(unknowns)} FROM range(${Math.round(rows)}) LIMIT (SELECT 0)) UNION ALL ${select}`;
}

function printNode(plan: Plan, step: (input: Plan) => string): string {
  switch (plan.kind) {
    case 'scan':
      throw new TypeError(`Nothing reads table ${plan.table.name}.`);
    case 'values':
      return printValues(plan);
    case 'filter':
      return `SELECT * FROM ${step(plan.input)} WHERE ${sql(plan.predicate)}`;
    case 'project':
      return `SELECT ${list(plan.items.map(({ expr, column }) => as(sql(expr), column)))} FROM ${step(plan.input)}`;
    case 'aggregate': {
      const measures = plan.measures.map((measure) => as(measureSql(measure, 'duckdb'), measure.column));
      const keys = plan.keys.map(aliasOf);
      // The group of 0.0 and -0.0 is 0.0 in Spark, and adding zero makes it so.
      const shown = plan.keys.map((key) => as(`${aliasOf(key)}${isFloating(key.type) ? ' + 0' : ''}`, key));
      return `SELECT ${list([...shown, ...measures])} FROM ${step(plan.input)} GROUP BY ${keys.join(', ') || '()'}`;
    }
    case 'join':
      return printJoin(plan, step(plan.left), step(plan.right));
    case 'union':
      return plan.branches
        .map(({ input, columns }) => {
          const items = columns.map((column, i) => as(aliasOf(column), plan.columns[i] as Column));
          return `SELECT ${list(items)} FROM ${step(input)}`;
        })
        .join(' UNION ALL ');
    case 'window': {
      const calls = plan.calls.map((call) => as(windowSql(call, plan, 'duckdb'), call.column));
      return `SELECT *, ${calls.join(', ')} FROM ${step(plan.input)}`;
    }
    case 'explode':
      return printExplode(plan, step(plan.input));
    case 'sort':
      return `SELECT * FROM ${step(plan.input)}${sortClauses(plan)}`;
  }
}

function printValues({ columns, rows }: Values): string {
  const shown = rows.length > 0 ? rows : [columns.map(({ type }) => literal(null, type))];
  const tuples = shown.map((row) => `(${row.map(sql).join(', ') || 'TRUE'})`);
  const header = columns.map(aliasOf).join(', ') || 'present';
  return `SELECT * FROM (VALUES ${tuples.join(', ')}) AS v(${header})${rows.length > 0 ? '' : ' WHERE FALSE'}`;
}

function printJoin(join: Join, left: string, right: string): string {
  const tests = [
    ...join.keys.map(
      (key) => `${aliasOf(key.left)} ${key.nullSafe ? 'IS NOT DISTINCT FROM' : '='} ${aliasOf(key.right)}`,
    ),
    ...conjuncts(join.condition).map(sql),
  ];
  return `SELECT ${names(outputOf(join))} FROM ${left} ${join.type.toUpperCase()} JOIN ${right} ON ${tests.join(' AND ') || 'TRUE'}`;
}

function printExplode({ input, array, column, position, outer }: Explode, from: string): string {
  const unnest = (elements: string, target: Column) => {
    const padded = `CASE WHEN len(elements) > 0 THEN ${elements} ELSE [NULL::${duckdbType(target.type)}] END`;
    return as(`unnest(${outer ? padded : elements})`, target);
  };
  const added = [
    ...(position ? [unnest('range(len(elements))::INTEGER[]', position)] : []),
    unnest('elements', column),
  ];
  return `SELECT ${[...outputOf(input).map(aliasOf), ...added].join(', ')} FROM (SELECT *, ${sql(array)} AS elements FROM ${from})`;
}

function sortClauses({ keys, limit, offset }: Sort): string {
  const order = keys.length > 0 ? ` ORDER BY ${keys.map(sortKeySql).join(', ')}` : '';
  return `${order}${limit === undefined ? '' : ` LIMIT ${limit}`}${offset > 0 ? ` OFFSET ${offset}` : ''}`;
}
