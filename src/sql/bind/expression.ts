import { callFunction, castTo } from '../../functions/index.ts';
import { type Expr, FALSE, literal, sizeOf, TRUE } from '../../plan/expr.ts';
import type { Measure } from '../../plan/plan.ts';
import { at, invalid, unsupported } from '../errors.ts';
import { checkLimit } from '../limits.ts';
import type * as ast from '../parse/ast.ts';
import { open, spanOf, wordsOf } from '../parse/ast.ts';
import { call } from './call-function.ts';
import { argumentsOf, bindCall, nameOf } from './calls.ts';
import type { Context } from './context.ts';
import { bindType, bindValue, numberLiteral } from './literals.ts';
import { asBinary, isOperation, type Operation, regroup } from './operators.ts';
import { findColumn, findOuterColumn, type NamedColumn, unknownColumn } from './scope.ts';
import { deferSubquery } from './subqueries.ts';

/** Where an expression stands: what its names mean there, and what it may contain. */
export type Site = Readonly<{
  context: Context;
  columns: readonly NamedColumn[];
  /** The clause's name, for messages. */
  clause: string;
  /** Finds a name among the SELECT list's aliases. Input columns come first unless `aliasesFirst`. */
  alias?: (name: ast.Ident) => Expr | undefined;
  aliasesFirst?: boolean;
  /** Collects aggregate calls, where they are allowed. */
  measures?: Measure[];
  /** The WINDOW clause, where window functions are allowed. */
  windows?: ast.Select['named_window'];
}>;

const negateIf = (negated: boolean, expr: Expr) => (negated ? call('not', expr) : expr);
const UNARY: Readonly<Record<string, string>> = { Minus: 'negative', Plus: 'positive', Not: 'not', BitwiseNot: '~' };
/** Functions that SQL calls without parentheses. */
const BARE_FUNCTIONS = /^current_(date|timestamp)$/i;

export function bindExpr(node: ast.Expr | Operation, site: Site): Expr {
  const { counts } = site.context;
  const span = () => spanOf(node);
  checkLimit('nested expressions', ++counts.depth, span);
  checkLimit('expression parts', ++counts.parts, span);
  const expr = at(span, () => (isOperation(node) ? bindOperation(node, site) : bindNode(node, site)));
  counts.depth--;
  // BETWEEN and the like repeat an operand, so nesting them doubles the size at each level.
  checkLimit('expression parts', sizeOf(expr), span);
  return expr;
}

export function bindCondition(node: ast.Expr, site: Site): Expr {
  const condition = bindExpr(node, site);
  if (condition.type === 'boolean' || condition.type === 'void') return castTo(condition, 'boolean');
  throw invalid(
    'type-mismatch',
    `${site.clause} needs a boolean, not ${condition.type}.`,
    spanOf(node),
    'Compare the value with something.',
  );
}

function bindOperation({ name, op, operands }: Operation, site: Site): Expr {
  if (!name) throw unsupported(`The operator ${wordsOf(op)}`, undefined);
  return callFunction(
    name === '||' ? 'concat' : name,
    operands.map((operand) => bindExpr(operand, site)),
  );
}

function bindNode(node: ast.Expr, site: Site): Expr {
  const binary = asBinary(node);
  if (binary) return bindOperation(regroup(binary), site);
  const bind = (part: ast.Expr) => bindExpr(part, site);
  const { tag, body } = open(node);
  switch (tag) {
    case 'Identifier':
      return bindName([body], site);
    case 'CompoundIdentifier':
      return bindName(body, site);
    case 'CompoundFieldAccess':
      return bindSubscripts(body.root, body.access_chain, site);
    case 'Value':
      return bindValue(body, site.context.parameters);
    case 'TypedString': {
      const type = bindType(body.data_type);
      if (type !== 'date' && type !== 'timestamp') throw unsupported(`A ${type} literal`, undefined, 'Use CAST.');
      return castTo(bindValue(body.value, site.context.parameters), type);
    }
    case 'Nested':
      return bind(body);
    case 'UnaryOp': {
      const operand = open(body.expr);
      const number = operand.tag === 'Value' && typeof operand.body.value === 'object' ? operand.body.value : {};
      // The sign belongs to the literal, so that -2147483648 is an int.
      if (body.op === 'Minus' && 'Number' in number) return numberLiteral(`-${(number.Number as [string])[0]}`);
      const name = UNARY[body.op];
      if (!name) throw unsupported(`The operator ${wordsOf(body.op)}`, undefined);
      return call(name, bind(body.expr));
    }
    case 'IsNull':
    case 'IsUnknown':
      return call('isnull', bind(body));
    case 'IsNotNull':
    case 'IsNotUnknown':
      return call('isnotnull', bind(body));
    case 'IsTrue':
    case 'IsNotTrue':
    case 'IsFalse':
    case 'IsNotFalse':
      return negateIf(tag.includes('Not'), call('<=>', bind(body), tag.endsWith('True') ? TRUE : FALSE));
    case 'IsDistinctFrom':
    case 'IsNotDistinctFrom':
      return negateIf(tag === 'IsDistinctFrom', call('<=>', ...body.map(bind)));
    case 'Between': {
      const value = bind(body.expr);
      return negateIf(body.negated, call('and', call('>=', value, bind(body.low)), call('<=', value, bind(body.high))));
    }
    case 'In':
      return negateIf(body.negated, bindIn(body, site));
    case 'Like':
    case 'ILike':
    case 'RLike':
      return bindLike(tag.toLowerCase(), body, site);
    case 'Case':
      return bindCase(body, site);
    case 'Cast':
      return castTo(bind(body.expr), bindType(body.data_type), { written: true, orNull: body.kind === 'TryCast' });
    case 'Function':
      return bindCall(body, site, bindExpr);
    case 'Exists':
      return negateIf(body.negated, deferSubquery('exists', body.subquery, [], site));
    case 'Subquery':
      return deferSubquery('scalar', body, [], site);
    default:
      throw unsupported(`${wordsOf(node).replace(/ OP$/, ' with a comparison')} in an expression`, undefined);
  }
}

function bindName(parts: readonly ast.Ident[], site: Site): Expr {
  const [name, qualifier, excess] = parts.toReversed() as [ast.Ident, ...ast.Ident[]];
  if (excess) throw unsupported('A name with more than two parts', excess.span, 'Write table.column.');
  const alias = () => (qualifier ? undefined : site.alias?.(name));
  const reference = (entry: NamedColumn | undefined) => {
    const column = entry && { ...entry.column };
    if (column) site.context.spans.set(column, name.span);
    return column;
  };
  const found =
    (site.aliasesFirst ? alias() : undefined) ??
    reference(findColumn(site.columns, name, qualifier)) ??
    alias() ??
    reference(findOuterColumn(site.context.outer, name, qualifier));
  if (found) return found;
  if (!qualifier && BARE_FUNCTIONS.test(name.value))
    return callFunction(name.value.toLowerCase(), [], site.context.now);
  throw unknownColumn({ columns: site.columns, outer: site.context.outer }, name, qualifier);
}

type Access = Readonly<{ Dot?: ast.Expr; Subscript?: { Index?: { index: ast.Expr } } }>;

function bindSubscripts(root: ast.Expr, chain: readonly Access[], site: Site): Expr {
  const [qualifier, name] = [open(root), chain[0]?.Dot && open(chain[0].Dot)];
  const qualified = qualifier.tag === 'Identifier' && name?.tag === 'Identifier';
  checkLimit('nested expressions', chain.length);
  const array = qualified ? bindName([qualifier.body, name.body], site) : bindExpr(root, site);
  return chain.slice(qualified ? 1 : 0).reduce((value, { Subscript }) => {
    if (!Subscript?.Index)
      throw unsupported('A field or slice of a value', undefined, 'Arrays take an index, as in words[0].');
    return call('element', value, bindExpr(Subscript.Index.index, site));
  }, array);
}

/** The parts of `(a, b)`, or of a single value. */
export function partsOf(node: ast.Expr): readonly ast.Expr[] {
  const { tag, body } = open(node);
  return tag === 'Tuple' ? body : [node];
}

function bindIn({ expr, target }: ast.In, site: Site): Expr {
  const bindRow = (node: ast.Expr) => partsOf(node).map((part) => bindExpr(part, site));
  const operands = bindRow(expr);
  const { tag, body } = open(target);
  if (tag === 'Subquery') return deferSubquery('in', body, operands, site);
  if (tag !== 'List') throw unsupported(`IN ${wordsOf(target)}`, undefined);
  if (operands.length === 1) return callFunction('in', [...operands, ...body.map((item) => bindExpr(item, site))]);
  // Spark compares rows in a list as structs, where NULL equals NULL.
  const matches = body.map(bindRow).map((row) => {
    if (row.length !== operands.length) {
      throw invalid(
        'column-count',
        `Each row after IN needs ${operands.length} values.`,
        undefined,
        'Match the left side.',
      );
    }
    return callFunction(
      'and',
      row.map((value, i) => call('<=>', operands[i] as Expr, value)),
    );
  });
  return callFunction('or', [FALSE, ...matches]);
}

function bindLike(name: string, { expr, pattern, negated, any, escape_char }: ast.Like, site: Site): Expr {
  const value = bindExpr(expr, site);
  const escapes = escape_char ? [bindExpr(escape_char, site)] : [];
  const test = (node: ast.Expr) => negateIf(negated, call(name, value, bindExpr(node, site), ...escapes));
  if (any) return call('or', FALSE, ...partsOf(pattern).map(test));
  // The parser reads `ALL ('a', 'b')` as a call.
  const { tag, body } = open(pattern);
  if (tag !== 'Function' || !/^(all|some)$/.test(nameOf(body))) return test(pattern);
  const tests = argumentsOf(body).map(test);
  return nameOf(body) === 'all' ? call('and', TRUE, ...tests) : call('or', FALSE, ...tests);
}

function bindCase({ operand, conditions, else_result }: ast.Case, site: Site): Expr {
  const value = operand && bindExpr(operand, site);
  const branches = conditions.flatMap(({ condition, result }) => [
    value ? call('=', value, bindExpr(condition, site)) : bindCondition(condition, { ...site, clause: 'WHEN' }),
    bindExpr(result, site),
  ]);
  return callFunction('case', [...branches, else_result ? bindExpr(else_result, site) : literal(null, 'void')]);
}
