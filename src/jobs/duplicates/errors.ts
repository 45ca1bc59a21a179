import { EngineError, InputError, messageOf, RiffleError } from '../../core/errors.ts';
import { fromDuckDb } from '../../embedded/errors.ts';

/** A server that cannot answer now, as during a restart. A running collector waits and tries again. */
export class Unavailable extends EngineError {}

export const damagedStore = (what: string, hint = 'Restore it from a backup.') =>
  new EngineError({ code: 'store-damaged', message: `The store is damaged: ${what}.`, hint });

export const missingStore = (where: string) =>
  new InputError({
    code: 'no-store',
    message: `There is no store at ${where}.`,
    hint: 'Fill one with "riffle collect", name another with --store, or read files with --from.',
  });

/** Turns a failure of the file system or of DuckDB, met while using a store, into ours. */
export function storeFailure(cause: unknown): unknown {
  if (cause instanceof RiffleError || (cause instanceof Error && cause.name === 'AbortError')) return cause;
  const detail = messageOf(cause);
  if (/no space left|disk quota/i.test(detail)) {
    const hint = 'Free some space and run the command again. Nothing is lost or counted twice.';
    return new EngineError({ code: 'disk-full', message: `The disk is full. ${detail}`, hint, cause });
  }
  if (/^E(ACCES|PERM|ROFS|NOTDIR|EXIST|NAMETOOLONG):/.test(detail)) {
    return new InputError({ code: 'file-access', message: `Cannot use the store. ${detail}`, cause });
  }
  if (/^(E[A-Z]+|IO Error|Invalid Input Error):/.test(detail)) {
    return new EngineError({ code: 'store-failed', message: `Cannot use the store. ${detail}`, cause });
  }
  return fromDuckDb(cause);
}
