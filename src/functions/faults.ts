import { QueryError } from '../core/errors.ts';

/** Spark has this, but it cannot be made to mean the same on every engine. */
export const unsupported = (what: string, hint?: string) =>
  new QueryError({ code: 'unsupported', message: `${what} is not supported.`, hint });

export const typeMismatch = (message: string, hint?: string) =>
  new QueryError({ code: 'type-mismatch', message, hint });

export const badArgument = (message: string, hint?: string) =>
  new QueryError({ code: 'invalid-argument', message, hint });
