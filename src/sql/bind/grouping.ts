import { callFunction } from '../../functions/index.ts';
import {
  type Column,
  type Expr,
  idsOf,
  isCall,
  literal,
  replaceIn,
  sameExpr,
  TRUE,
  uniqueColumns,
} from '../../plan/expr.ts';
import type { Measure, Plan } from '../../plan/plan.ts';
import { outputOf } from '../../plan/walk.ts';
import { invalid, unsupported } from '../errors.ts';
import { checkLimit } from '../limits.ts';
import type * as ast from '../parse/ast.ts';
import { open, spanOf, wordsOf } from '../parse/ast.ts';
import { type Context, deferredIn, materialize } from './context.ts';
import { partsOf } from './expression.ts';
import { attachSubqueries } from './subqueries.ts';

/** `sets` lists positions in `keys`, and is there only for ROLLUP, CUBE and GROUPING SETS. */
export type Grouping = Readonly<{ keys: readonly Expr[]; sets?: readonly (readonly number[])[] }>;

type Sets = (readonly number[])[];

function product(a: Sets, b: Sets): Sets {
  checkLimit('grouping sets', a.length * b.length);
  return a.flatMap((first) => b.map((second) => [...first, ...second]));
}
const rollup = (units: Sets): Sets => [...units.map((_, i) => units.slice(0, units.length - i).flat()), []];
const cube = (units: Sets): Sets => units.reduce<Sets>((sets, unit) => product(sets, [unit, []]), [[]]);

export function bindGrouping(
  nodes: readonly ast.Expr[],
  [modifier]: readonly ast.GroupModifier[],
  bind: (node: ast.Expr) => Expr,
): Grouping {
  const keys: Expr[] = [];
  const position = (node: ast.Expr) => {
    const key = bind(node);
    const known = keys.findIndex((other) => sameExpr(other, key));
    return known >= 0 ? known : keys.push(key) - 1;
  };
  const unitsOf = (lists: readonly (readonly ast.Expr[])[]) => lists.map((list) => list.map(position));
  let analytic = modifier !== undefined;
  const setsOf = (node: ast.Expr): Sets => {
    const { tag, body } = open(node);
    if (tag !== 'Rollup' && tag !== 'Cube' && tag !== 'GroupingSets') return [partsOf(node).map(position)];
    analytic = true;
    return tag === 'Rollup' ? rollup(unitsOf(body)) : tag === 'Cube' ? cube(unitsOf(body)) : unitsOf(body);
  };
  const listed = nodes.map(setsOf);
  if (!modifier) return analytic ? { keys, sets: listed.reduce(product, [[]]) } : { keys };
  const { tag, body } = open(modifier);
  if (tag === 'GroupingSets') return { keys, sets: setsOf(body) };
  if (tag === 'Rollup' || tag === 'Cube') return { keys, sets: (tag === 'Rollup' ? rollup : cube)(listed.flat()) };
  throw unsupported(`WITH ${wordsOf(modifier)}`, spanOf(nodes));
}

/** Aggregates `input`. `rewrite` restates an expression over its rows as one over the groups. */
export function attachAggregate(context: Context, input: Plan, grouping: Grouping, measures: readonly Measure[]) {
  const measured = measures.flatMap(({ args, filter }) => [...args, filter ?? TRUE]);
  const lowered = attachSubqueries(context, input, [...grouping.keys, ...measured]);
  const keyed = materialize(context, lowered.plan, lowered.exprs.splice(0, grouping.keys.length));
  const loweredMeasures = measures.map((measure) => {
    const [args, [filter]] = [lowered.exprs.splice(0, measure.args.length), lowered.exprs.splice(0, 1)];
    return { ...measure, args, filter: measure.filter && filter };
  });
  const { plan, columns, setNumber } = grouping.sets
    ? expand(context, keyed, grouping.sets)
    : { ...keyed, setNumber: undefined };
  const keys = uniqueColumns(setNumber ? [...columns, setNumber] : columns);
  const ungrouped = idsOf(outputOf(input));

  const rewrite = (expr: Expr): Expr =>
    replaceIn(expr, (part) => {
      const key = grouping.keys.findIndex((other) => sameExpr(other, part));
      if (key >= 0 && part.kind !== 'literal') return columns[key];
      if (isCall(part, 'grouping') || isCall(part, 'grouping_id')) return groupingValue(part, grouping, setNumber);
      if (part.kind === 'column' && ungrouped.has(part.id)) throw notGrouped(context, part);
      const subquery = setNumber && deferredIn(context, part, 'subquery');
      if (subquery && subquery.args.length > subquery.operands) {
        throw unsupported(
          'A correlated subquery above ROLLUP, CUBE or GROUPING SETS',
          undefined,
          'Group in a derived table first.',
        );
      }
      return undefined;
    });
  return { plan: { kind: 'aggregate', input: plan, keys, measures: loweredMeasures } as Plan, rewrite };
}

function notGrouped({ spans }: Context, column: Column) {
  const hint = `Add it to GROUP BY, or wrap it in an aggregate such as max(${column.name}).`;
  return invalid(
    'not-grouped',
    `The column "${column.name}" is neither in GROUP BY nor inside an aggregate.`,
    spans.get(column),
    hint,
  );
}

/** Repeats each row once for each grouping set, with NULL for the keys that the set leaves out. */
function expand(
  context: Context,
  keyed: { plan: Plan; columns: readonly Column[] },
  sets: readonly (readonly number[])[],
) {
  const setNumber = context.newColumn('grouping_set', 'int');
  const array = callFunction(
    'array',
    sets.map((_, i) => literal(i, 'int')),
  );
  const masked = keyed.columns.map((column, key) => {
    const members = sets.flatMap((set, i) => (set.includes(key) ? [literal(i, 'int')] : []));
    const absent = literal(null, column.type);
    return members.length === 0
      ? absent
      : callFunction('case', [callFunction('in', [setNumber, ...members]), column, absent]);
  });
  const repeated: Plan = { kind: 'explode', input: keyed.plan, array, column: setNumber, outer: false };
  return {
    ...materialize(
      context,
      repeated,
      masked,
      keyed.columns.map(({ name }) => name),
    ),
    setNumber,
  };
}

/** `grouping` and `grouping_id` have a bit for each key, set where the row's grouping set leaves that key out. */
function groupingValue(
  call: Expr & { name: string; args: readonly Expr[] },
  { keys, sets }: Grouping,
  setNumber?: Column,
): Expr {
  const positions = (call.args.length > 0 ? call.args : keys).map((arg) => keys.findIndex((key) => sameExpr(key, arg)));
  const isWhole =
    call.name === 'grouping'
      ? call.args.length === 1
      : positions.length === keys.length && positions.every((at, i) => at === i);
  if (!sets || !setNumber || !isWhole || positions.includes(-1)) {
    const hint = 'grouping takes one key, and grouping_id none or all of them in order.';
    throw invalid('invalid-grouping', `${call.name} needs keys of a ROLLUP, CUBE or GROUPING SETS.`, undefined, hint);
  }
  const masks = sets.map((set) =>
    literal(
      positions.reduce((bits, at) => bits * 2n + (set.includes(at) ? 0n : 1n), 0n),
      call.type,
    ),
  );
  return callFunction('element', [callFunction('array', masks), setNumber]);
}
