import { Download } from 'lucide-react';
import type { DownloadFormat, RunStatus } from '../api/types.ts';

const FORMATS: readonly (readonly [DownloadFormat, string])[] = [
  ['csv', 'CSV'],
  ['tsv', 'TSV'],
  ['json', 'JSON'],
  ['parquet', 'Parquet'],
];

/** Plain links, so that the browser streams the full result to disk. */
export function DownloadLinks({ status: { id, ticket, kept } }: Readonly<{ status: RunStatus }>) {
  if (!kept) return <span className="actions muted">Too large to keep; use riffle query -o FILE for all of it.</span>;
  return (
    <span className="actions">
      {FORMATS.map(([format, title]) => (
        <a
          key={format}
          className="button quiet"
          href={`runs/${id}/download?format=${format}&ticket=${ticket}`}
          aria-label={`Download ${title}`}
          download
        >
          <Download />
          {title}
        </a>
      ))}
    </span>
  );
}
