import { distance } from 'fastest-levenshtein';

/** A place in a query's text. Lines and columns start at 1, and columns count code points. */
export type Span = Readonly<{ line: number; column: number; length: number }>;

export type ErrorDetails = Readonly<{ code: string; message: string; hint?: string; cause?: unknown }>;

/** An error that says what happened and what to do next. Every interface shows the same one. */
export abstract class RiffleError extends Error {
  /** A stable kebab-case name for programs to test. */
  readonly code: string;
  readonly hint: string | undefined;

  constructor({ code, message, hint, cause }: ErrorDetails) {
    super(message, { cause });
    this.code = code;
    this.hint = hint;
  }

  toJSON(): ErrorReport {
    return { name: this.name, code: this.code, message: this.message, hint: this.hint };
  }
}

export type ErrorReport = Readonly<{
  name: string;
  code: string;
  message: string;
  hint?: string;
  line?: number;
  column?: number;
  length?: number;
  /** The line of the query, and a caret under the fault. */
  excerpt?: string;
}>;

/** The query is at fault: it does not compile, or a row makes it fail, as in a division by zero. */
export class QueryError extends RiffleError {
  override readonly name = 'QueryError';
  readonly span: Span | undefined;
  readonly excerpt: string | undefined;

  constructor(details: ErrorDetails & Readonly<{ span?: Span; excerpt?: string }>) {
    super(details);
    this.span = details.span;
    this.excerpt = details.excerpt;
  }

  override toJSON(): ErrorReport {
    return { ...super.toJSON(), ...this.span, excerpt: this.excerpt };
  }
}

/** A file, a setting or an argument is at fault. */
export class InputError extends RiffleError {
  override readonly name = 'InputError';
}

/** An engine or service is missing or failed. */
export class EngineError extends RiffleError {
  override readonly name = 'EngineError';
}

/** A fault in Riffle itself. */
export class InternalError extends RiffleError {
  override readonly name = 'InternalError';

  constructor(message: string, cause?: unknown) {
    super({ code: 'internal', message, cause, hint: 'This is a bug in Riffle. Please report it.' });
  }
}

export const messageOf = (error: unknown) => (error instanceof Error ? error.message : String(error));

/** Whatever was thrown that is not one of our errors is our own fault. */
export const asRiffleError = (error: unknown) =>
  error instanceof RiffleError ? error : new InternalError(messageOf(error), error);

/** Unwraps a value that our own invariants guarantee. */
export function present<T>(value: T | undefined, what: string): T {
  if (value === undefined) throw new InternalError(`Missing ${what}.`);
  return value;
}

/** A hint for a name that was not found: the nearest spelling, or else what there is under `heading`. */
export function spellingHint(name: string, known: readonly string[], heading: string): string {
  const wanted = name.toLowerCase().slice(0, 200);
  const [nearest] = known
    .map((candidate) => ({ candidate, edits: distance(wanted, candidate.toLowerCase()) }))
    .sort((a, b) => a.edits - b.edits);
  if (nearest && nearest.edits <= Math.min(wanted.length - 1, Math.max(2, wanted.length / 3))) {
    return `Did you mean "${nearest.candidate}"?`;
  }
  const shown = [...new Set(known)];
  return `${heading}: ${shown.slice(0, 20).join(', ') || 'none'}${shown.length > 20 ? ', ...' : ''}.`;
}
