import type { Query } from '../plan/plan.ts';
import { inputBytes } from '../plan/walk.ts';
import type { Run } from './run.ts';

/** Less input than this is done before anyone would look, and asking DuckDB for its progress costs a few percent. */
const LARGE_BYTES = 512 * 2 ** 20;
const INTERVAL_MS = 250;

/** Reports how far DuckDB is with a large query, until the returned function is called or the run is closed. */
export async function watchDuckDb(query: Query, { workspace, progress }: Run): Promise<() => void> {
  if (inputBytes(query.plan) < LARGE_BYTES) return () => {};
  await workspace.rows('SET enable_progress_bar_print = false; SET enable_progress_bar = true');
  const timer = setInterval(() => {
    const { percentage } = workspace.connection.progress;
    if (percentage > 0 && percentage < 100)
      progress({ engine: 'duckdb', message: 'running', fraction: percentage / 100 });
  }, INTERVAL_MS).unref();
  const stop = () => clearInterval(timer);
  workspace.onClose(stop);
  return stop;
}
