import { spellingHint } from '../../core/errors.ts';
import { isInteger, isInterval, isNumeric } from '../../core/types.ts';
import { callWindow, castTo, functionKind } from '../../functions/index.ts';
import { type Column, type Expr, replaceIn, sameExpr, sameExprs } from '../../plan/expr.ts';
import type { Frame, FrameBound, Plan, SortKey, WindowCall } from '../../plan/plan.ts';
import { invalid, unsupported } from '../errors.ts';
import type * as ast from '../parse/ast.ts';
import { open } from '../parse/ast.ts';
import { argumentsOf, type Bind, isDistinct, misplaced, nameOf } from './calls.ts';
import { type Context, defer, deferredIn, materialize } from './context.ts';
import type { Site } from './expression.ts';
import { sameName } from './scope.ts';

const VALUE_FUNCTIONS = /^((first|last)(_value)?|nth_value|any_value)$/;

/** Spark puts NULLs first when ascending and last when descending. */
export function directionOf({ options }: ast.OrderItem): Omit<SortKey, 'column'> {
  const descending = options.sort === 'Desc';
  return { descending, nullsFirst: options.nulls_first ?? !descending };
}

const badWindow = (message: string, hint: string) => invalid('invalid-window', message, undefined, hint);

export function deferWindow(call: ast.FunctionCall, site: Site, bindAt: Bind): Expr {
  const written = nameOf(call);
  if (!site.windows) throw misplaced(`The window function ${written}`, site);
  if (isDistinct(call) || call.filter || call.within_group.length > 0) {
    throw unsupported(
      'DISTINCT, FILTER or WITHIN GROUP in a window function',
      undefined,
      'Use CASE in the argument, or a subquery.',
    );
  }
  if (call.null_treatment && !VALUE_FUNCTIONS.test(written) && !/^(lag|lead)$/.test(written)) {
    throw unsupported(`IGNORE NULLS on ${written}`, undefined);
  }
  const bind = (node: ast.Expr) => bindAt(node, site);
  const spec = specOf(call.over as ast.WindowRef, site.windows);
  const { name, args, type } = callWindow(written, argumentsOf(call).map(bind));
  const orderBy = spec.order_by.map(({ expr }) => bind(expr));
  const isOrdinal = functionKind(written) === 'window' && !VALUE_FUNCTIONS.test(written);
  if (orderBy.length === 0 && (isOrdinal || written === 'nth_value')) {
    throw badWindow(`${written} needs an ordered window.`, 'Add ORDER BY inside OVER (...).');
  }
  if (isOrdinal && spec.window_frame && !isRunningRows(spec.window_frame)) {
    throw badWindow(`${written} takes no window frame.`, 'Remove ROWS or RANGE.');
  }
  const frame = isOrdinal ? undefined : spec.window_frame && bindFrame(spec.window_frame, orderBy, bind);
  const window = {
    kind: 'window',
    call: { name, frame, ignoreNulls: call.null_treatment === 'IgnoreNulls' || undefined },
    partitions: spec.partition_by.length,
    order: spec.order_by.map(directionOf),
  } as const;
  return defer(site.context, window, [...args, ...spec.partition_by.map(bind), ...orderBy], type);
}

type FrameClause = NonNullable<ast.WindowSpec['window_frame']>;

function isRunningRows({ units, start_bound, end_bound }: FrameClause): boolean {
  const start = open(start_bound);
  return (
    units === 'Rows' && start.tag === 'Preceding' && !start.body && (!end_bound || open(end_bound).tag === 'CurrentRow')
  );
}

function specOf(reference: ast.WindowRef, named: ast.Select['named_window']): ast.WindowSpec {
  const { tag, body } = open(reference);
  const name = tag === 'NamedWindow' ? body : body.window_name;
  if (!name) return body as ast.WindowSpec;
  if (tag === 'WindowSpec' && (body.partition_by.length > 0 || body.order_by.length > 0 || body.window_frame)) {
    throw unsupported('Adding to a named window', name.span, 'Write the whole window out.');
  }
  const found = named.find(([defined]) => sameName(defined.value, name.value));
  if (found)
    return specOf(
      found[1],
      named.filter((entry) => entry !== found),
    );
  const hint = spellingHint(
    name.value,
    named.map(([{ value }]) => value),
    'Windows here',
  );
  throw invalid('unknown-window', `There is no window "${name.value}".`, name.span, hint);
}

function bindFrame(
  { units, start_bound, end_bound }: FrameClause,
  orderBy: readonly Expr[],
  bind: (node: ast.Expr) => Expr,
): Frame {
  if (units !== 'Rows' && units !== 'Range')
    throw unsupported(`A ${units.toUpperCase()} frame`, undefined, 'Use ROWS or RANGE.');
  const unit = units === 'Rows' ? 'rows' : 'range';
  const bindBound = (node: ast.FrameBound): FrameBound => {
    const { tag, body } = open(node);
    if (tag === 'CurrentRow') return 'current';
    const direction = tag === 'Preceding' ? 'preceding' : 'following';
    if (!body) return { direction, offset: 'unbounded' };
    const offset = unit === 'rows' ? bind(body) : rangeOffset(bind(body), orderBy);
    if (offset.kind !== 'literal' || !(Number(offset.value ?? -1) >= 0) || (unit === 'rows' && offset.type !== 'int')) {
      throw badWindow(
        'A frame offset must be a constant that is not negative.',
        'Write, for example, ROWS 2 PRECEDING.',
      );
    }
    return { direction, offset };
  };
  const [start, end] = [bindBound(start_bound), end_bound ? bindBound(end_bound) : 'current'] as const;
  const [from, to] = [positionOf(start), positionOf(end)];
  if (from === Infinity || to === -Infinity || from > to)
    throw badWindow('This frame ends before it starts.', 'Swap its bounds.');
  if (unit === 'range' && orderBy.length === 0 && (from > -Infinity || to < Infinity)) {
    throw badWindow('A RANGE frame needs an ordered window.', 'Add ORDER BY inside OVER (...).');
  }
  return { unit, start, end };
}

function rangeOffset(offset: Expr, [key, ...more]: readonly Expr[]): Expr {
  if (key && more.length === 0) {
    if (isNumeric(key.type) && isNumeric(offset.type)) return castTo(offset, key.type);
    if (key.type === 'date' && (isInteger(offset.type) || /^interval (month|day)$/.test(offset.type))) return offset;
    if (key.type === 'timestamp' && isInterval(offset.type)) return offset;
  }
  throw badWindow(
    'A RANGE offset needs one ORDER BY key that it can be added to.',
    'Order by one number, date or timestamp, or use ROWS.',
  );
}

function positionOf(bound: FrameBound): number {
  if (bound === 'current') return 0;
  const distance = bound.offset === 'unbounded' ? Infinity : Number(bound.offset.value);
  return bound.direction === 'preceding' ? -distance : distance;
}

type Group = Readonly<{
  partitions: number;
  keys: readonly Expr[];
  order: readonly Omit<SortKey, 'column'>[];
  calls: WindowCall[];
}>;

/** Computes the window functions in `exprs`, those over the same window in one node. */
export function attachWindows(context: Context, input: Plan, exprs: readonly Expr[]): { plan: Plan; exprs: Expr[] } {
  const groups: Group[] = [];
  const seen: (readonly [Expr, Column])[] = [];
  const lower = (expr: Expr): Expr =>
    replaceIn(expr, (part) => {
      const window = deferredIn(context, part, 'window');
      if (!window) return undefined;
      const known = seen.find(([other]) => sameExpr(other, part));
      if (known) return known[1];
      const { partitions, order, call } = window;
      const args = window.args.map(lower);
      const isNested = !sameExprs(args, window.args);
      const keys = args.splice(args.length - partitions - order.length);
      const column = context.newColumn(call.name, part.type);
      const fits = (group: Group) =>
        group.partitions === partitions &&
        sameExprs(group.keys, keys) &&
        JSON.stringify(group.order) === JSON.stringify(order);
      const group = isNested ? undefined : groups.find(fits);
      if (group) group.calls.push({ ...call, column, args });
      else groups.push({ partitions, keys, order, calls: [{ ...call, column, args }] });
      seen.push([part, column]);
      return column;
    });
  const lowered = exprs.map(lower);
  const plan = groups.reduce((below, { partitions, keys, order, calls }): Plan => {
    const { plan, columns } = materialize(context, below, keys);
    const orderBy = order.map((direction, i) => ({ ...direction, column: columns[partitions + i] as Column }));
    return { kind: 'window', input: plan, partitionBy: columns.slice(0, partitions), orderBy, calls };
  }, input);
  return { plan, exprs: lowered };
}
