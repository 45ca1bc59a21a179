import { Table2 } from 'lucide-react';
import { useState } from 'react';
import type { JobTrace, ResultPage } from '../api/types.ts';
import { counted } from '../lib/format.ts';
import { JobDiagram } from './job-diagram.tsx';
import { JobHeading } from './job-heading.tsx';
import { journeyOf } from './journey.ts';
import { KeyChips } from './key-chips.tsx';
import { KeyJourney } from './key-journey.tsx';
import { StageRecords } from './stage-records.tsx';
import type { Stage } from './stages.ts';
import './job-chain.css';

type Props = Readonly<{ jobs: readonly JobTrace[]; result: ResultPage; onShowResult: () => void }>;

/** What is open under a job: a stage's records, or a key's journey. */
type Opened = Readonly<{ job: JobTrace; stage?: Stage; key?: string }>;

export function JobChain({ jobs, result, onShowResult }: Props) {
  const [opened, setOpened] = useState<Opened>();
  const legs = opened?.key === undefined ? [] : journeyOf({ job: opened.job, key: opened.key }, jobs);
  const toggle = (next: Opened) =>
    setOpened(next.job === opened?.job && next.stage === opened.stage && next.key === opened.key ? undefined : next);

  return (
    <ol className="job-chain" onKeyDown={({ key }) => key === 'Escape' && setOpened(undefined)}>
      {jobs.map((job, i) => {
        const here = opened?.job === job ? opened : undefined;
        const followed = legs.find((leg) => leg.job === job)?.key;
        const follow = (key: string) => toggle({ job, key });
        return (
          <li key={job.name} aria-label={job.name}>
            <span className="marker" aria-hidden="true">
              {i + 1}
            </span>
            <div className="stack">
              <JobHeading job={job} />
              <JobDiagram
                job={job}
                opened={here?.stage}
                followed={followed}
                onOpen={(stage) => toggle({ job, stage })}
              />
              <KeyChips job={job} followed={followed} onFollow={follow} />
              {here?.stage && <StageRecords job={job} stage={here.stage} onFollow={follow} />}
              {here?.key !== undefined && <KeyJourney legs={legs} jobs={jobs} result={result} />}
            </div>
          </li>
        );
      })}
      <li>
        <span className="marker">
          <Table2 />
        </span>
        <button type="button" className="chain-end" onClick={onShowResult}>
          <strong>Result</strong> <span className="muted">{counted(result.rowCount, 'row')}</span>
        </button>
      </li>
    </ol>
  );
}
