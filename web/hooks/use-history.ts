import { counted } from '../lib/format.ts';
import type { Draft } from '../lib/link.ts';
import type { RunView } from './use-run.ts';
import { useStored } from './use-stored.ts';

type Entry = Readonly<{ draft: Draft; at: number; outcome: string; failed: boolean }>;

export type History = Readonly<{ entries: readonly Entry[]; add(draft: Draft, run: RunView): void; clear(): void }>;

const MAX_ENTRIES = 50;

/** The latest run of each query, newest first. It stays in this browser, and holds no results. */
export function useHistory(): History {
  const [entries, update] = useStored<readonly Entry[]>('history', []);
  return {
    entries,
    add(draft, run) {
      const entry = { draft, at: run.startedAt, ...outcomeOf(run) };
      update((all) => [entry, ...all.filter((other) => other.draft.sql !== draft.sql)].slice(0, MAX_ENTRIES));
    },
    clear: () => update(() => []),
  };
}

function outcomeOf({ status, error }: RunView): Pick<Entry, 'outcome' | 'failed'> {
  const report = status?.report;
  if (!report) return { outcome: error ? 'Failed' : 'Cancelled', failed: error !== undefined };
  const failed = report.verdict.status === 'differ';
  return { outcome: failed ? 'Engines differ' : counted(report.result.rowCount, 'row'), failed };
}
