import { EngineError, InputError, InternalError, messageOf, QueryError, RiffleError } from '../core/errors.ts';

/** DuckDB's errors that a query's own values cause, by the start of their message. */
const QUERY_FAULTS: readonly (readonly [RegExp, code: string, hint?: string])[] = [
  [/division by zero|divide.by.zero/i, 'division-by-zero', 'try_divide gives NULL instead.'],
  [/overflow|out of range/i, 'overflow', 'Cast the operands to a wider type.'],
  [/^Conversion Error|cast/i, 'invalid-cast', 'TRY_CAST gives NULL instead.'],
  [/^Invalid Input Error/, 'invalid-value'],
];

/** Turns an error from DuckDB, or its message, into ours. Errors that are ours already pass through. */
export function fromDuckDb(cause: unknown): RiffleError {
  if (cause instanceof RiffleError) return cause;
  // What follows `LINE 1:` is our generated SQL, which means nothing to the user.
  const text = messageOf(cause).split(/\n+LINE \d+:/)[0] ?? '';
  const [, kind = '', message = text] = /^([A-Za-z ]+?) Error: (.*)$/s.exec(text) ?? [];
  if (['IO', ''].includes(kind) && /no space left|disk quota/i.test(message)) {
    const hint = 'Free some space, or point TMPDIR at a larger disk.';
    return new EngineError({ code: 'disk-full', message: `The disk is full. ${message}`, hint, cause });
  }
  if (kind === 'Out of Memory') {
    const hint = 'Allow more with --memory, or free space for spilling in TMPDIR.';
    return new EngineError({ code: 'out-of-memory', message: `Out of memory: ${message.split('\n')[0]}`, hint, cause });
  }
  if (kind === 'IO' || kind === 'Permission') return new InputError({ code: 'file-access', message, cause });
  if (kind === 'INTERRUPT') return new EngineError({ code: 'interrupted', message: 'The run was stopped.', cause });
  if (/max expression depth/i.test(message)) {
    return new QueryError({ code: 'too-deep', message: 'The query is nested too deeply.', cause });
  }
  const isValueFault = ['Conversion', 'Out of Range', 'Invalid Input', 'Divide by Zero'].includes(kind);
  if (!isValueFault) return new InternalError(text, cause);
  const [, code = 'invalid-value', hint] = QUERY_FAULTS.find(([pattern]) => pattern.test(text)) ?? [];
  return new QueryError({ code, message: message.replace(/ when casting from source column .*/, ''), hint, cause });
}
