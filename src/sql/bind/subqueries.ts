// Subqueries become joins whose right side may read the left's columns. The optimizer then removes that dependence.
import { callAggregate, callFunction, castTo } from '../../functions/index.ts';
import { extend, filterBy, joinOn } from '../../plan/build.ts';
import {
  allOf,
  type Column,
  conjuncts,
  type Expr,
  FALSE,
  idsOf,
  isCall,
  literal,
  replaceIn,
  sameExpr,
  TRUE,
} from '../../plan/expr.ts';
import type { Measure, Plan } from '../../plan/plan.ts';
import { freeColumns } from '../../plan/walk.ts';
import { invalid } from '../errors.ts';
import type * as ast from '../parse/ast.ts';
import { type Context, type DeferredSubquery, defer, deferredIn, type Relation } from './context.ts';
import type { Site } from './expression.ts';

const call = (name: string, ...args: Expr[]) => callFunction(name, args);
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

export const hasSubquery = (expr: Expr): boolean =>
  expr.kind === 'call' && (expr.name === 'subquery' || expr.args.some(hasSubquery));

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

  /** TRUE on a match; otherwise NULL if a NULL on either side might have hidden one. */
  const isIn = (operands: readonly Expr[], bind: () => Relation): Expr => {
    const sought = operands.map((operand) =>
      operand.kind === 'column' ? operand : context.newColumn('sought', operand.type),
    );
    plan = extend(
      plan,
      sought.flatMap((column, i) => (column === operands[i] ? [] : [{ column, expr: operands[i] as Expr }])),
    );
    const [matching, all] = [bind(), bind()];
    const found = exists(filterBy(matching.plan, [equalities(sought, matching)]));
    let unknown: Expr;
    if (sought.length === 1) {
      const [rows, values] = summarize(all.plan, ['count'], ['count', onlyColumn(all)]);
      unknown = call('or', call('>', rows, values), call('and', call('>', rows, number(0)), call('isnull', ...sought)));
    } else unknown = exists(filterBy(all.plan, [call('isnull', equalities(sought, all))]));
    return call('case', found, TRUE, unknown, literal(null, 'boolean'), FALSE);
  };

  const lower = (expr: Expr): Expr =>
    replaceIn(expr, (part) => {
      const subquery = deferredIn(context, part, 'subquery');
      if (!subquery) return undefined;
      const known = seen.find(([other]) => sameExpr(other, part));
      if (known) return known[1];
      const { form, bind, args, operands } = subquery;
      const value =
        form === 'in'
          ? isIn(args.slice(0, operands).map(lower), bind)
          : form === 'exists'
            ? exists(bind().plan)
            : scalar(bind());
      seen.push([part, value]);
      return value;
    });
  const lowered = exprs.map(lower);
  return { plan, exprs: lowered };
}

function hasOneRow(plan: Plan): boolean {
  if (plan.kind === 'project') return hasOneRow(plan.input);
  return (plan.kind === 'aggregate' && plan.keys.length === 0) || (plan.kind === 'values' && plan.rows.length === 1);
}
