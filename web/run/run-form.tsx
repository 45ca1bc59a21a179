import { Play, Square } from 'lucide-react';
import type { KeyboardEvent, ReactNode, SyntheticEvent } from 'react';
import type { EngineName, EngineStatus } from '../api/types.ts';
import type { RunControl } from '../hooks/use-run.ts';
import { EnginePicker } from './engine-picker.tsx';
import './run-form.css';

type Props = Readonly<{
  control: RunControl;
  statuses: readonly EngineStatus[];
  engines: readonly EngineName[];
  onEngines: (engines: readonly EngineName[]) => void;
  onRun: () => void;
  /** More buttons, before Run. */
  actions?: ReactNode;
  children: ReactNode;
}>;

const SHORTCUT = /Mac|iP/.test(navigator.platform) ? '⌘ Enter' : 'Ctrl Enter';

/** A job's own fields, then the choice of engines and the button that runs or cancels it. */
export function RunForm({ control: { run, cancel }, statuses, engines, onEngines, onRun, actions, children }: Props) {
  function submit(event: SyntheticEvent) {
    event.preventDefault();
    if (!run?.busy && engines.length > 0) onRun();
  }

  function runOnShortcut(event: KeyboardEvent<HTMLFormElement>) {
    if (event.key !== 'Enter' || !(event.ctrlKey || event.metaKey)) return;
    event.preventDefault();
    event.currentTarget.requestSubmit();
  }

  function cancelInstead(event: SyntheticEvent) {
    event.preventDefault();
    // The second click of a double click on Run would land here.
    if ((event.nativeEvent as MouseEvent).detail < 2) cancel();
  }

  return (
    <form className="card" onSubmit={submit} onKeyDown={runOnShortcut}>
      {children}
      <div className="run-bar">
        <EnginePicker statuses={statuses} chosen={engines} onChange={onEngines} />
        <div className="actions">
          {actions}
          {run?.busy ? (
            <button type="button" className="button run-button" onClick={cancelInstead}>
              <Square />
              {run.stopping ? 'Stopping…' : 'Cancel'}
            </button>
          ) : (
            <button type="submit" className="button primary run-button" disabled={engines.length === 0}>
              <Play />
              Run <kbd>{SHORTCUT}</kbd>
            </button>
          )}
        </div>
      </div>
    </form>
  );
}
