import { X } from 'lucide-react';
import { useEffect, useRef } from 'react';
import type { TableInfo } from '../api/types.ts';
import { useRequest } from '../hooks/use-request.ts';
import { byteSize, counted } from '../lib/format.ts';
import { Grid } from '../ui/grid.tsx';
import { Pending } from '../ui/pending.tsx';
import './table-preview.css';

type Props = Readonly<{ name: string; onClose: () => void }>;

/** A table's first rows, as a query will see them. */
export function TablePreview({ name, onClose }: Props) {
  const dialog = useRef<HTMLDialogElement>(null);
  const { value: table, error } = useRequest<TableInfo>(`tables/${encodeURIComponent(name)}`);
  useEffect(() => dialog.current?.showModal(), []);
  return (
    <dialog ref={dialog} className="preview card" aria-label={`First rows of ${name}`} closedby="any" onClose={onClose}>
      <div className="card-head">
        <h2>{name}</h2>
        {table && !table.error && (
          <span className="muted">
            About {counted(table.estimatedRows, 'row')} · {byteSize(table.bytes)} in {counted(table.files, 'file')}
          </span>
        )}
        <div className="actions">
          <button type="button" className="button quiet" aria-label="Close" onClick={() => dialog.current?.close()}>
            <X />
          </button>
        </div>
      </div>
      {table && !table.error ? (
        <Grid label="First rows" columns={table.columns} rows={table.rows} />
      ) : (
        <div className="card-body">
          <Pending error={error ?? table?.error} />
        </div>
      )}
    </dialog>
  );
}
