import type { ErrorReport } from '../api/types.ts';
import { ErrorPanel } from './error-panel.tsx';

/** Stands in for a reply that has not come, or has failed. */
export const Pending = ({ error }: Readonly<{ error?: ErrorReport }>) =>
  error ? <ErrorPanel error={error} /> : <output className="nothing">Loading…</output>;
