import { Check } from 'lucide-react';
import type { EngineName, EngineStatus } from '../api/types.ts';
import { ENGINE_LABELS } from '../lib/format.ts';
import './engine-picker.css';

type Props = Readonly<{
  statuses: readonly EngineStatus[];
  chosen: readonly EngineName[];
  onChange: (chosen: readonly EngineName[]) => void;
}>;

const ABOUT: Readonly<Record<EngineName, string>> = {
  duckdb: 'Embedded, in one process',
  pipes: "Hadoop's map and reduce tasks, run without Java",
  hadoop: 'Hadoop Streaming jobs',
  spark: 'A DataFrame job over Spark Connect',
};

/** Every engine that can run; but Pipes only stands in for Hadoop, whose tasks it shares. */
export function defaultEngines(statuses: readonly EngineStatus[]): EngineName[] {
  const available = statuses.filter(({ error }) => !error).map(({ name }) => name);
  return available.filter((name) => name !== 'pipes' || !available.includes('hadoop'));
}

/** An engine that was missing can still be chosen: it may have been started since, or else the run says how to. */
export function EnginePicker({ statuses, chosen, onChange }: Props) {
  const toggle = (toggled: EngineName) =>
    onChange(statuses.map(({ name }) => name).filter((name) => chosen.includes(name) !== (name === toggled)));
  return (
    <fieldset className="engine-picker" aria-label="Engines">
      {statuses.map(({ name, error }) => (
        <label key={name} data-engine={name} title={error ? `${error.message} ${error.hint ?? ''}` : ABOUT[name]}>
          <input type="checkbox" checked={chosen.includes(name)} onChange={() => toggle(name)} />
          <span className="tick">
            <Check />
          </span>
          {ENGINE_LABELS[name]}
          {error && <small>not set up</small>}
        </label>
      ))}
    </fieldset>
  );
}
