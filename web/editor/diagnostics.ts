import { type Diagnostic, linter } from '@codemirror/lint';
import type { Extension, Text } from '@codemirror/state';
import type { EditorView } from '@codemirror/view';
import { reportOf, request } from '../api/client.ts';
import type { Draft } from '../lib/link.ts';
import { jobOf } from '../lib/parameters.ts';

const PAUSE_MS = 600;

/** Underlines the compiler's own error, whenever typing pauses. */
export function diagnostics(parameters: Draft['parameters']): Extension {
  let latest = new AbortController();
  const checkLatest = ({ state }: EditorView) => {
    latest.abort();
    latest = new AbortController();
    return check(state.doc, parameters, latest.signal);
  };
  return linter(checkLatest, { delay: PAUSE_MS });
}

async function check(doc: Text, parameters: Draft['parameters'], signal: AbortSignal): Promise<Diagnostic[]> {
  const sql = doc.toString();
  try {
    if (sql.trim()) await request('check', { body: jobOf({ sql, parameters }), signal });
    return [];
  } catch (error) {
    const { line, column = 1, length = 0, message, hint } = reportOf(error);
    if (line === undefined) return [];
    const start = doc.line(Math.min(line, doc.lines)).from;
    // The compiler counts code points, and the editor counts UTF-16 units.
    const points = [...sql.slice(start)];
    const offsetOf = (count: number) => start + points.slice(0, count).join('').length;
    const range = { from: offsetOf(column - 1), to: offsetOf(column - 1 + length) };
    return [{ ...range, severity: 'error', message: [message, hint].filter(Boolean).join(' ') }];
  }
}
