// biome-ignore-all lint/suspicious/noArrayIndexKey: equal records may repeat, and the list never changes.

import { Fragment, type ReactNode } from 'react';
import { totalRows } from '../../src/core/skew.ts';
import type { JobTrace, ResultPage } from '../api/types.ts';
import { counted, number, percent, sentence } from '../lib/format.ts';
import { type Arrival, arrivalOf, type Leg } from './journey.ts';
import { Cells, Record } from './record.tsx';
import { recordsOfKey, reducersOf, STAGE_TITLES, type Stage, stagesOf } from './stages.ts';
import './key-journey.css';

type Props = Readonly<{ legs: readonly Leg[]; jobs: readonly JobTrace[]; result: ResultPage }>;

const MAX_RECORDS = 4;

/** One key's real records at every stage, from the input line to the result. */
export function KeyJourney({ legs, jobs, result }: Props) {
  const end = legs.at(-1);
  return (
    <section className="inspector" aria-label="The way of the key">
      <ol className="journey">
        {legs.map((leg) => (
          <Fragment key={leg.job.name}>
            {legs.length > 1 && (
              <li className="leg eyebrow">
                {sentence(leg.job.name)} · {leg.job.summary}
              </li>
            )}
            {stagesOf(leg.job).map((stage) => (
              <Fragment key={stage}>
                {stage === 'reduceInput' && <Step title="Shuffle">{routeOf(leg)}</Step>}
                <StageStep leg={leg} stage={stage} />
              </Fragment>
            ))}
          </Fragment>
        ))}
        {end && <ResultStep arrival={arrivalOf(end, jobs, result)} result={result} />}
      </ol>
    </section>
  );
}

const Step = ({ title, children }: Readonly<{ title: string; children: ReactNode }>) => (
  <li className="step">
    <h4>{title}</h4>
    <div>{children}</div>
  </li>
);

function StageStep({ leg: { job, key }, stage }: Readonly<{ leg: Leg; stage: Stage }>) {
  const records = recordsOfKey(job, stage, key);
  const sources = [...new Set(records.map(({ source }) => source))];
  // Each side of a join gets its share of the room.
  const shown = sources.flatMap((source) =>
    records.filter((record) => record.source === source).slice(0, Math.ceil(MAX_RECORDS / sources.length)),
  );
  return (
    <Step title={shown.some(({ line }) => line !== undefined) ? 'Input line' : STAGE_TITLES[stage]}>
      {shown.map((record, i) => (
        <p key={i}>
          {record.source && (stage === 'mapInput' || sources.length > 1) && (
            <span className="badge">{record.source}</span>
          )}
          <Record record={record} />
        </p>
      ))}
      {shown.length === 0 && <span className="muted">No record of this key is among the samples here.</span>}
    </Step>
  );
}

function routeOf({ job, key }: Leg): ReactNode {
  const reducers = reducersOf(job, key);
  const load = job.shuffle.find(({ reducer }) => reducer === reducers[0]);
  if (!load || reducers.length > 1) return <span className="muted">Its rows went to several reducers.</span>;
  if (job.shuffle.length === 1) return <span className="muted">Every key goes to the one reducer.</span>;
  return (
    <span className="muted">
      It went to <b>reducer {load.reducer}</b>, which got {counted(load.rows, 'row')} in all:{' '}
      {percent(load.rows, totalRows(job.shuffle))} of the shuffle.
    </span>
  );
}

function ResultStep({ arrival: { rows, sameKeyOnly }, result }: Readonly<{ arrival: Arrival; result: ResultPage }>) {
  const searched = result.truncated ? `the result's first ${counted(result.rows.length, 'row')}` : 'the result';
  return (
    <Step title="Result">
      {rows.slice(0, MAX_RECORDS).map(({ place, cells }) => (
        <p key={place}>
          <span className="badge">row {number(place)}</span>
          <span className="record">
            <Cells cells={cells} />
          </span>
        </p>
      ))}
      {rows.length === 0 && (
        <span className="muted">
          {sameKeyOnly
            ? 'The trail ends here: later jobs sampled other keys.'
            : `No row of ${searched} matches these records.`}
        </span>
      )}
      {rows.length > 0 && sameKeyOnly && <span className="muted">Matched by key: later jobs sampled other keys.</span>}
    </Step>
  );
}
