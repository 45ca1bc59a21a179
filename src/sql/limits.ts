import { QueryError, type Span } from '../core/errors.ts';

/** Past these, the parser's stack or an engine's planner would give out. */
const SQL_LIMITS = {
  characters: 1_000_000,
  'nested parentheses': 100,
  'chained operators': 600,
  'nested expressions': 250,
  'table references and subqueries': 500,
  'grouping sets': 4_096,
  'expression parts': 500_000,
} as const;

export function checkLimit(what: keyof typeof SQL_LIMITS, count: number, span?: () => Span | undefined): void {
  if (count <= SQL_LIMITS[what]) return;
  throw new QueryError({
    code: 'query-too-large',
    message: `The query has more than ${SQL_LIMITS[what].toLocaleString('en')} ${what}.`,
    hint: 'Split it into steps, or move long lists of values into a table.',
    span: span?.(),
  });
}
