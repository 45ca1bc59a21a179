import { duckdbType, exprSql, measureSql, sortKeySql, windowSql } from '../../functions/index.ts';
import { aliasOf, type Column, conjuncts, type Expr, literal } from '../../plan/expr.ts';
import type { Explode, Join, Plan, Query, Sort, Values } from '../../plan/plan.ts';
import { outputOf } from '../../plan/walk.ts';

/**
 * Gives the SELECT for a node that is read rather than computed, with its columns named by `aliasOf`.
 * It must answer for scans, and may for any other node, such as one whose rows come from the shuffle.
 */
export type ReadNode = (node: Plan) => string | undefined;

const sql = (expr: Expr) => exprSql(expr, 'duckdb');
const as = (text: string, column: Column) => (text === aliasOf(column) ? text : `${text} AS ${aliasOf(column)}`);
/** SQL has no rows without columns, so those get a constant one. */
const list = (items: readonly string[]) => items.join(', ') || 'TRUE AS present';
const names = (columns: readonly Column[]) => list(columns.map(aliasOf));

/** Prints a plan as one DuckDB SELECT, whose columns are `outputOf(plan)` named by `aliasOf`. */
export function printPlan(plan: Plan, read: ReadNode): string {
  return printSteps(plan, read, names(outputOf(plan)));
}

/** Prints a query as a SELECT of columns `c0`, `c1`, ... in the result's order. */
export function printQuery({ plan, outputs }: Query, read: ReadNode): string {
  return printSteps(plan, read, list(outputs.map(({ column }, i) => `${aliasOf(column)} AS c${i}`)));
}

/** Each node is a common table expression, which keeps deep plans flat and readable. */
function printSteps(root: Plan, read: ReadNode, selectList: string): string {
  const steps: string[] = [];
  const step = (node: Plan): string => {
    const select = read(node) ?? printNode(node, step);
    steps.push(`step${steps.length + 1} AS NOT MATERIALIZED (${select})`);
    return `step${steps.length}`;
  };
  const sorts = root.kind === 'sort' && read(root) === undefined;
  const from = sorts ? `${step(root.input)}${sortClauses(root)}` : step(root);
  return `WITH\n  ${steps.join(',\n  ')}\nSELECT ${selectList} FROM ${from}`;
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
      return `SELECT ${list([...keys, ...measures])} FROM ${step(plan.input)} GROUP BY ${keys.join(', ') || '()'}`;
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
