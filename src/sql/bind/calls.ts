import { callAggregate, callFunction, castTo, functionKind, unknownFunction } from '../../functions/index.ts';
import { columnsIn, type Expr, idsOf, literal, sameExpr, sameExprs, TRUE } from '../../plan/expr.ts';
import type { Measure } from '../../plan/plan.ts';
import { invalid, unsupported } from '../errors.ts';
import type * as ast from '../parse/ast.ts';
import { open, wordsOf } from '../parse/ast.ts';
import type { Site } from './expression.ts';
import { deferWindow } from './windows.ts';

export type Bind = (node: ast.Expr, site: Site) => Expr;

export const GENERATORS = /^(pos)?explode(_outer)?$/;
/** With three arguments, these take a unit such as DAY first. */
const TAKE_A_UNIT = /^(?:timestamp|date_?)(add|diff)$/;

export const nameOf = ({ name }: Pick<ast.FunctionCall, 'name'>) =>
  name.map((part) => part.Identifier.value.toLowerCase()).join('.');

function listOf({ args }: ast.FunctionCall) {
  const { tag, body } = open(args);
  if (tag === 'None') return { args: [], clauses: [], duplicate_treatment: undefined };
  if (tag !== 'List') throw unsupported('A query as the only argument', undefined, 'Put it in parentheses of its own.');
  return body;
}

export const isDistinct = (call: ast.FunctionCall) => listOf(call).duplicate_treatment === 'Distinct';

export function plainArguments(args: readonly ast.Argument[]): ast.Expr[] {
  return args.map((argument) => {
    const { tag, body } = open(argument);
    const value = tag === 'Unnamed' ? open(body) : undefined;
    if (value?.tag !== 'Expr')
      throw unsupported(
        value ? '* as an argument' : 'A named argument',
        undefined,
        'List the values in order; only count(*) takes a star.',
      );
    return value.body;
  });
}

/** `count(*)` has none. */
export function argumentsOf(call: ast.FunctionCall): ast.Expr[] {
  const { args, clauses } = listOf(call);
  if (clauses[0]) throw unsupported(`${wordsOf(clauses[0])} inside a call`, undefined);
  if (nameOf(call) !== 'count') return plainArguments(args);
  if (args.length === 0) throw invalid('wrong-arguments', 'count needs an argument.', undefined, 'Write count(*).');
  const only = args.length === 1 && args[0] ? open(args[0]) : undefined;
  return only?.tag === 'Unnamed' && open(only.body).tag === 'Wildcard' && !isDistinct(call) ? [] : plainArguments(args);
}

export function bindCall(call: ast.FunctionCall, site: Site, bind: Bind): Expr {
  const name = nameOf(call);
  if (GENERATORS.test(name)) {
    throw invalid(
      'misplaced-function',
      `${name} cannot be used here.`,
      undefined,
      'Make it a whole item of the SELECT list, or use LATERAL VIEW.',
    );
  }
  const kind = functionKind(name);
  if (call.over && kind !== 'scalar') return deferWindow(call, site, bind);
  if (kind === 'aggregate' || call.within_group.length > 0) return bindAggregate(call, site, bind);
  if (kind === 'window')
    throw invalid('misplaced-function', `${name} needs an OVER clause.`, undefined, 'Add OVER (ORDER BY ...).');
  if (kind && (call.over || call.filter || call.null_treatment || isDistinct(call))) {
    throw invalid(
      'misplaced-function',
      `${name} is not an aggregate or window function.`,
      undefined,
      'Remove OVER, FILTER, DISTINCT or IGNORE NULLS.',
    );
  }
  const isGrouping = name === 'grouping' || name === 'grouping_id';
  if (!kind && !isGrouping && name !== 'extract') throw unknownFunction(name);
  const nodes = argumentsOf(call);
  const takesUnit = nodes.length === 3 && TAKE_A_UNIT.exec(name);
  const args = nodes.map((node, i) => {
    const { tag, body } = open(node);
    return takesUnit && i === 0 && tag === 'Identifier' ? literal(body.value, 'string') : bind(node, site);
  });
  if (takesUnit) return callFunction(`timestamp${takesUnit[1]}`, args);
  if (!isGrouping) return callFunction(name === 'extract' ? 'date_part' : name, args, site.context.now);
  if (!site.measures) throw misplaced(name, site);
  return { kind: 'call', name, args, type: name === 'grouping' ? 'tinyint' : 'bigint' };
}

export const misplaced = (name: string, { clause }: Site) =>
  invalid(
    'misplaced-function',
    `${name} cannot be used in ${clause}.`,
    undefined,
    'Compute it in a subquery, or test an aggregate in HAVING.',
  );

function bindAggregate(call: ast.FunctionCall, site: Site, bind: Bind): Expr {
  const { measures, context } = site;
  if (!measures) throw misplaced(`The aggregate ${nameOf(call)}`, site);
  const inner: Site = {
    ...site,
    clause: 'another aggregate',
    aliasesFirst: false,
    measures: undefined,
    windows: undefined,
  };
  const { name, args, type } = callAggregate(...aggregateOf(call, (node) => bind(node, inner)), {
    distinct: isDistinct(call),
  });
  const filter = call.filter && bind(call.filter, inner);
  if (filter && filter.type !== 'boolean' && filter.type !== 'void') {
    throw invalid(
      'type-mismatch',
      `FILTER needs a boolean, not ${filter.type}.`,
      undefined,
      'Compare the value with something.',
    );
  }
  checkAggregatesOwnRows([...args, filter ?? TRUE], site);

  const measure = { name, args, distinct: isDistinct(call) || undefined, filter: filter && castTo(filter, 'boolean') };
  const known = measures.find((other) => sameMeasure(other, measure));
  if (known) return known.column;
  const column = context.newColumn(name, type);
  measures.push({ column, ...measure });
  return column;
}

/** The function and arguments that a call means, once WITHIN GROUP and IGNORE NULLS are spelled as arguments. */
function aggregateOf(call: ast.FunctionCall, bind: (node: ast.Expr) => Expr): [name: string, args: Expr[]] {
  const [name, args] = [nameOf(call), argumentsOf(call).map(bind)];
  const [order, ...more] = call.within_group;
  if (order) {
    if (name !== 'percentile_cont' || more.length > 0 || order.options.sort === 'Desc') {
      throw unsupported(
        `This WITHIN GROUP on ${name}`,
        undefined,
        'It works as percentile_cont(p) WITHIN GROUP (ORDER BY x).',
      );
    }
    return ['percentile', [bind(order.expr), ...args]];
  }
  if (!call.null_treatment) return [name, args];
  if (!/^((first|last)(_value)?|any_value)$/.test(name)) throw unsupported(`IGNORE NULLS on ${name}`, undefined);
  return [name, [...args, literal(call.null_treatment === 'IgnoreNulls', 'boolean')]];
}

function checkAggregatesOwnRows(exprs: readonly Expr[], { columns, measures = [] }: Site): void {
  const read = exprs.flatMap(columnsIn);
  const [own, results] = [idsOf(columns.map(({ column }) => column)), idsOf(measures.map(({ column }) => column))];
  if (read.some(({ id }) => results.has(id))) {
    throw invalid(
      'misplaced-function',
      'An aggregate cannot be used in another aggregate.',
      undefined,
      'Compute the inner one in a subquery.',
    );
  }
  if (read.length > 0 && !read.some(({ id }) => own.has(id))) {
    throw unsupported(
      "An aggregate of the outer query's columns",
      undefined,
      'Compute it in the outer query and give it an alias.',
    );
  }
}

const sameMeasure = (a: Measure, b: Omit<Measure, 'column'>) =>
  a.name === b.name &&
  a.distinct === b.distinct &&
  sameExprs(a.args, b.args) &&
  sameExpr(a.filter ?? TRUE, b.filter ?? TRUE);
