import { callFunction } from '../../functions/index.ts';
import { joinOn } from '../../plan/build.ts';
import {
  allOf,
  type Column,
  columnsIn,
  dependsOnlyOn,
  type Expr,
  idsOf,
  isCall,
  replaceIn,
  TRUE,
} from '../../plan/expr.ts';
import type { JoinType, Plan } from '../../plan/plan.ts';
import { freeColumns, outputOf } from '../../plan/walk.ts';
import { at, unsupported } from '../errors.ts';
import type * as ast from '../parse/ast.ts';
import { open, spanOf, wordsOf } from '../parse/ast.ts';
import { type Context, materialize, type Relation } from './context.ts';
import { bindCondition } from './expression.ts';
import { findColumn, type NamedColumn, sameName, unknownColumn, visible } from './scope.ts';
import { attachSubqueries, filterWithSubqueries, hasSubquery } from './subqueries.ts';

type WrittenType = JoinType | 'right';
const JOIN_TYPES: Readonly<Record<string, WrittenType>> = {
  Join: 'inner',
  Inner: 'inner',
  CrossJoin: 'inner',
  Left: 'left',
  LeftOuter: 'left',
  Right: 'right',
  RightOuter: 'right',
  FullOuter: 'full',
  Semi: 'semi',
  LeftSemi: 'semi',
  Anti: 'anti',
  LeftAnti: 'anti',
};

export function bindJoin(clause: ast.JoinClause, left: Relation, right: Relation, context: Context): Relation {
  const span = () => spanOf(clause);
  const operator = open(clause.join_operator);
  const type = JOIN_TYPES[operator.tag];
  if (!type) throw unsupported(`The join ${wordsOf(clause.join_operator)}`, span());
  const leftIds = idsOf(outputOf(left.plan));
  if ((type === 'right' || type === 'full') && freeColumns(right.plan).some(({ id }) => leftIds.has(id))) {
    throw unsupported(`LATERAL in a ${type.toUpperCase()} JOIN`, span());
  }
  const both = [...left.columns, ...right.columns];
  const { tag, body } = open(operator.body);
  return at(span, () => {
    if (tag === 'Using' || tag === 'Natural') {
      const names =
        tag === 'Using'
          ? body.flatMap((name) => name.map((part) => part.Identifier))
          : sharedNames(left, right, clause);
      return joinUsing(context, type, left, right, names);
    }
    const condition = tag === 'On' ? bindCondition(body, { context, columns: both, clause: 'ON' }) : TRUE;
    const plan = join(context, type, left.plan, right.plan, condition);
    return { plan, columns: type === 'semi' || type === 'anti' ? left.columns : both, order: [] };
  });
}

function join(context: Context, type: WrittenType, left: Plan, right: Plan, condition: Expr): Plan {
  if (type === 'right') return join(context, 'left', right, left, condition);
  if (!hasSubquery(condition)) return joinOn(type, left, right, condition);
  if (type === 'inner') return filterWithSubqueries(context, joinOn(type, left, right), condition);
  // Any other join needs the subquery's value before it matches rows, so one side must compute it.
  const sides = [left, right];
  const lowered = replaceIn(condition, (part) => {
    if (!isCall(part, 'subquery')) return undefined;
    const side = [left, right].findIndex((plan) => dependsOnlyOn(part, outputOf(plan)));
    if (side < 0)
      throw unsupported(
        `A subquery that reads both sides of a ${type.toUpperCase()} JOIN`,
        context.spans.get(columnsIn(part)[0] as Column),
      );
    const { plan, exprs } = attachSubqueries(context, sides[side] as Plan, [part]);
    sides[side] = plan;
    return exprs[0];
  });
  return joinOn(type, sides[0] as Plan, sides[1] as Plan, lowered);
}

function sharedNames(left: Relation, right: Relation, clause: ast.JoinClause): ast.Ident[] {
  const span = spanOf(clause) as ast.Ident['span'];
  return visible(left.columns)
    .filter(({ name }) => visible(right.columns).some((other) => sameName(other.name, name)))
    .map(({ name }) => ({ value: name, span }));
}

/** Each USING column appears once, first; the two sides' own stay within reach of a qualified name. */
function joinUsing(
  context: Context,
  type: WrittenType,
  left: Relation,
  right: Relation,
  names: readonly ast.Ident[],
): Relation {
  const find = ({ columns }: Relation, name: ast.Ident): NamedColumn => {
    const found = findColumn(columns, name);
    if (!found) throw unknownColumn({ columns }, name);
    return found;
  };
  const pairs = names.map((name) => [find(left, name), find(right, name)] as const);
  const joined = join(
    context,
    type,
    left.plan,
    right.plan,
    allOf(pairs.map(([a, b]) => callFunction('=', [a.column, b.column]))),
  );
  const kept = pairs.map(([a, b]) => (type === 'right' ? b : a));
  const merged = pairs.map(([a, b], i) =>
    type === 'full' ? callFunction('coalesce', [a.column, b.column]) : (kept[i]?.column as Column),
  );
  const { plan, columns } = materialize(
    context,
    joined,
    merged,
    kept.map(({ name }) => name),
  );
  const keys = kept.map((entry, i) => (type === 'full' ? { name: entry.name, column: columns[i] as Column } : entry));
  const used = new Set(pairs.flat());
  const rest = (type === 'semi' || type === 'anti' ? left.columns : [...left.columns, ...right.columns])
    .filter((entry) => !keys.includes(entry))
    .map((entry) => (used.has(entry) ? { ...entry, hidden: true } : entry));
  return { plan, columns: [...keys, ...rest], order: [] };
}
