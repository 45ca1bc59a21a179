import { type Expr, sameExpr, sizeOf } from '../../plan/expr.ts';
import { invalid, unsupported } from '../errors.ts';
import { checkLimit } from '../limits.ts';
import type * as ast from '../parse/ast.ts';
import { open, spanOf } from '../parse/ast.ts';
import { refuseOtherClauses } from './clauses.ts';
import { columnTitle } from './column-titles.ts';
import { bindExpr, type Site } from './expression.ts';
import { bindGeneratorCall, type Generator } from './generators.ts';
import { findColumn, type NamedColumn, sameName, unknownColumn, unknownQualifier, visible } from './scope.ts';

export type Item = Readonly<{ name: string; expr: Expr }>;

export function bindSelectList(
  nodes: readonly ast.SelectItem[],
  outerSite: Site,
): { items: Item[]; generators: Generator['node'][] } {
  const items: Item[] = [];
  const generators: Generator['node'][] = [];
  // An item may use the alias of one before it.
  const site: Site = { ...outerSite, alias: (name) => findItem(items, name, outerSite) };
  const addColumns = (columns: readonly NamedColumn[], span: ast.Ident['span'] | undefined) => {
    for (const { name, column } of columns) {
      const expr = { ...column };
      if (span) site.context.spans.set(expr, span);
      items.push({ name, expr });
    }
  };
  for (const node of nodes) {
    const { tag, body } = open(node);
    if (tag === 'Wildcard' || tag === 'QualifiedWildcard') {
      addColumns(
        tag === 'Wildcard' ? expandStar(undefined, body, site) : expandStar(body[0].ObjectName, body[1], site),
        spanOf(node),
      );
      continue;
    }
    const expr = tag === 'UnnamedExpr' ? body : body.expr;
    const aliases = tag === 'UnnamedExpr' ? [] : tag === 'ExprWithAlias' ? [body.alias] : body.aliases;
    const generator = bindGeneratorCall(expr, aliases, site);
    if (generator) {
      generators.push(generator.node);
      addColumns(generator.columns, spanOf(node));
    } else if (aliases.length > 1) throw unsupported('Several names for one value', spanOf(aliases));
    else items.push({ expr: bindExpr(expr, site), name: aliases[0]?.value ?? columnTitle(expr) });
  }
  return { items, generators };
}

function expandStar(
  table: ast.ObjectName | undefined,
  options: ast.WildcardOptions,
  site: Site,
): readonly NamedColumn[] {
  refuseOtherClauses(options, ['opt_except']);
  const qualifier = table?.at(-1)?.Identifier;
  const columns = qualifier
    ? site.columns
        .filter((entry) => sameName(entry.qualifier, qualifier.value))
        .sort((a, b) => Number(b.hidden ?? 0) - Number(a.hidden ?? 0))
    : visible(site.columns);
  if (qualifier && columns.length === 0) throw unknownQualifier(site.columns, qualifier);
  if (columns.length === 0)
    throw invalid('unknown-column', 'There are no columns for * to select.', spanOf(options), 'Add a FROM clause.');
  const names = options.opt_except ? [options.opt_except.first_element, ...options.opt_except.additional_elements] : [];
  const excepted = names.map((name) => {
    const found = findColumn(columns, name, qualifier);
    if (!found) throw unknownColumn({ columns }, name);
    return found;
  });
  return columns.filter((entry) => !excepted.includes(entry));
}

export function findItem(items: readonly Item[], { value, span }: ast.Ident, { context }: Site): Expr | undefined {
  const [first, ...others] = items.filter(({ name }) => sameName(name, value));
  if (!first) return undefined;
  if (others.some(({ expr }) => !sameExpr(expr, first.expr))) {
    throw invalid(
      'ambiguous-column',
      `The name "${value}" is ambiguous.`,
      span,
      'Give each item of the SELECT list its own alias.',
    );
  }
  // An alias stands for its whole expression, so a chain of them can double in size at each step.
  context.counts.parts += sizeOf(first.expr);
  checkLimit('expression parts', context.counts.parts, () => span);
  return first.expr;
}

/** In GROUP BY and ORDER BY, a bare whole number is a position in the SELECT list. */
export function itemAt(node: ast.Expr, items: readonly Item[], clause: string): Expr | undefined {
  const { tag, body } = open(node);
  if (tag === 'Nested') return itemAt(body, items, clause);
  const text = tag === 'Value' && typeof body.value === 'object' && 'Number' in body.value ? body.value.Number[0] : '';
  if (!/^\d{1,9}$/.test(text)) return undefined;
  const item = items[Number(text) - 1];
  if (item) return item.expr;
  throw invalid(
    'invalid-position',
    `${clause} ${text} is not a position in the SELECT list.`,
    spanOf(node),
    `Positions run from 1 to ${items.length}.`,
  );
}
