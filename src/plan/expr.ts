import type { SqlType } from '../core/types.ts';

/** A column is known by its id, which is unique in a plan, so moving a node renumbers nothing. */
export type Column = Readonly<{ kind: 'column'; id: number; name: string; type: SqlType }>;

/**
 * `value` is exact text: `true`, `-12`, `1.50`, `1e21`, `NaN`, `2020-01-31`, `2020-01-31 23:59:59.25`, or a string's
 * own characters. `interval month` counts months; `interval day` and `interval second` count microseconds.
 */
export type Literal = Readonly<{ kind: 'literal'; value: string | null; type: SqlType }>;

/** A function or operator from `src/functions`, with its implicit casts spelled out. Always deterministic. */
export type Call = Readonly<{ kind: 'call'; name: string; args: readonly Expr[]; type: SqlType }>;

export type Expr = Column | Literal | Call;

export const literal = (value: string | number | bigint | boolean | null, type: SqlType): Literal => ({
  kind: 'literal',
  value: value === null ? null : String(value),
  type,
});

export const TRUE = literal(true, 'boolean');
export const FALSE = literal(false, 'boolean');

export type NewColumn = (name: string, type: SqlType) => Column;

/** Makes columns with ids from `firstId` up. */
export function columnMaker(firstId = 0): NewColumn {
  let id = firstId;
  return (name, type) => ({ kind: 'column', id: id++, name, type });
}

/** The column's name in generated code: readable, unique, and in need of no quotes in any dialect. */
export function aliasOf({ name, id }: Column): string {
  const stem = name
    .toLowerCase()
    .replace(/[^a-z0-9]+/g, '_')
    .replace(/^[\d_]+/, '')
    .slice(0, 24)
    .replace(/_$/, '');
  return `${stem || 'c'}_${id}`;
}

export const isCall = <Name extends string>(expr: Expr, name: Name): expr is Call & { name: Name } =>
  expr.kind === 'call' && expr.name === name;

export const containsCall = (expr: Expr, ...names: string[]): boolean =>
  expr.kind === 'call' && (names.includes(expr.name) || expr.args.some((arg) => containsCall(arg, ...names)));

export function columnsIn(expr: Expr): Column[] {
  return expr.kind === 'column' ? [expr] : expr.kind === 'call' ? expr.args.flatMap(columnsIn) : [];
}

export const idsOf = (columns: readonly Column[]) => new Set(columns.map(({ id }) => id));

export const uniqueColumns = (columns: readonly Column[]) => [...new Map(columns.map((c) => [c.id, c])).values()];

export const isAmong = ({ id }: Column, columns: readonly Column[]) => columns.some((column) => column.id === id);

export const dependsOnlyOn = (expr: Expr, columns: readonly Column[]) =>
  columnsIn(expr).every((column) => isAmong(column, columns));

/** Replaces the outermost parts for which `replacement` has an answer. */
export function replaceIn(expr: Expr, replacement: (part: Expr) => Expr | undefined): Expr {
  const replaced = replacement(expr);
  if (replaced || expr.kind !== 'call') return replaced ?? expr;
  const args = expr.args.map((arg) => replaceIn(arg, replacement));
  return args.every((arg, i) => arg === expr.args[i]) ? expr : { ...expr, args };
}

export const substitute = (expr: Expr, byId: ReadonlyMap<number, Expr>) =>
  replaceIn(expr, (part) => (part.kind === 'column' ? byId.get(part.id) : undefined));

export function sameExpr(a: Expr, b: Expr): boolean {
  if (a.kind === 'column') return b.kind === 'column' && a.id === b.id;
  if (a.type !== b.type) return false;
  if (a.kind === 'literal') return b.kind === 'literal' && a.value === b.value;
  return isCall(b, a.name) && sameExprs(a.args, b.args);
}

export const sameExprs = (a: readonly Expr[], b: readonly Expr[]) =>
  a.length === b.length && a.every((expr, i) => sameExpr(expr, b[i] as Expr));

const operandsOf = (name: 'and' | 'or', expr: Expr): Expr[] =>
  isCall(expr, name) ? expr.args.flatMap((arg) => operandsOf(name, arg)) : [expr];

const connect = (name: 'and' | 'or', args: readonly Expr[], empty: Expr): Expr =>
  args.length > 1 ? { kind: 'call', name, args, type: 'boolean' } : (args[0] ?? empty);

export const conjuncts = (expr: Expr) => operandsOf('and', expr).filter((part) => !sameExpr(part, TRUE));
export const disjuncts = (expr: Expr) => operandsOf('or', expr);
export const allOf = (exprs: readonly Expr[]) => connect('and', exprs.flatMap(conjuncts), TRUE);
export const anyOf = (exprs: readonly Expr[]) => connect('or', exprs.flatMap(disjuncts), FALSE);

const sizes = new WeakMap<Expr, number>();

/** The number of parts when written out. Remembered, since a part may be shared many times over. */
export function sizeOf(expr: Expr): number {
  if (expr.kind !== 'call') return 1;
  const size = sizes.get(expr) ?? expr.args.reduce((sum, arg) => sum + sizeOf(arg), 1);
  sizes.set(expr, size);
  return size;
}
