import { elementOf, isArray } from '../../core/types.ts';
import type { Expr } from '../../plan/expr.ts';
import type { Explode } from '../../plan/plan.ts';
import { at, invalid } from '../errors.ts';
import type * as ast from '../parse/ast.ts';
import { open, spanOf } from '../parse/ast.ts';
import { argumentsOf, GENERATORS, nameOf } from './calls.ts';
import { bindExpr, type Site } from './expression.ts';
import type { NamedColumn } from './scope.ts';

export type Generator = Readonly<{ node: Omit<Explode, 'input'>; columns: readonly NamedColumn[] }>;

/** Binds a call of `explode`, `posexplode` or their `_outer` forms. Gives nothing for any other expression. */
export function bindGeneratorCall(node: ast.Expr, names: readonly ast.Ident[], site: Site): Generator | undefined {
  const { tag, body } = open(node);
  if (tag !== 'Function' || !GENERATORS.test(nameOf(body))) return undefined;
  return at(
    () => spanOf(node),
    () =>
      bindGenerator(
        nameOf(body),
        argumentsOf(body).map((arg) => bindExpr(arg, site)),
        names,
        site,
      ),
  );
}

export function bindGenerator(
  name: string,
  [array, ...more]: readonly Expr[],
  names: readonly ast.Ident[],
  { context }: Site,
): Generator {
  if (!array || more.length > 0 || !isArray(array.type)) {
    throw invalid(
      'wrong-arguments',
      `${name} takes one array.`,
      undefined,
      `For words, write ${name}(split(text, ' ')).`,
    );
  }
  const defaults = name.startsWith('pos') ? ['pos', 'col'] : ['col'];
  if (names.length > 0 && names.length !== defaults.length) {
    throw invalid(
      'column-count',
      `${name} gives ${defaults.length === 1 ? 'one column' : 'two columns'}.`,
      names[0]?.span,
      'Give one name for each.',
    );
  }
  const [value = 'col', index] = (names.length > 0 ? names.map((ident) => ident.value) : defaults).toReversed();
  const column = context.newColumn(value, elementOf(array.type));
  const position = index === undefined ? undefined : context.newColumn(index, 'int');
  return {
    node: { kind: 'explode', array, column, position, outer: name.endsWith('_outer') },
    columns: [...(position ? [position] : []), column].map((made) => ({ name: made.name, column: made })),
  };
}
