import { useState } from 'react';
import type { Catalog } from '../api/types.ts';
import { DailyChart } from '../charts/daily-chart.tsx';
import { useRequest } from '../hooks/use-request.ts';
import { addDays, today } from '../lib/days.ts';
import { Segmented } from '../ui/segmented.tsx';
import { JobView, useSource } from './job-view.tsx';

const COUNTINGS = [
  { value: 'cumulative', title: 'Up to each day' },
  { value: 'daily', title: 'Within each day' },
] as const;

const DAYS_SHOWN = 14;

export function DuplicatesView({ catalog }: Readonly<{ catalog: Catalog }>) {
  const choice = useSource('duplicates');
  const { source } = choice;
  const latest = useRequest<{ day: string | null }>(source && `sources/${encodeURIComponent(source)}/latest`).value
    ?.day;
  const [typed, setTyped] = useState<Readonly<{ date?: string; through?: string }>>({});
  const [metric, setMetric] = useState('');
  const [counting, setCounting] = useState<(typeof COUNTINGS)[number]['value']>('cumulative');
  const through = typed.through ?? latest ?? today();
  const date = typed.date ?? addDays(latest ?? today(), 1 - DAYS_SHOWN);

  return (
    <JobView
      catalog={catalog}
      title="Duplicates by day"
      about="Counts the events that repeat an earlier one with the same record and metric. Days are in UTC."
      howToAddSource={
        <>
          Start the service with <code>--store NAME=STORE</code> or <code>--events NAME=PATH</code>, or with a table
          that has the columns record, metric and time.
        </>
      }
      choice={choice}
      jobFor={(source) => ({
        duplicates: { source, date, through, metric: metric || undefined, dayOnly: counting === 'daily' },
      })}
      chart={({ result }, { duplicates }) => <DailyChart result={result} options={duplicates} />}
    >
      <label className="field">
        From
        <input
          className="input"
          type="date"
          required
          max={through}
          value={date}
          onChange={({ target }) => setTyped({ ...typed, date: target.value })}
        />
      </label>
      <label className="field">
        Through
        <input
          className="input"
          type="date"
          required
          value={through}
          onChange={({ target }) => setTyped({ ...typed, through: target.value })}
        />
      </label>
      <label className="field">
        Metric
        <input className="input" placeholder="All" value={metric} onChange={({ target }) => setMetric(target.value)} />
      </label>
      <Segmented label="Count" options={COUNTINGS} value={counting} onChange={setCounting} />
    </JobView>
  );
}
