import { InputError } from '../core/errors.ts';
import { shellWord } from '../core/shell.ts';
import type { Fault } from '../plan/table-source.ts';

/** The command-line spelling of a table option, for hints. */
export const setOption = (table: string, option: string, value: string) =>
  `--set ${shellWord(`${table}.${option}=${value}`)}`;

export const skipHint = (table: string) =>
  `To skip bad rows and save them, use ${setOption(table, 'badRows', 'FILE')}.`;

/** A value as messages show it: quoted, short, and with control characters escaped. */
export const shown = (text: string) => JSON.stringify(text.length > 120 ? `${text.slice(0, 120)}...` : text);

export const badOption = (table: string, message: string, hint?: string) =>
  new InputError({ code: 'bad-table-option', message: `Table ${table}: ${message}`, hint });

/** Keeps an input error for later, and throws any other. */
export function faultOf(error: unknown): Fault {
  if (!(error instanceof InputError)) throw error;
  return { code: error.code, message: error.message, hint: error.hint };
}

/** Starts the message of a failed check in generated SQL, so that it can be told from the query's own errors. */
export const readFailure = (table: string) => `riffle-read: table ${table},`;
