import { type KeyboardEvent, useMemo, useState } from 'react';
import type { Job, ResultPage } from '../api/types.ts';
import { daysBetween, shortDay } from '../lib/days.ts';
import { counted, number, shortNumber } from '../lib/format.ts';
import { seriesOf, ticksTo, totalOn } from './daily-series.ts';
import './daily-chart.css';

type Props = Readonly<{ result: ResultPage; options: Job['duplicates'] }>;

const MAX_LABELS = 7;
const MAX_DAYS = 1000;

/** A stacked bar for each day. Pointing, or the arrow keys, choose the day whose numbers the legend gives. */
export function DailyChart({ result: { rows, truncated }, options }: Props) {
  const series = useMemo(() => seriesOf(rows), [rows]);
  // The last day of a result that was cut short may be incomplete.
  const last = truncated ? String(rows.at(-1)?.[0]) : options?.through;
  const days = daysBetween(options?.date ?? '', last ?? '').slice(0, truncated ? -1 : undefined);
  const [chosen, setChosen] = useState(days.length - 1);
  const day = days[chosen];
  if (rows.length === 0) return <p className="nothing card">There are no duplicates on these days.</p>;
  if (day === undefined) return <p className="nothing card">There are too many metrics to draw. Name one.</p>;
  if (days.length > MAX_DAYS) return <p className="nothing card">A chart holds {counted(MAX_DAYS, 'day')} at most.</p>;
  const ticks = ticksTo(Math.max(...days.map((each) => totalOn(series, each))));
  const height = (value: number) => `${(100 * value) / (ticks.at(-1) ?? 1)}%`;

  function move(event: KeyboardEvent) {
    const to = { ArrowLeft: chosen - 1, ArrowRight: chosen + 1, Home: 0, End: days.length - 1 }[event.key];
    if (to === undefined || !days[to]) return;
    event.preventDefault();
    setChosen(to);
  }

  return (
    <section className="card" aria-label="Duplicates chart">
      <div className="card-head">
        <h2>{counted(totalOn(series, day), 'duplicate')}</h2>
        <span className="muted">
          {options?.dayOnly ? 'within' : 'up to the end of'} {day}
          {truncated && '; later days are left out of the chart'}
        </span>
        <ul className="legend actions">
          {series.map(({ title, byDay }, i) => (
            <li key={title}>
              <i style={{ background: `var(--series-${i})` }} />
              {title} <strong>{number(byDay.get(day) ?? 0)}</strong>
            </li>
          ))}
        </ul>
      </div>
      <div
        className="daily-chart"
        role="slider"
        tabIndex={0}
        aria-label="Day"
        aria-valuemin={0}
        aria-valuemax={days.length - 1}
        aria-valuenow={chosen}
        aria-valuetext={`${day}: ${counted(totalOn(series, day), 'duplicate')}`}
        onKeyDown={move}
      >
        {ticks.map((tick) => (
          <span key={tick} className="gridline" style={{ bottom: height(tick) }}>
            <small>{shortNumber(tick)}</small>
          </span>
        ))}
        {days.map((each, at) => (
          <span key={each} className="day" data-chosen={at === chosen} onPointerEnter={() => setChosen(at)}>
            {series.map(({ title, byDay }, i) => (
              <i key={title} style={{ height: height(byDay.get(each) ?? 0), background: `var(--series-${i})` }} />
            ))}
            {at % Math.ceil(days.length / MAX_LABELS) === 0 && <small>{shortDay(each)}</small>}
          </span>
        ))}
      </div>
    </section>
  );
}
