import { Compartment } from '@codemirror/state';
import { EditorView } from '@codemirror/view';
import { type Ref, useEffect, useEffectEvent, useImperativeHandle, useRef, useState } from 'react';
import type { TableInfo } from '../api/types.ts';
import { useRequest } from '../hooks/use-request.ts';
import type { Draft } from '../lib/link.ts';
import { completion } from './completion.ts';
import { diagnostics } from './diagnostics.ts';
import { setup } from './setup.ts';
import './sql-editor.css';

export type Editor = Readonly<{
  /** Replaces the text, in a step that can be undone. */
  replace(sql: string): void;
  insert(text: string): void;
}>;

type Props = Readonly<{
  ref: Ref<Editor>;
  /** The editor starts with its `sql`, and owns the text from then on. */
  draft: Draft;
  tables: readonly TableInfo[];
  onChange: (sql: string) => void;
}>;

const completing = new Compartment();
const checking = new Compartment();

export function SqlEditor({ ref, draft, tables, onChange }: Props) {
  const box = useRef<HTMLDivElement>(null);
  const [view, setView] = useState<EditorView>();
  const functions = useRequest<string[]>('functions').value;
  const changed = useEffectEvent(onChange);
  const firstText = useEffectEvent(() => draft.sql);

  useEffect(() => {
    const listener = EditorView.updateListener.of(
      (update) => update.docChanged && changed(update.state.doc.toString()),
    );
    const extensions = [setup(), completing.of([]), checking.of([]), listener];
    const made = new EditorView({ parent: box.current ?? undefined, doc: firstText(), extensions });
    setView(made);
    return () => made.destroy();
  }, []);

  useEffect(() => {
    view?.dispatch({ effects: completing.reconfigure(completion(tables, functions ?? [])) });
  }, [view, tables, functions]);

  useEffect(() => {
    view?.dispatch({ effects: checking.reconfigure(diagnostics(draft.parameters)) });
  }, [view, draft.parameters]);

  useImperativeHandle(ref, () => ({
    replace(sql) {
      view?.dispatch({ changes: { from: 0, to: view.state.doc.length, insert: sql } });
      view?.focus();
    },
    insert(text) {
      view?.dispatch(view.state.replaceSelection(text));
      view?.focus();
    },
  }));

  return <div className="sql-editor" ref={box} />;
}
