import type { History } from '../hooks/use-history.ts';
import type { Draft } from '../lib/link.ts';

type Props = Readonly<{ history: History; onOpen: (draft: Draft) => void }>;

const moments = new Intl.DateTimeFormat(undefined, {
  month: 'short',
  day: 'numeric',
  hour: 'numeric',
  minute: 'numeric',
});

export function HistoryList({ history: { entries, clear }, onOpen }: Props) {
  if (entries.length === 0) return <p className="nothing">The queries that you run are kept here, in this browser.</p>;
  return (
    <>
      <ul>
        {entries.map(({ draft, at, outcome, failed }) => (
          <li key={draft.sql}>
            <button type="button" className="entry" onClick={() => onOpen(draft)}>
              <small>
                <strong data-failed={failed}>{outcome}</strong>
                {moments.format(at)}
              </small>
              <code>{draft.sql}</code>
            </button>
          </li>
        ))}
      </ul>
      <button type="button" className="button quiet" onClick={clear}>
        Clear history
      </button>
    </>
  );
}
