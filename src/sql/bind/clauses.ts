import { unsupported } from '../errors.ts';
import { spanOf, wordsOf } from '../parse/ast.ts';

const isSet = (value: unknown) => (Array.isArray(value) ? value.length > 0 : Boolean(value));

const NAMES: Readonly<Record<string, string>> = {
  sample: 'TABLESAMPLE',
  locks: 'FOR UPDATE',
  pipe_operators: 'The |> syntax',
};
const HINTS: Readonly<Record<string, string>> = {
  sort_by: 'Use ORDER BY; Riffle spreads a large sort over reducers itself.',
  cluster_by: 'Use ORDER BY; Riffle spreads a large sort over reducers itself.',
  distribute_by: 'Leave it out; Riffle chooses the shuffle keys, and --reducers sets their number.',
  qualify: 'Filter on the window function in an outer query.',
  fetch: 'Use LIMIT.',
  top: 'Use LIMIT.',
};

/** The parser reads many dialects' clauses. Refuses any that the caller does not handle, so that none is ignored. */
export function refuseOtherClauses(node: object, handled: readonly string[]): void {
  for (const [key, value] of Object.entries(node)) {
    if (isSet(value) && !handled.includes(key) && !key.endsWith('_token')) {
      throw unsupported(NAMES[key] ?? wordsOf(key.replace(/^opt_/, '')), spanOf(value) ?? spanOf(node), HINTS[key]);
    }
  }
}
