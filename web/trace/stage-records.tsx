// biome-ignore-all lint/suspicious/noArrayIndexKey: equal records may repeat, and the list never changes.
import type { JobTrace } from '../api/types.ts';
import { counted } from '../lib/format.ts';
import { Scroller } from '../ui/scroller.tsx';
import { KeyChip } from './key-chips.tsx';
import { Record } from './record.tsx';
import { ReducerLoads } from './reducer-loads.tsx';
import { recordsAt, STAGE_TITLES, type Stage } from './stages.ts';
import './stage-records.css';

type Props = Readonly<{ job: JobTrace; stage: Stage; onFollow: (key: string) => void }>;

/** The records that the tasks captured at one stage. */
export function StageRecords({ job, stage, onFollow }: Props) {
  const { records, sample } = recordsAt(job, stage);
  const has = (field: 'source' | 'reducer' | 'follow') => sample.some((record) => record[field] !== undefined);
  const [hasSource, hasReducer, hasKey] = [has('source'), has('reducer'), has('follow')];
  return (
    <section className="inspector" aria-label={`${STAGE_TITLES[stage]} records`}>
      <h4>
        {STAGE_TITLES[stage]}{' '}
        <span className="muted">
          {counted(sample.length, 'sample')} of {counted(records, 'row')}, captured in the tasks that ran
        </span>
      </h4>
      {stage === 'reduceInput' && <ReducerLoads shuffle={job.shuffle} />}
      {sample.length > 0 && (
        <Scroller label="Sample records" className="stage-records">
          <table>
            <thead>
              <tr>
                {hasKey && <th scope="col">Follow</th>}
                {hasSource && <th scope="col">From</th>}
                <th scope="col" className="wide">
                  Record
                </th>
                {hasReducer && <th scope="col">Reducer</th>}
              </tr>
            </thead>
            <tbody>
              {sample.map((record, i) => (
                <tr key={i}>
                  {hasKey && (
                    <td>{record.follow !== undefined && <KeyChip label={record.follow} onFollow={onFollow} />}</td>
                  )}
                  {hasSource && <td className="muted">{record.source}</td>}
                  <td className="wide">
                    <Record record={record} />
                  </td>
                  {hasReducer && (
                    <td className="muted">{record.reducer === undefined ? 'all' : `r${record.reducer}`}</td>
                  )}
                </tr>
              ))}
            </tbody>
          </table>
        </Scroller>
      )}
    </section>
  );
}
