import type { ReactNode } from 'react';
import { shortNumber } from '../lib/format.ts';
import { Bar } from '../ui/bar.tsx';
import type { Lane } from './lanes.ts';
import { STAGE_TITLES, type Stage } from './stages.ts';
import './stage-node.css';

/** In pixels, as in the style sheet: the bands of the shuffle must meet the bars. */
const [HEAD, LANE, FOOT] = [48, 17, 9];

export const nodeHeight = (lanes: number) => HEAD + Math.max(1, lanes) * LANE + FOOT;
export const laneCentres = (lanes: number) => Array.from({ length: lanes }, (_, i) => HEAD + (i + 0.5) * LANE);

type Props = Readonly<{
  stage: Stage;
  records: number;
  isOpen: boolean;
  isOnRoute: boolean;
  onClick: () => void;
  children?: ReactNode;
}>;

export const StageNode = ({ stage, records, isOpen, isOnRoute, onClick, children }: Props) => (
  <button type="button" className="stage" aria-expanded={isOpen} data-on-route={isOnRoute} onClick={onClick}>
    <span className="stage-title">{STAGE_TITLES[stage]}</span>
    <span className="stage-count">
      <strong>{shortNumber(records)}</strong> {records === 1 ? 'row' : 'rows'}
    </span>
    {children}
  </button>
);

/** What each reducer received. Bars of unequal length are skew. */
export function LaneBars({ lanes, routed }: Readonly<{ lanes: readonly Lane[]; routed: readonly boolean[] }>) {
  const most = Math.max(1, ...lanes.map(({ rowsEach }) => rowsEach));
  return (
    <span className="lanes">
      {lanes.map(({ title, rows, rowsEach }, i) => (
        <span key={title} className="lane" data-on-route={routed[i]}>
          <span>{title}</span>
          <Bar value={rowsEach} of={most} />
          <span>{shortNumber(rows)}</span>
        </span>
      ))}
    </span>
  );
}
