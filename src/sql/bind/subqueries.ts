// Subqueries become joins whose right side may read the left's columns. The optimizer then removes that dependence.
import { callAggregate, castTo } from '../../functions/index.ts';
import { filterBy, joinOn } from '../../plan/build.ts';
import {
  allOf,
  type Column,
  conjuncts,
  containsCall,
  type Expr,
  FALSE,
  idsOf,
  isCall,
  literal,
  sameExpr,
  TRUE,
} from '../../plan/expr.ts';
import type { Measure, Plan } from '../../plan/plan.ts';
import { freeColumns } from '../../plan/walk.ts';
import { invalid } from '../errors.ts';
import type * as ast from '../parse/ast.ts';
import { call } from './call-function.ts';
import { type Context, type DeferredSubquery, defer, deferredIn, materialize, type Relation } from './context.ts';
import type { Site } from './expression.ts';

const number = (value: number) => literal(value, 'bigint');

export function deferSubquery(
  form: DeferredSubquery['form'],
  query: ast.Query,
  operands: readonly Expr[],
  site: Site,
): Expr {
  const { context, columns } = site;
  const bindAnew = () => context.bindQuery(query, { ...context, outer: { columns, outer: context.outer } });
  const first = bindAnew();
  const wanted = form === 'in' ? operands.length : 1;
  if (form !== 'exists' && first.columns.length !== wanted) {
    const message = `This subquery must give ${wanted === 1 ? 'one column' : `${wanted} columns`}, not ${first.columns.length}.`;
    throw invalid('column-count', message, undefined, 'Change its SELECT list.');
  }
  if (form === 'in') equalities(operands, first);
  const unused = [first];
  const own = idsOf(columns.map(({ column }) => column));
  const correlated = freeColumns(first.plan).filter(({ id }) => own.has(id));
  const subquery = {
    kind: 'subquery',
    form,
    operands: operands.length,
    bind: () => unused.pop() ?? bindAnew(),
  } as const;
  return defer(context, subquery, [...operands, ...correlated], form === 'scalar' ? onlyColumn(first).type : 'boolean');
}

const onlyColumn = ({ columns }: Relation) => columns[0]?.column as Column;

const equalities = (operands: readonly Expr[], { columns }: Relation) =>
  allOf(operands.map((operand, i) => call('=', operand, columns[i]?.column as Column)));

/** Filters a plan. EXISTS, NOT EXISTS and IN at the top of the condition become semi and anti joins. */
export function filterWithSubqueries(context: Context, input: Plan, condition: Expr): Plan {
  const parts = conjuncts(condition);
  let plan = filterBy(
    input,
    parts.filter((part) => !hasSubquery(part)),
  );
  for (const part of parts.filter(hasSubquery)) {
    const negated = isCall(part, 'not');
    const subquery = deferredIn(context, negated ? (part.args[0] as Expr) : part, 'subquery');
    if (subquery?.form === 'exists' || (subquery?.form === 'in' && !negated)) {
      const left = attachSubqueries(context, plan, subquery.args.slice(0, subquery.operands));
      const right = subquery.bind();
      plan = joinOn(negated ? 'anti' : 'semi', left.plan, right.plan, equalities(left.exprs, right));
    } else {
      const attached = attachSubqueries(context, plan, [part]);
      plan = filterBy(attached.plan, attached.exprs);
    }
  }
  return plan;
}

export const hasSubquery = (expr: Expr) => containsCall(expr, 'subquery');

/** Joins each subquery in `exprs` to the plan as exactly one row, and reads its value from that row. */
export function attachSubqueries(context: Context, input: Plan, exprs: readonly Expr[]): { plan: Plan; exprs: Expr[] } {
  let plan = input;
  const seen: (readonly [Expr, Expr])[] = [];

  const summarize = (rows: Plan, ...calls: (readonly [name: string, ...args: Expr[]])[]) => {
    const measures = calls.map(([written, ...given]): Measure => {
      const { name, args, type } = callAggregate(written, given, { distinct: false });
      return { column: context.newColumn(name, type), name, args };
    });
    plan = joinOn('inner', plan, { kind: 'aggregate', input: rows, keys: [], measures });
    return measures.map(({ column }) => column) as [Column, Column];
  };
  const exists = (rows: Plan) => call('>', summarize(rows, ['count'])[0], number(0));

  const scalar = (relation: Relation): Expr => {
    const column = onlyColumn(relation);
    if (hasOneRow(relation.plan)) {
      plan = joinOn('inner', plan, relation.plan);
      return column;
    }
    const [count, value] = summarize(relation.plan, ['count'], ['max', column]);
    const failure = call('raise_error', literal('A subquery used as a value returned more than one row.', 'string'));
    return call('case', call('>', count, number(1)), castTo(failure, column.type), value);
  };

  /**
   * Where a NULL might hide a match, IN and NOT IN are both false, as in Spark. In a condition that is the same as the
   * standard's NULL. So under a negation, a possible match counts as one.
   */
  const isIn = (operands: readonly Expr[], bind: () => Relation, negated: boolean): Expr => {
    const [first] = operands;
    if (operands.length === 1 && first?.kind === 'literal' && first.value === null) {
      return call('case', exists(bind().plan), literal(null, 'boolean'), FALSE);
    }
    const sought = materialize(context, plan, operands);
    plan = sought.plan;
    const matching = bind();
    const test = equalities(sought.columns, matching);
    if (negated && operands.length > 1) return exists(filterBy(matching.plan, [call('coalesce', test, TRUE)]));
    const found = exists(filterBy(matching.plan, [test]));
    if (!negated) return found;
    // Counting NULLs apart leaves the search above an equality, which a hash join can do.
    const all = bind();
    const [rows, values] = summarize(all.plan, ['count'], ['count', onlyColumn(all)]);
    const seeksNull = call('and', call('>', rows, number(0)), call('isnull', ...sought.columns));
    return call('or', found, call('>', rows, values), seeksNull);
  };

  const lower = (expr: Expr, negated = false): Expr => {
    if (expr.kind !== 'call' || !hasSubquery(expr)) return expr;
    const subquery = deferredIn(context, expr, 'subquery');
    if (!subquery) {
      const below = expr.name === 'not' ? !negated : negated && (expr.name === 'and' || expr.name === 'or');
      return { ...expr, args: expr.args.map((arg) => lower(arg, below)) };
    }
    const { form, bind, args, operands } = subquery;
    if (form === 'in')
      return isIn(
        args.slice(0, operands).map((operand) => lower(operand)),
        bind,
        negated,
      );
    const known = seen.find(([other]) => sameExpr(other, expr));
    if (known) return known[1];
    const value = form === 'exists' ? exists(bind().plan) : scalar(bind());
    seen.push([expr, value]);
    return value;
  };
  const lowered = exprs.map((expr) => lower(expr));
  return { plan, exprs: lowered };
}

function hasOneRow(plan: Plan): boolean {
  if (plan.kind === 'project') return hasOneRow(plan.input);
  return (plan.kind === 'aggregate' && plan.keys.length === 0) || (plan.kind === 'values' && plan.rows.length === 1);
}
