import type { SqlType } from '../../core/types.ts';
import { castTo, commonType } from '../../functions/index.ts';
import { filterBy } from '../../plan/build.ts';
import { type Column, type Expr, FALSE, literal, TRUE } from '../../plan/expr.ts';
import type { Plan } from '../../plan/plan.ts';
import { invalid, unsupported } from '../errors.ts';
import { checkLimit } from '../limits.ts';
import type * as ast from '../parse/ast.ts';
import { open, spanOf, wordsOf } from '../parse/ast.ts';
import { call } from './call-function.ts';
import { type Context, materialize, type Relation } from './context.ts';

/** The type of each column of `rows`, which must be equally long. `nodes` gives each row's place in the text. */
export function commonTypes(rows: readonly (readonly Expr[])[], nodes: readonly unknown[], what: string): SqlType[] {
  const [first = []] = rows;
  const odd = rows.findIndex((row) => row.length !== first.length);
  if (odd >= 0) {
    const message = `This part of ${what} has ${rows[odd]?.length} columns, but the first has ${first.length}.`;
    throw invalid('column-count', message, spanOf(nodes[odd]), 'Give each part the same number of columns.');
  }
  return first.map((_, i) => {
    const types = [...new Set(rows.map((row) => (row[i] as Expr).type))];
    const type = commonType(types);
    if (type) return type;
    throw invalid(
      'type-mismatch',
      `Column ${i + 1} of ${what} mixes ${types.join(' and ')}.`,
      spanOf(nodes.at(-1)),
      'CAST them to one type.',
    );
  });
}

export function bindSetOperation(
  node: ast.SetOperation,
  bind: (body: ast.QueryBody) => Relation,
  context: Context,
): Relation {
  const { op, set_quantifier: quantifier } = node;
  if (!/^(None|All|Distinct)$/.test(quantifier))
    throw unsupported(`${wordsOf(op)} ${wordsOf(quantifier)}`, spanOf(node.right));
  const bodies = op === 'Union' ? unionParts(node) : [node.left, node.right];
  context.counts.relations += bodies.length - 1;
  checkLimit('table references and subqueries', context.counts.relations, () => spanOf(node.right));
  const parts = bodies.map(bind);
  const rows = parts.map(({ columns }) => columns.map(({ column }) => column));
  const types = commonTypes(rows, bodies, op.toUpperCase());
  const names = parts[0]?.columns.map(({ name }) => name) ?? [];
  const keys = types.map((type, i) => context.newColumn(names[i] ?? '', type));
  const isLeft = op === 'Union' ? undefined : context.newColumn('is_left', 'boolean');

  const branches = parts.map((part, side) => {
    const values = types.map((type, i) => castTo(rows[side]?.[i] as Column, type));
    const { plan, columns } = materialize(
      context,
      part.plan,
      isLeft ? [...values, side === 0 ? TRUE : FALSE] : values,
      names,
    );
    return { input: plan, columns };
  });
  let plan: Plan = { kind: 'union', columns: isLeft ? [...keys, isLeft] : keys, branches };
  if (isLeft) plan = byCounting(context, plan, keys, isLeft, op === 'Intersect', quantifier === 'All');
  else if (quantifier !== 'All') plan = { kind: 'aggregate', input: plan, keys, measures: [] };
  return { plan, columns: keys.map((column) => ({ name: column.name, column })), order: [] };
}

/** The parts of a run of like unions, so that a long one is a single node. */
function unionParts(node: ast.SetOperation): ast.QueryBody[] {
  const parts = [node.right];
  for (let left = node.left; ;) {
    const { tag, body } = open(left);
    if (tag !== 'SetOperation' || body.op !== 'Union' || body.set_quantifier !== node.set_quantifier)
      return [left, ...parts.reverse()];
    parts.push(body.right);
    left = body.left;
  }
}

/** INTERSECT and EXCEPT count each row's copies on each side, in one shuffle, and repeat it as often as is due. */
function byCounting(
  context: Context,
  input: Plan,
  keys: readonly Column[],
  isLeft: Column,
  intersect: boolean,
  all: boolean,
): Plan {
  const [left, right] = [context.newColumn('left_copies', 'bigint'), context.newColumn('right_copies', 'bigint')];
  const measures = [
    { column: left, name: 'count', args: [], filter: isLeft },
    { column: right, name: 'count', args: [], filter: call('not', isLeft) },
  ];
  const counted: Plan = { kind: 'aggregate', input, keys, measures };
  const [zero, one] = [literal(0, 'bigint'), literal(1, 'bigint')];
  const copies = intersect ? call('least', left, right) : call('-', left, right);
  const kept = filterBy(counted, [intersect || all ? call('>', copies, zero) : call('=', right, zero)]);
  if (!all) return kept;
  return {
    kind: 'explode',
    input: kept,
    array: call('sequence', one, copies),
    column: context.newColumn('copy', 'bigint'),
    outer: false,
  };
}
