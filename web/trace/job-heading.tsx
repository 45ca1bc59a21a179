import { skewOf } from '../../src/core/skew.ts';
import type { JobTrace } from '../api/types.ts';
import { duration, listed, sentence } from '../lib/format.ts';
import './job-heading.css';

export function JobHeading({ job }: Readonly<{ job: JobTrace }>) {
  const skew = skewOf(job);
  return (
    <div className="job-heading">
      <h3>{sentence(job.summary)}</h3>
      {skew && (
        <span className="badge warn" title={`The busiest reducer got ${skew.toFixed(1)} times the average.`}>
          skew {skew.toFixed(1)}×
        </span>
      )}
      <span className="actions muted">{duration(job.timeMs)}</span>
      <p className="muted">
        Reads <b>{listed([...new Set(job.inputs)]) || 'no table'}</b>
        {job.broadcasts.length > 0 && (
          <>
            , with <b>{listed(job.broadcasts)}</b> sent whole to every task
          </>
        )}
        . {job.singleReducerReason && `One reducer: ${job.singleReducerReason.replace(/\.$/, '')}. `}
        <code>{job.jobId}</code>
      </p>
    </div>
  );
}
