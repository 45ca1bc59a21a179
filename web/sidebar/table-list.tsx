import { ChevronRight, Eye } from 'lucide-react';
import { useState } from 'react';
import type { TableInfo } from '../api/types.ts';
import { quotedIfNeeded } from '../editor/completion.ts';
import { shortNumber } from '../lib/format.ts';
import { TablePreview } from './table-preview.tsx';
import './table-list.css';

type Props = Readonly<{ tables: readonly TableInfo[]; onInsert: (text: string) => void }>;

/** Tables start unfolded only if they are few and narrow. */
const FEW = 8;

export function TableList({ tables, onInsert }: Props) {
  const [previewed, setPreviewed] = useState<string>();
  if (tables.length === 0) return <p className="nothing">No tables. Start riffle serve with --data DIR.</p>;
  return (
    <>
      <ul className="table-list">
        {tables.map(({ name, columns, estimatedRows, error }) => (
          <li key={name}>
            <details open={tables.length <= FEW && columns.length <= FEW}>
              <summary>
                <ChevronRight />
                <strong>{name}</strong>
                <small>{error ? 'unreadable' : `~${shortNumber(estimatedRows)} rows`}</small>
              </summary>
              {error && <p className="table-error">{error.message}</p>}
              {columns.map((column) => (
                <button
                  key={column.name}
                  type="button"
                  className="column"
                  title={`Insert ${column.name}`}
                  onClick={() => onInsert(quotedIfNeeded(column.name))}
                >
                  <code>{column.name}</code>
                  <small>{column.type}</small>
                </button>
              ))}
            </details>
            <button
              type="button"
              className="preview-button button quiet"
              aria-label={`Preview ${name}`}
              title="Preview"
              onClick={() => setPreviewed(name)}
            >
              <Eye />
            </button>
          </li>
        ))}
      </ul>
      {previewed !== undefined && <TablePreview name={previewed} onClose={() => setPreviewed(undefined)} />}
    </>
  );
}
