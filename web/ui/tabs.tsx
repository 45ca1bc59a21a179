import { type KeyboardEvent, type ReactNode, useId } from 'react';
import './tabs.css';

type Props<Id> = Readonly<{
  label: string;
  tabs: readonly Readonly<{ id: Id; title: string; badge?: string }>[];
  selected: Id;
  onSelect: (id: Id) => void;
  /** The selected tab's panel. */
  children: ReactNode;
}>;

export function Tabs<Id extends string>({ label, tabs, selected, onSelect, children }: Props<Id>) {
  const prefix = useId();

  function move(event: KeyboardEvent) {
    const at = tabs.findIndex(({ id }) => id === selected);
    const to = { ArrowLeft: at - 1, ArrowRight: (at + 1) % tabs.length, Home: 0, End: -1 }[event.key];
    const tab = to === undefined ? undefined : tabs.at(to);
    if (!tab) return;
    event.preventDefault();
    onSelect(tab.id);
    document.getElementById(prefix + tab.id)?.focus();
  }

  return (
    <div className="tabs">
      <div role="tablist" aria-label={label} onKeyDown={move}>
        {tabs.map(({ id, title, badge }) => (
          <button
            key={id}
            type="button"
            role="tab"
            id={prefix + id}
            aria-selected={id === selected}
            aria-controls={prefix}
            tabIndex={id === selected ? 0 : -1}
            onClick={() => onSelect(id)}
          >
            {title}
            {badge && <span className="badge">{badge}</span>}
          </button>
        ))}
      </div>
      <div role="tabpanel" id={prefix} aria-labelledby={prefix + selected}>
        {children}
      </div>
    </div>
  );
}
