import { Link, ListTree, Workflow } from 'lucide-react';
import { useEffect, useEffectEvent, useRef, useState } from 'react';
import type { Catalog, Job } from '../api/types.ts';
import { ParameterFields } from '../editor/parameter-fields.tsx';
import { type Editor, SqlEditor } from '../editor/sql-editor.tsx';
import { useHistory } from '../hooks/use-history.ts';
import { useRun } from '../hooks/use-run.ts';
import { type Draft, draftIn, linkTo } from '../lib/link.ts';
import { jobOf } from '../lib/parameters.ts';
import { PlanPanel } from '../report/plan-panel.tsx';
import { defaultEngines } from '../run/engine-picker.tsx';
import { RunForm } from '../run/run-form.tsx';
import { RunOutcome } from '../run/run-outcome.tsx';
import { Sidebar } from '../sidebar/sidebar.tsx';
import { CopyButton } from '../ui/copy-button.tsx';
import { Empty } from '../ui/empty.tsx';
import './query-view.css';

export function QueryView({ catalog }: Readonly<{ catalog: Catalog }>) {
  const past = useHistory();
  const control = useRun();
  const editor = useRef<Editor>(null);
  const [draft, setDraft] = useState<Draft>(
    () => draftIn(location.hash) ?? { sql: catalog.examples[0]?.sql ?? '', parameters: {} },
  );
  const [explained, setExplained] = useState<Job>();
  const wanted = draft.engines ?? defaultEngines(catalog.engines);
  const engines = catalog.engines.map(({ name }) => name).filter((name) => wanted.includes(name));
  const edit = (change: Partial<Draft>) => setDraft((current) => ({ ...current, ...change }));

  function open(opened: Draft) {
    editor.current?.replace(opened.sql);
    edit(opened);
  }

  // A link restores its query but never runs it: that stays the reader's choice.
  const restore = useEffectEvent(() => {
    const linked = draftIn(location.hash);
    if (linked) open(linked);
  });
  useEffect(() => {
    const listener = () => restore();
    addEventListener('hashchange', listener);
    return () => removeEventListener('hashchange', listener);
  }, []);

  async function run() {
    const ran = { ...draft, engines };
    setExplained(undefined);
    history.replaceState(null, '', linkTo(ran));
    const ended = await control.start({ ...jobOf(ran), engines: [...engines] });
    if (ended) past.add(ran, ended);
  }

  const actions = (
    <>
      <CopyButton label="Copy link" icon={Link} text={() => linkTo({ ...draft, engines })} />
      <button
        type="button"
        className="button quiet"
        aria-pressed={explained !== undefined}
        onClick={() => setExplained(explained ? undefined : jobOf(draft))}
      >
        <ListTree />
        Explain
      </button>
    </>
  );

  return (
    <div className="query-view">
      <main className="page stack">
        <h1 className="visually-hidden">Query</h1>
        <RunForm
          control={control}
          statuses={catalog.engines}
          engines={engines}
          onEngines={(chosen) => edit({ engines: chosen })}
          onRun={run}
          actions={actions}
        >
          <SqlEditor ref={editor} draft={draft} tables={catalog.tables} onChange={(sql) => edit({ sql })} />
          <ParameterFields draft={draft} onChange={(parameters) => edit({ parameters })} />
        </RunForm>
        {explained && <PlanPanel job={explained} />}
        {control.run && <RunOutcome run={control.run} />}
        {!control.run && !explained && (
          <Empty icon={Workflow} title="Run a query to see its shuffle">
            Riffle runs it on each engine that you choose and says whether they agree. Then you can open every map and
            reduce to see its real records, and follow one key from its input line to the result.
          </Empty>
        )}
      </main>
      <Sidebar catalog={catalog} history={past} onOpen={open} onInsert={(text) => editor.current?.insert(text)} />
    </div>
  );
}
