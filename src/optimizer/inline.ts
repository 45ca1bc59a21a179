import { columnsIn, type Expr, sizeOf, substitute } from '../plan/expr.ts';
import type { Project } from '../plan/plan.ts';

/** Past this size a copy costs more than it saves, and repeated copying would grow without bound. */
const LARGEST_COPY = 60;

/** Restates an expression over a projection's input. Gives nothing where that would copy too much. */
export function inline(expr: Expr, { items }: Project): Expr | undefined {
  const definitions = new Map(items.map((item) => [item.column.id, item.expr]));
  const growth = columnsIn(expr).reduce((sum, column) => sum + sizeOf(definitions.get(column.id) ?? column) - 1, 0);
  return growth <= LARGEST_COPY ? substitute(expr, definitions) : undefined;
}
