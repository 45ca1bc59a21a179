import type { Lane } from './lanes.ts';
import './flow.css';

type End = Readonly<{ centre: number; size: number }>;
type Band = Readonly<{ from: End; to: End; isOnRoute: boolean }>;
type Props = Readonly<{ kind: 'map' | 'shuffle' | 'reduce'; note: string; height: number; bands: readonly Band[] }>;

/** The most that a band may be at a reducer's bar, so that neighbours do not touch. */
const LANE_BAND = 13;
/** The least that the thickest band may be there, so that skew still shows in a small shuffle. */
const THIN_BAND = 4;

export const funnel = (height: number, from: number, to: number, isOnRoute: boolean): Band[] => [
  { from: { centre: height / 2, size: from }, to: { centre: height / 2, size: to }, isOnRoute },
];

/** The map output, `size` thick, split among the lanes by their share of its rows. */
export function shuffleBands(
  height: number,
  size: number,
  lanes: readonly Lane[],
  centres: readonly number[],
  routed: readonly boolean[],
): Band[] {
  const total = lanes.reduce((sum, { rows }) => sum + rows, 0) || 1;
  const most = Math.max(1, ...lanes.map(({ rows }) => rows));
  const thickest = Math.min(LANE_BAND, Math.max(THIN_BAND, (size * most) / total));
  let top = (height - size) / 2;
  return lanes.map(({ rows }, i) => {
    const share = (size * rows) / total;
    top += share;
    return {
      from: { centre: top - share / 2, size: share },
      to: { centre: centres[i] ?? 0, size: (thickest * rows) / most },
      isOnRoute: routed[i] ?? false,
    };
  });
}

const curve = (from: number, to: number) => `M0 ${from} C50 ${from} 50 ${to} 100 ${to}`;

function outline({ from, to }: Band): string {
  const [left, right] = [from.centre + from.size / 2, to.centre + to.size / 2];
  return `${curve(left - from.size, right - to.size)} V${right} C50 ${right} 50 ${left} 0 ${left} Z`;
}

/** The work between two stages. A followed key's route is drawn along its band. */
export const Flow = ({ kind, note, height, bands }: Props) => (
  <div className="flow" data-kind={kind}>
    <strong>{kind}</strong>
    <svg viewBox={`0 0 100 ${height}`} height={height} preserveAspectRatio="none" aria-hidden="true">
      {bands.map((band) => (
        <g key={band.to.centre}>
          <path className="band" d={outline(band)} />
          {band.isOnRoute && <path className="route" d={curve(band.from.centre, band.to.centre)} />}
        </g>
      ))}
    </svg>
    <small>{note}</small>
  </div>
);
