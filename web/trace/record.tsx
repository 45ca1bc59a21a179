import { ArrowRight } from 'lucide-react';
import type { NamedCells, SampleRecord } from '../api/types.ts';
import { Value } from '../ui/value.tsx';
import './record.css';

export const Cells = ({ cells }: Readonly<{ cells: NamedCells }>) =>
  Object.entries(cells).map(([name, cell]) => (
    <span key={name} className="cell">
      <small>{name}</small> <Value cell={cell} />
    </span>
  ));

/** A record as its task saw it: a line of a file, a key with its value, or a row. */
export function Record({ record: { line, key, value } }: Readonly<{ record: SampleRecord }>) {
  if (line !== undefined) return <span className="record line value">{line}</span>;
  return (
    <span className="record">
      {key && Object.keys(key).length > 0 && (
        <>
          <span className="record-key">
            <Cells cells={key} />
          </span>
          <ArrowRight aria-label="has the value" />
        </>
      )}
      <Cells cells={value} />
      {Object.keys(value).length === 0 && <span className="muted">no columns</span>}
    </span>
  );
}
