import { QueryError, type Span } from '../core/errors.ts';

export const syntaxError = (message: string, span: Span | undefined, hint: string) =>
  new QueryError({ code: 'syntax', message, span, hint });

export const unsupported = (what: string, span: Span | undefined, hint = 'docs/sql.md lists what Riffle runs.') =>
  new QueryError({ code: 'unsupported', message: `${what} is not supported.`, span, hint });

/** A well-formed query that breaks a rule of SQL. */
export const invalid = (code: string, message: string, span: Span | undefined, hint: string) =>
  new QueryError({ code, message, span, hint });

/** Runs `work`, and gives the position to a fault that has none. */
export function at<T>(span: () => Span | undefined, work: () => T): T {
  try {
    return work();
  } catch (error) {
    if (!(error instanceof QueryError) || error.span) throw error;
    throw new QueryError({ code: error.code, message: error.message, hint: error.hint, span: span() });
  }
}

const MARGIN = 60;

/** Adds the line at fault, cut to fit a terminal, with a caret under the place. */
export function withExcerpt(error: QueryError, sql: string): QueryError {
  const { code, message, hint, span } = error;
  if (!span) return error;
  const line = [...(sql.split('\n')[span.line - 1] ?? '').trimEnd().replace(/\p{Cc}/gu, ' ')];
  const [from, to] = [Math.max(0, span.column - 1 - MARGIN), span.column - 1 + MARGIN];
  const before = from > 0 ? '...' : '';
  const text = `${before}${line.slice(from, to).join('')}${to < line.length ? '...' : ''}`;
  const caret = ' '.repeat(before.length + span.column - 1 - from) + '^'.repeat(Math.min(span.length, MARGIN));
  return new QueryError({ code, message, hint, span, excerpt: `${text}\n${caret}` });
}
