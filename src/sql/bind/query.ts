import { isInteger } from '../../core/types.ts';
import { castTo } from '../../functions/index.ts';
import { columnsIn } from '../../plan/expr.ts';
import type { Plan } from '../../plan/plan.ts';
import { invalid, unsupported } from '../errors.ts';
import { checkLimit } from '../limits.ts';
import type * as ast from '../parse/ast.ts';
import { open, spanOf, wordsOf } from '../parse/ast.ts';
import { refuseOtherClauses } from './clauses.ts';
import type { Context, Relation } from './context.ts';
import { bindExpr } from './expression.ts';
import { applyAlias } from './scope.ts';
import { bindSelect, orderRelation } from './select.ts';
import { bindSetOperation, commonTypes } from './set-operations.ts';
import { hasSubquery } from './subqueries.ts';

export function bindQuery(query: ast.Query, outerContext: Context): Relation {
  refuseOtherClauses(query, ['with', 'body', 'order_by', 'limit_clause']);
  checkLimit('table references and subqueries', ++outerContext.counts.relations, () => spanOf(query));
  const context = withCtes(query, outerContext);
  const relation = bindBody(query.body, query.order_by?.kind.Expressions ?? [], context);
  if (!query.limit_clause) return relation;

  const { tag, body } = open(query.limit_clause);
  if (tag !== 'LimitOffset') throw unsupported('This form of LIMIT', spanOf(query.limit_clause));
  refuseOtherClauses(body, ['limit', 'offset']);
  const limit = body.limit && bindCount(body.limit, 'LIMIT', context);
  const offset = body.offset ? bindCount(body.offset.value, 'OFFSET', context) : 0;
  return { ...relation, plan: { kind: 'sort', input: relation.plan, keys: relation.order, limit, offset } };
}

/** The relation's plan, with its order applied at the root. */
export function sorted({ plan, order }: Relation): Plan {
  return order.length === 0 || (plan.kind === 'sort' && plan.keys === order)
    ? plan
    : { kind: 'sort', input: plan, keys: order, offset: 0 };
}

function withCtes({ with: clause }: ast.Query, outer: Context): Context {
  if (!clause) return outer;
  if (clause.recursive) throw unsupported('WITH RECURSIVE', spanOf(clause));
  const own = new Set<string>();
  let context = outer;
  for (const { alias, query } of clause.cte_tables) {
    const earlier = context;
    const name = alias.name.value.toLowerCase();
    if (own.has(name))
      throw invalid('duplicate-name', `WITH defines "${alias.name.value}" twice.`, alias.name.span, 'Rename one.');
    own.add(name);
    const bind = () => {
      const relation = bindQuery(query, earlier);
      return { ...relation, columns: applyAlias(relation.columns, alias) };
    };
    context = { ...earlier, ctes: new Map(earlier.ctes).set(name, bind) };
  }
  return context;
}

function bindBody(node: ast.QueryBody, orderBy: readonly ast.OrderItem[], context: Context): Relation {
  const { tag, body } = open(node);
  switch (tag) {
    case 'Select':
      return bindSelect(body, orderBy, context);
    case 'Query':
      return orderRelation(bindQuery(body, context), orderBy, context);
    case 'SetOperation':
      return orderRelation(
        bindSetOperation(body, (part) => bindBody(part, [], context), context),
        orderBy,
        context,
      );
    case 'Values':
      return orderRelation(bindValues(body, context), orderBy, context);
    default:
      throw unsupported(wordsOf(node), spanOf(node), 'Riffle only reads tables; -o FILE saves a result.');
  }
}

function bindValues({ rows: nodes }: ast.ValuesClause, context: Context): Relation {
  const rows = nodes.map(({ content }) =>
    content.map((node) => {
      const expr = bindExpr(node, { context, columns: [], clause: 'VALUES' });
      if (hasSubquery(expr) || columnsIn(expr).length > 0)
        throw unsupported('A column or subquery in VALUES', spanOf(node), 'Use SELECT ... UNION ALL.');
      return expr;
    }),
  );
  const columns = commonTypes(rows, nodes, 'VALUES').map((type, i) => context.newColumn(`col${i + 1}`, type));
  return {
    plan: {
      kind: 'values',
      columns,
      rows: rows.map((row) => row.map((expr, i) => castTo(expr, columns[i]?.type ?? expr.type))),
    },
    columns: columns.map((column) => ({ name: column.name, column })),
    order: [],
  };
}

function bindCount(node: ast.Expr, clause: string, context: Context): number {
  const count = bindExpr(node, { context, columns: [], clause });
  const value = count.kind === 'literal' && isInteger(count.type) ? Number(count.value ?? -1) : -1;
  if (value >= 0 && value < 2 ** 31) return value;
  throw invalid(
    'invalid-limit',
    `${clause} takes a whole number from 0 to 2147483647.`,
    spanOf(node),
    `Write, for example, ${clause} 10.`,
  );
}
