import type { ReactNode } from 'react';
import type { EngineName, EngineRun, Report, RunRequest, RunStatus } from '../api/types.ts';
import { ENGINE_LABELS, number } from '../lib/format.ts';
import { TracePanel } from '../trace/trace-panel.tsx';
import { ErrorPanel } from '../ui/error-panel.tsx';
import { Tabs } from '../ui/tabs.tsx';
import { DifferenceCard } from './difference-card.tsx';
import { PlanPanel } from './plan-panel.tsx';
import { ResultPanel } from './result-panel.tsx';
import { TimeChart } from './time-chart.tsx';
import { VerdictCard } from './verdict-card.tsx';
import './report-view.css';

export type ReportTab = 'chart' | 'trace' | 'result' | 'plan';

type Props = Readonly<{
  request: RunRequest;
  status: RunStatus;
  report: Report;
  /** A built-in job's own picture of its result. */
  chart?: ReactNode;
  tab: ReportTab | undefined;
  onTab: (tab: ReportTab) => void;
}>;

export function ReportView({ request: { engines, maxRows, ...job }, status, report, chart, tab, onTab }: Props) {
  const runs = Object.entries(report.runs) as [EngineName, EngineRun][];
  const hasTrace = runs.some(([, run]) => run.jobs || run.steps);
  const selected = tab ?? (chart ? 'chart' : hasTrace ? 'trace' : 'result');
  const tabs = [
    ...(chart ? [{ id: 'chart', title: 'Chart' } as const] : []),
    { id: 'trace', title: 'How it ran' },
    { id: 'result', title: 'Result', badge: number(report.result.rowCount) },
    { id: 'plan', title: 'Plan and code' },
  ] as const;

  return (
    <>
      <div className="summary">
        <VerdictCard report={report} runs={runs} />
        <TimeChart runs={runs} />
      </div>
      {runs.map(
        ([engine, { error }]) =>
          error && <ErrorPanel key={engine} title={`${ENGINE_LABELS[engine]} failed`} error={error} />,
      )}
      {report.verdict.differences?.map((difference) => (
        <DifferenceCard key={difference.between.join()} difference={difference} columns={report.result.columns} />
      ))}
      <Tabs label="Report" tabs={tabs} selected={selected} onSelect={onTab}>
        {selected === 'chart' && chart}
        {selected === 'trace' && <TracePanel report={report} onShowResult={() => onTab('result')} />}
        {selected === 'result' && <ResultPanel status={status} first={report.result} />}
        {selected === 'plan' && <PlanPanel job={job} />}
      </Tabs>
    </>
  );
}
