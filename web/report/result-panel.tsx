import { ChevronLeft, ChevronRight } from 'lucide-react';
import { useState } from 'react';
import type { ResultPage, RunStatus } from '../api/types.ts';
import { useRequest } from '../hooks/use-request.ts';
import { counted, number } from '../lib/format.ts';
import { Grid } from '../ui/grid.tsx';
import { Pending } from '../ui/pending.tsx';
import { DownloadLinks } from './download-links.tsx';

type Props = Readonly<{ status: RunStatus; first: ResultPage }>;

const PAGE_ROWS = 100;

/** Pages through the rows that came with the report, and then through the result that the service keeps. */
export function ResultPanel({ status, first }: Props) {
  const [offset, setOffset] = useState(0);
  const isHere = offset < first.rows.length || !first.truncated;
  const fetched = useRequest<ResultPage>(
    isHere ? undefined : `runs/${status.id}/rows?offset=${offset}&limit=${PAGE_ROWS}`,
  );
  const rows = isHere ? first.rows.slice(offset, offset + PAGE_ROWS) : fetched.value?.rows;
  // A page of very large rows is short.
  const end = Math.min(first.rowCount, offset + (rows ? Math.max(1, rows.length) : PAGE_ROWS));

  return (
    <section className="card clipped" aria-label="Result">
      <div className="card-head">
        <span className="muted" aria-live="polite">
          {end - offset < first.rowCount && `${number(offset + 1)}–${number(end)} of `}
          {counted(first.rowCount, 'row')}
        </span>
        {end - offset < first.rowCount && (
          <span>
            <button
              type="button"
              className="button quiet"
              aria-label="Previous page"
              disabled={offset === 0}
              onClick={() => setOffset(Math.max(0, offset - PAGE_ROWS))}
            >
              <ChevronLeft />
            </button>
            <button
              type="button"
              className="button quiet"
              aria-label="Next page"
              disabled={end === first.rowCount}
              onClick={() => setOffset(end)}
            >
              <ChevronRight />
            </button>
          </span>
        )}
        <DownloadLinks status={status} />
      </div>
      {rows ? (
        <Grid key={offset} label="Result rows" columns={first.columns} rows={rows} offset={offset} />
      ) : (
        <div className="card-body">
          <Pending error={fetched.error} />
        </div>
      )}
    </section>
  );
}
