import type { EngineName, EngineRun } from '../api/types.ts';
import { duration, ENGINE_LABELS } from '../lib/format.ts';
import './time-chart.css';

type Props = Readonly<{ runs: readonly (readonly [EngineName, EngineRun])[] }>;

const PARTS = [
  { part: 'startupMs', title: 'start-up' },
  { part: 'stagingMs', title: 'staging' },
  { part: 'workMs', title: 'work' },
] as const;

/** Each engine's time on one scale, with start-up apart from work. */
export function TimeChart({ runs }: Props) {
  const longest = Math.max(...runs.map(([, run]) => run.timeMs)) || 1;
  const parts = PARTS.filter(({ part }) => part !== 'stagingMs' || runs.some(([, run]) => run.stagingMs > 0));
  return (
    <section className="time-chart card" aria-label="Engine times">
      <table>
        <thead>
          <tr>
            <td colSpan={2} className="eyebrow">
              Time
            </td>
            {parts.map(({ part, title }) => (
              <th key={part} scope="col" className="part">
                <i data-part={part} /> {title}
              </th>
            ))}
            <th scope="col">total</th>
          </tr>
        </thead>
        <tbody>
          {runs.map(([engine, run]) => (
            <tr key={engine} data-engine={engine}>
              <th scope="row">{ENGINE_LABELS[engine]}</th>
              <td className="time-bar">
                <span style={{ width: `${(100 * run.timeMs) / longest}%` }}>
                  {!run.error && parts.map(({ part }) => <i key={part} data-part={part} style={{ flex: run[part] }} />)}
                </span>
              </td>
              {parts.map(({ part }) => (
                <td key={part} className="part">
                  {run.error || run[part] === 0 ? '–' : duration(run[part])}
                </td>
              ))}
              <td className="total">{run.error ? 'failed' : duration(run.timeMs)}</td>
            </tr>
          ))}
        </tbody>
      </table>
    </section>
  );
}
