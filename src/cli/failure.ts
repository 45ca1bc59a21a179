import { inspect } from 'node:util';
import { asRiffleError, type ErrorReport, InternalError } from '../core/errors.ts';
import { errorText } from './render/error.ts';
import { Interrupted } from './run.ts';

export const EXIT = { done: 0, differ: 1, usage: 2, failed: 3 } as const;

/** The reader of standard output has all that it wanted, as with `| head`. */
export class ReaderGone extends Error {}

export const exitStatusOf = ({ name }: ErrorReport) =>
  name === 'QueryError' || name === 'InputError' ? EXIT.usage : EXIT.failed;

/** Prints why a command failed, and sets the exit status. */
export function reportFailure(thrown: unknown): void {
  if (thrown instanceof ReaderGone) return;
  // Clean-up is done, but output that nobody reads would keep the process waiting.
  if (thrown instanceof Interrupted) process.exit(thrown.exitStatus);
  const error = asRiffleError(thrown);
  process.stderr.write(errorText(error.toJSON(), process.stderr));
  if (error instanceof InternalError) process.stderr.write(`${inspect(error.cause ?? error)}\n`);
  process.exitCode = exitStatusOf(error.toJSON());
}
