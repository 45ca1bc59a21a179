import type { ErrorReport } from '../../core/errors.ts';
import { printable } from '../../index.ts';
import { indent, painterFor } from './style.ts';

/** Like `printable`, for text whose line breaks and tabs are its own layout. */
export const printableLines = (text: string) => text.replace(/[^\n\t]+/g, printable);

/** The message with its position, the query's line with a caret, and the hint. */
export function errorText(
  { message, code, hint, line, column, excerpt }: ErrorReport,
  stream?: NodeJS.WriteStream,
): string {
  const paint = painterFor(stream);
  const position = line === undefined ? '' : ` at line ${line}, column ${column}`;
  return [
    `${paint(['bold', 'red'], `error${position}:`)} ${printableLines(message)} ${paint('dim', `[${code}]`)}\n`,
    excerpt ? `${indent(printableLines(excerpt))}\n` : '',
    hint ? `${paint('cyan', 'hint:')} ${printableLines(hint)}\n` : '',
  ].join('');
}
