import { QueryError, spellingHint } from '../../core/errors.ts';
import type { Column } from '../../plan/expr.ts';
import { invalid } from '../errors.ts';
import type { Alias, Ident } from '../parse/ast.ts';

/** `hidden` marks a USING column's own side, which only a qualified name reaches. */
export type NamedColumn = Readonly<{ name: string; qualifier?: string; column: Column; hidden?: boolean }>;
export type Scope = Readonly<{ columns: readonly NamedColumn[]; outer?: Scope }>;

export const sameName = (a: string | undefined, b: string) => a?.toLowerCase() === b.toLowerCase();
export const visible = (columns: readonly NamedColumn[]) => columns.filter(({ hidden }) => !hidden);

const byName = new WeakMap<readonly NamedColumn[], Map<string, NamedColumn[]>>();

function named(columns: readonly NamedColumn[], name: string): readonly NamedColumn[] {
  let index = byName.get(columns);
  if (!index) {
    index = new Map();
    for (const entry of columns)
      index.set(entry.name.toLowerCase(), [...(index.get(entry.name.toLowerCase()) ?? []), entry]);
    byName.set(columns, index);
  }
  return index.get(name.toLowerCase()) ?? [];
}

/** Finds a name among one query's columns. Refuses a name that fits several. */
export function findColumn(columns: readonly NamedColumn[], name: Ident, qualifier?: Ident): NamedColumn | undefined {
  const matches = named(columns, name.value).filter((entry) =>
    qualifier ? sameName(entry.qualifier, qualifier.value) : !entry.hidden,
  );
  if (matches.every(({ column }) => column.id === matches[0]?.column.id)) return matches[0];
  const spellings = new Set(
    matches.map((entry) => (entry.qualifier ? `${entry.qualifier}.${entry.name}` : entry.name)),
  );
  const hint =
    spellings.size > 1 ? `Write ${[...spellings].join(' or ')}.` : 'Give each table or column its own alias.';
  throw invalid('ambiguous-column', `The column "${name.value}" is ambiguous.`, name.span, hint);
}

export function findOuterColumn(scope: Scope | undefined, name: Ident, qualifier?: Ident): NamedColumn | undefined {
  return scope && (findColumn(scope.columns, name, qualifier) ?? findOuterColumn(scope.outer, name, qualifier));
}

export function unknownColumn(scope: Scope, name: Ident, qualifier?: Ident): QueryError {
  const all = (level: Scope | undefined): NamedColumn[] => (level ? [...level.columns, ...all(level.outer)] : []);
  const candidates = all(scope).filter((entry) => !qualifier || sameName(entry.qualifier, qualifier.value));
  if (qualifier && candidates.length === 0) return unknownQualifier(all(scope), qualifier);
  return new QueryError({
    code: 'unknown-column',
    message: `There is no column "${name.value}"${qualifier ? ` in "${qualifier.value}"` : ''}.`,
    span: name.span,
    hint: spellingHint(
      name.value,
      candidates.map((entry) => entry.name),
      'Columns here',
    ),
  });
}

export function unknownQualifier(columns: readonly NamedColumn[], { value, span }: Ident): QueryError {
  const hint = spellingHint(
    value,
    columns.flatMap(({ qualifier }) => qualifier ?? []),
    'Tables here',
  );
  return invalid('unknown-table', `There is no table or alias "${value}" here.`, span, hint);
}

/** Names a relation's columns as `AS alias (a, b)` says. */
export function applyAlias(columns: readonly NamedColumn[], alias: Alias | undefined): readonly NamedColumn[] {
  if (!alias) return columns;
  const shown = visible(columns);
  if (alias.columns.length > 0 && alias.columns.length !== shown.length) {
    const message = `"${alias.name.value}" names ${alias.columns.length} columns, but there are ${shown.length}.`;
    throw invalid('column-count', message, alias.name.span, 'Give one name for each column.');
  }
  return shown.map(({ name, column }, i) => ({
    name: alias.columns[i]?.name.value ?? name,
    qualifier: alias.name.value,
    column,
  }));
}
