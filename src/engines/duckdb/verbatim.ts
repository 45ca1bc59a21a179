import type { SqlType } from '../../core/types.ts';
import { type Call, type Column, type Expr, isCall, literal } from '../../plan/expr.ts';

/** DuckDB's own SQL as a projection's item. It names the columns that it `reads`, so no rule may substitute them. */
export const verbatim = (sql: string, type: SqlType, reads: readonly Column[]): Call => ({
  kind: 'call',
  name: 'verbatim',
  args: [literal(sql, 'string'), ...reads],
  type,
});

export function verbatimSql(expr: Expr): string | undefined {
  const [sql] = isCall(expr, 'verbatim') ? expr.args : [];
  return sql?.kind === 'literal' ? (sql.value ?? undefined) : undefined;
}
