import type { JobTrace } from '../api/types.ts';
import { byteSize, counted } from '../lib/format.ts';
import { Flow, funnel, shuffleBands } from './flow.tsx';
import { lanesOf } from './lanes.ts';
import { LaneBars, laneCentres, nodeHeight, StageNode } from './stage-node.tsx';
import { isMapOnly, recordsAt, recordsOfKey, reducersOf, type Stage, stagesOf } from './stages.ts';
import './job-diagram.css';

type Props = Readonly<{
  job: JobTrace;
  opened: Stage | undefined;
  followed: string | undefined;
  onOpen: (stage: Stage) => void;
}>;

const [THINNEST, THICKEST] = [3, 40];

/** A job's four stages, joined by bands that are as thick as the records they carry are many. */
export function JobDiagram({ job, opened, followed, onOpen }: Props) {
  const lanes = lanesOf(job);
  const height = nodeHeight(lanes.length);
  const most = Math.max(1, ...stagesOf(job).map((stage) => recordsAt(job, stage).records));
  // The square root keeps a small output visible beside a large input.
  const size = (stage: Stage) => THINNEST + (THICKEST - THINNEST) * Math.sqrt(recordsAt(job, stage).records / most);
  const isOnRoute = (stage: Stage) => followed !== undefined && recordsOfKey(job, stage, followed).length > 0;
  const reducers = followed === undefined ? [] : reducersOf(job, followed);
  const routed = lanes.map((lane) => lane.reducers.some((reducer) => reducers.includes(reducer)));
  const node = (stage: Stage) => ({
    stage,
    records: recordsAt(job, stage).records,
    isOpen: stage === opened,
    isOnRoute: isOnRoute(stage),
    onClick: () => onOpen(stage),
  });

  return (
    <div className="job-diagram">
      <StageNode {...node('mapInput')} />
      <Flow
        kind="map"
        note={counted(job.map.tasks, 'task')}
        height={height}
        bands={funnel(height, size('mapInput'), size('mapOutput'), isOnRoute('mapOutput'))}
      />
      <StageNode {...node('mapOutput')} />
      {isMapOnly(job) ? (
        <p className="map-only muted">No shuffle: the mappers write the output.</p>
      ) : (
        <>
          <Flow
            kind="shuffle"
            note={byteSize(job.shuffle.reduce((sum, { bytes }) => sum + bytes, 0))}
            height={height}
            bands={shuffleBands(height, size('mapOutput'), lanes, laneCentres(lanes.length), routed)}
          />
          <StageNode {...node('reduceInput')}>
            <LaneBars lanes={lanes} routed={routed} />
          </StageNode>
          <Flow
            kind="reduce"
            note={counted(job.reduce.tasks, 'task')}
            height={height}
            bands={funnel(height, size('reduceInput'), size('reduceOutput'), isOnRoute('reduceOutput'))}
          />
          <StageNode {...node('reduceOutput')} />
        </>
      )}
    </div>
  );
}
