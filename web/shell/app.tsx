import { useState } from 'react';
import type { Catalog, Example, TableInfo } from '../api/types.ts';
import { useHash } from '../hooks/use-hash.ts';
import { useRequest } from '../hooks/use-request.ts';
import { Pending } from '../ui/pending.tsx';
import { DuplicatesView } from '../views/duplicates-view.tsx';
import { QueryView } from '../views/query-view.tsx';
import { RankView } from '../views/rank-view.tsx';
import { Header, VIEWS } from './header.tsx';
import { TokenForm } from './token-form.tsx';
import './app.css';

export function App() {
  const hash = useHash();
  const view = VIEWS.find(({ id }) => hash.startsWith(`#${id}`))?.id ?? 'query';
  const [tokensTried, setTokensTried] = useState(0);
  return (
    <>
      <Header view={view} />
      <Views
        key={tokensTried}
        view={view}
        wasRefused={tokensTried > 0}
        onToken={() => setTokensTried(tokensTried + 1)}
      />
    </>
  );
}

type Props = Readonly<{ view: (typeof VIEWS)[number]['id']; wasRefused: boolean; onToken: () => void }>;

/** A view stays mounted once it has been seen, so that its run goes on behind another. */
function Views({ view, wasRefused, onToken }: Props) {
  const engines = useRequest<Catalog['engines']>('engines');
  const tables = useRequest<TableInfo[]>('tables');
  const examples = useRequest<Example[]>('examples');
  const [seen, setSeen] = useState([view]);
  if (!seen.includes(view)) setSeen([...seen, view]);

  const error = engines.error ?? tables.error ?? examples.error;
  if (error?.code === 'needs-token') return <TokenForm wasRefused={wasRefused} onToken={onToken} />;
  if (!engines.value || !tables.value || !examples.value) {
    return (
      <main className="page">
        <Pending error={error} />
      </main>
    );
  }
  const catalog = { engines: engines.value, tables: tables.value, examples: examples.value };
  return seen.map((id) => {
    const View = { query: QueryView, ranking: RankView, duplicates: DuplicatesView }[id];
    return (
      <div key={id} hidden={id !== view}>
        <View catalog={catalog} />
      </div>
    );
  });
}
