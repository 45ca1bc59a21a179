import { CircleStop } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import type { Report } from '../api/types.ts';
import type { RunView } from '../hooks/use-run.ts';
import { counted } from '../lib/format.ts';
import { type ReportTab, ReportView } from '../report/report-view.tsx';
import { Empty } from '../ui/empty.tsx';
import { ErrorPanel } from '../ui/error-panel.tsx';
import { RunProgress } from './run-progress.tsx';

type Props = Readonly<{ run: RunView; chart?: (report: Report) => ReactNode }>;

/** A run in whatever state it is. The chosen tab lasts from one run to the next. */
export function RunOutcome({ run, chart }: Props) {
  const [tab, setTab] = useState<ReportTab>();
  const { status, error, busy } = run;
  const report = status?.report;
  return (
    <>
      <output className="visually-hidden">
        {report && `Done: ${counted(report.result.rowCount, 'row')}. Verdict: ${report.verdict.status}.`}
        {status?.state === 'cancelled' && 'Cancelled.'}
      </output>
      {busy && <RunProgress key={run.startedAt} run={run} />}
      {error && <ErrorPanel error={error} />}
      {status?.state === 'cancelled' && (
        <Empty icon={CircleStop} title="The run was cancelled">
          Its jobs have stopped.
        </Empty>
      )}
      {status && report && (
        <ReportView
          request={run.request}
          status={status}
          report={report}
          chart={chart?.(report)}
          tab={tab}
          onTab={setTab}
        />
      )}
    </>
  );
}
