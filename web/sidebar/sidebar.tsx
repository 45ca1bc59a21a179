import { useState } from 'react';
import type { Catalog } from '../api/types.ts';
import type { History } from '../hooks/use-history.ts';
import type { Draft } from '../lib/link.ts';
import { Tabs } from '../ui/tabs.tsx';
import { ExampleList } from './example-list.tsx';
import { HistoryList } from './history-list.tsx';
import { TableList } from './table-list.tsx';
import './sidebar.css';

type Props = Readonly<{
  catalog: Catalog;
  history: History;
  onOpen: (draft: Draft) => void;
  onInsert: (text: string) => void;
}>;

const TABS = [
  { id: 'tables', title: 'Tables' },
  { id: 'examples', title: 'Examples' },
  { id: 'history', title: 'History' },
] as const;

export function Sidebar({ catalog, history, onOpen, onInsert }: Props) {
  const [tab, setTab] = useState<(typeof TABS)[number]['id']>('tables');
  return (
    <aside className="sidebar" aria-label="Tables, examples and history">
      <Tabs label="Sidebar" tabs={TABS} selected={tab} onSelect={setTab}>
        {tab === 'tables' && <TableList tables={catalog.tables} onInsert={onInsert} />}
        {tab === 'examples' && <ExampleList examples={catalog.examples} onOpen={onOpen} />}
        {tab === 'history' && <HistoryList history={history} onOpen={onOpen} />}
      </Tabs>
    </aside>
  );
}
