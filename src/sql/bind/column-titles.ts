import type * as ast from '../parse/ast.ts';
import { open, wordsOf } from '../parse/ast.ts';
import { argumentsOf, isDistinct, nameOf } from './calls.ts';
import { bindType } from './literals.ts';
import { asBinary, isOperation, type Operation, regroup } from './operators.ts';

/** The name of a result column that has no alias, in Spark's manner: `age`, `count(1)`, `(qty + 1)`. */
export function columnTitle(node: ast.Expr): string {
  const { tag, body } = open(node);
  if (tag === 'Nested') return columnTitle(body);
  const isCastColumn = tag === 'Cast' && String(open(body.expr).tag).endsWith('Identifier');
  return describe(isCastColumn ? body.expr : node);
}

const list = (nodes: readonly ast.Expr[]) => nodes.map(describe).join(', ');
const not = (negated: boolean, text: string) => (negated ? `(NOT ${text})` : text);
const UNARY: Readonly<Record<string, string>> = { Minus: '-', Plus: '+', Not: 'NOT', BitwiseNot: '~' };

function describe(node: ast.Expr | Operation): string {
  if (isOperation(node)) {
    const parts = node.operands.map(describe);
    if (node.name === '||') return `concat(${parts.join(', ')})`;
    if (node.name === '<>') return not(true, `(${parts.join(' = ')})`);
    return `(${parts.join(` ${node.name === 'div' ? 'div' : node.name?.toUpperCase()} `)})`;
  }
  const binary = asBinary(node);
  if (binary) return describe(regroup(binary));
  const { tag, body } = open(node);
  switch (tag) {
    case 'Identifier':
      return body.value;
    case 'CompoundIdentifier':
      return body.at(-1)?.value ?? '';
    case 'CompoundFieldAccess':
      return body.access_chain.reduce(
        (text, { Dot, Subscript }) =>
          Dot ? describe(Dot) : `${text}[${Subscript?.Index ? describe(Subscript.Index.index) : ''}]`,
        describe(body.root),
      );
    case 'Value':
      return describeValue(body.value);
    case 'TypedString':
      return `${wordsOf(body.data_type)} '${describeValue(body.value.value)}'`;
    case 'Nested':
      return describe(body);
    case 'Tuple':
      return `(${list(body)})`;
    case 'UnaryOp':
      return body.op === 'Minus' && open(body.expr).tag === 'Value'
        ? `-${describe(body.expr)}`
        : `(${UNARY[body.op]} ${describe(body.expr)})`;
    case 'IsDistinctFrom':
    case 'IsNotDistinctFrom':
      return not(tag === 'IsDistinctFrom', `(${body.map(describe).join(' <=> ')})`);
    case 'Between':
      return not(body.negated, `between(${list([body.expr, body.low, body.high])})`);
    case 'In': {
      const target = open(body.target);
      return not(
        body.negated,
        `(${describe(body.expr)} IN (${target.tag === 'List' ? list(target.body) : 'listquery()'}))`,
      );
    }
    case 'Like':
    case 'ILike':
    case 'RLike':
      return not(body.negated, `${describe(body.expr)} ${tag.toUpperCase()} ${describe(body.pattern)}`);
    case 'Case': {
      const test = (condition: ast.Expr) =>
        body.operand ? `(${describe(body.operand)} = ${describe(condition)})` : describe(condition);
      const branches = body.conditions.map(
        ({ condition, result }) => `WHEN ${test(condition)} THEN ${describe(result)} `,
      );
      return `CASE ${branches.join('')}${body.else_result ? `ELSE ${describe(body.else_result)} ` : ''}END`;
    }
    case 'Cast':
      return `${body.kind === 'TryCast' ? 'TRY_CAST' : 'CAST'}(${describe(body.expr)} AS ${bindType(body.data_type).toUpperCase()})`;
    case 'Function':
      return describeCall(body);
    case 'Exists':
      return not(body.negated, 'exists()');
    case 'Subquery':
      return 'scalarsubquery()';
    default:
      return `(${describe(body as ast.Expr)} ${wordsOf(node)})`;
  }
}

function describeValue(value: ast.Value): string {
  if (value === 'Null') return 'NULL';
  if ('Interval' in value) return 'INTERVAL';
  return 'Number' in value ? value.Number[0].replace(/[a-z]+$/i, '') : String(Object.values(value)[0]);
}

function describeCall(call: ast.FunctionCall): string {
  const args = list(argumentsOf(call)) || (nameOf(call) === 'count' ? '1' : '');
  const filter = call.filter ? ` FILTER (WHERE ${describe(call.filter)})` : '';
  return `${nameOf(call)}(${isDistinct(call) ? 'DISTINCT ' : ''}${args})${filter}${call.over ? ` OVER ${describeWindow(call.over)}` : ''}`;
}

function describeWindow(window: ast.WindowRef): string {
  const { tag, body } = open(window);
  if (tag === 'NamedWindow') return body.value;
  const order = body.order_by.map(({ expr, options }) => `${describe(expr)}${options.sort === 'Desc' ? ' DESC' : ''}`);
  const clauses = [
    body.partition_by.length > 0 && `PARTITION BY ${list(body.partition_by)}`,
    order.length > 0 && `ORDER BY ${order.join(', ')}`,
  ];
  return `(${clauses.filter(Boolean).join(' ')})`;
}
