import { spellingHint } from '../../core/errors.ts';
import { joinOn, ONE_ROW } from '../../plan/build.ts';
import { at, invalid, unsupported } from '../errors.ts';
import { checkLimit } from '../limits.ts';
import type * as ast from '../parse/ast.ts';
import { open, spanOf, wordsOf } from '../parse/ast.ts';
import { GENERATORS, nameOf, plainArguments } from './calls.ts';
import { refuseOtherClauses } from './clauses.ts';
import type { Context, Relation } from './context.ts';
import { bindExpr, type Site } from './expression.ts';
import { bindGenerator, bindGeneratorCall, type Generator } from './generators.ts';
import { bindJoin } from './joins.ts';
import { applyAlias, type NamedColumn } from './scope.ts';
import { attachSubqueries } from './subqueries.ts';

const NOTHING: Relation = { plan: ONE_ROW, columns: [], order: [] };

export function bindFrom({ from, lateral_views }: ast.Select, context: Context): Relation {
  const tables = from.reduce<Relation | undefined>((left, item) => bindJoins(item, left, context), undefined);
  return lateral_views.reduce((input, view) => bindLateralView(view, input, context), tables ?? NOTHING);
}

/** As in Spark, a comma binds as tightly as JOIN, so an ON clause sees the tables before the comma. */
function bindJoins({ relation, joins }: ast.TableWithJoins, before: Relation | undefined, context: Context): Relation {
  const first = bindFactor(relation, before?.columns ?? [], context);
  const start = before
    ? { plan: joinOn('inner', before.plan, first.plan), columns: [...before.columns, ...first.columns], order: [] }
    : first;
  return joins.reduce(
    (left, clause) => bindJoin(clause, left, bindFactor(clause.relation, left.columns, context), context),
    start,
  );
}

/** `beside` holds the columns to the left, which a lateral relation may read. */
function bindFactor(node: ast.TableFactor, beside: readonly NamedColumn[], context: Context): Relation {
  checkLimit('table references and subqueries', ++context.counts.relations, () => spanOf(node));
  const { tag, body } = open(node);
  const lateral = { ...context, outer: { columns: beside, outer: context.outer } };
  if (tag !== 'Table' && tag !== 'Derived' && tag !== 'NestedJoin')
    throw unsupported(`${wordsOf(node)} in FROM`, spanOf(node));
  refuseOtherClauses(body, ['name', 'alias', 'args', 'lateral', 'subquery', 'table_with_joins']);
  let relation: Relation;
  if (tag === 'NestedJoin') relation = bindJoins(body.table_with_joins, undefined, context);
  else if (tag === 'Derived') relation = context.bindQuery(body.subquery, body.lateral ? lateral : context);
  else if (body.args) relation = bindTableFunction(body.name, body.args.args, lateral);
  else relation = bindTable(body.name, context);
  return { ...relation, columns: applyAlias(relation.columns, body.alias) };
}

function bindTable(parts: ast.ObjectName, context: Context): Relation {
  const name = parts.map((part) => part.Identifier.value).join('.');
  const cte = context.ctes.get(name.toLowerCase());
  if (cte) return cte();
  const table = context.tables.get(name.toLowerCase());
  if (table instanceof Error) throw table;
  if (!table && parts.length > 1) {
    throw unsupported(
      'A database name',
      spanOf(parts),
      `Write the table's name alone: ${parts.at(-1)?.Identifier.value}.`,
    );
  }
  if (!table) {
    const known = [...context.ctes.keys(), ...context.catalogNames];
    const hint =
      known.length > 0 ? spellingHint(name, known, 'Tables') : 'Name your tables with --data DIR or --table NAME=PATH.';
    throw invalid('unknown-table', `There is no table "${name}".`, spanOf(parts), hint);
  }
  const columns = table.columns.map(({ name, type }, field) => ({ column: context.newColumn(name, type), field }));
  const qualifier = parts.at(-1)?.Identifier.value;
  return {
    plan: { kind: 'scan', table, columns },
    columns: columns.map(({ column }) => ({ name: column.name, qualifier, column })),
    order: [],
  };
}

function bindTableFunction(parts: ast.ObjectName, args: readonly ast.Argument[], context: Context): Relation {
  const name = nameOf({ name: parts });
  if (!GENERATORS.test(name))
    throw unsupported(
      `The table function ${name}`,
      spanOf(parts),
      'For a series of numbers, use explode(sequence(1, 10)).',
    );
  const site: Site = { context, columns: [], clause: 'FROM' };
  const generator = at(
    () => spanOf(parts),
    () =>
      bindGenerator(
        name,
        plainArguments(args).map((arg) => bindExpr(arg, site)),
        [],
        site,
      ),
  );
  return attachGenerator(context, NOTHING, generator);
}

function bindLateralView(view: ast.LateralView, input: Relation, context: Context): Relation {
  const generator = bindGeneratorCall(view.lateral_view, view.lateral_col_alias, {
    context,
    columns: input.columns,
    clause: 'LATERAL VIEW',
  });
  if (!generator) throw unsupported('This LATERAL VIEW', spanOf(view), 'It takes explode or posexplode.');
  const qualifier = view.lateral_view_name[0]?.Identifier.value;
  const node = { ...generator.node, outer: generator.node.outer || view.outer };
  return attachGenerator(context, input, {
    node,
    columns: generator.columns.map((column) => ({ ...column, qualifier })),
  });
}

function attachGenerator(context: Context, input: Relation, { node, columns }: Generator): Relation {
  const { plan, exprs } = attachSubqueries(context, input.plan, [node.array]);
  return {
    plan: { ...node, input: plan, array: exprs[0] ?? node.array },
    columns: [...input.columns, ...columns],
    order: [],
  };
}
