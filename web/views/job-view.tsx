import { ChartColumn, FolderSearch } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import type { Catalog, EngineName, ErrorReport, Job, Report, SourceNames } from '../api/types.ts';
import { useRequest } from '../hooks/use-request.ts';
import { useRun } from '../hooks/use-run.ts';
import { RunForm } from '../run/run-form.tsx';
import { RunOutcome } from '../run/run-outcome.tsx';
import { Empty } from '../ui/empty.tsx';
import { Pending } from '../ui/pending.tsx';
import './job-view.css';

export type SourceChoice = Readonly<{
  names: readonly string[] | undefined;
  error: ErrorReport | undefined;
  source: string | undefined;
  choose: (source: string) => void;
}>;

export function useSource(job: keyof SourceNames): SourceChoice {
  const { value, error } = useRequest<SourceNames>('sources');
  const [chosen, choose] = useState<string>();
  return { names: value?.[job], error, source: chosen ?? value?.[job][0], choose };
}

type Props = Readonly<{
  catalog: Catalog;
  title: string;
  about: string;
  /** How to give the service something that this job can read. */
  howToAddSource: ReactNode;
  choice: SourceChoice;
  jobFor: (source: string) => Job;
  chart: (report: Report, job: Job) => ReactNode;
  /** The job's fields, after the source. */
  children?: ReactNode;
}>;

/** A chart is drawn from the rows in the report, so it asks for as many as it may. */
const CHART_ROWS = 10_000;

/** What the views of the built-in jobs share. */
export function JobView({ catalog, title, about, howToAddSource, choice, jobFor, chart, children }: Props) {
  const { names, error, source, choose } = choice;
  const control = useRun();
  const { run } = control;
  const [engines, setEngines] = useState<readonly EngineName[]>(['duckdb']);
  return (
    <main className="job-view page stack">
      <div>
        <h1>{title}</h1>
        <p className="muted">{about}</p>
      </div>
      {!names && <Pending error={error} />}
      {names?.length === 0 && (
        <Empty icon={FolderSearch} title="There is nothing for this job to read">
          {howToAddSource}
        </Empty>
      )}
      {source !== undefined && (
        <RunForm
          control={control}
          statuses={catalog.engines}
          engines={engines}
          onEngines={setEngines}
          onRun={() => control.start({ ...jobFor(source), engines: [...engines], maxRows: CHART_ROWS })}
        >
          <div className="fields card-body">
            <label className="field">
              Source
              <select className="input" value={source} onChange={({ target }) => choose(target.value)}>
                {names?.map((name) => (
                  <option key={name} value={name}>
                    {name}
                  </option>
                ))}
              </select>
            </label>
            {children}
          </div>
        </RunForm>
      )}
      {source !== undefined && !run && (
        <Empty icon={ChartColumn} title="Run the job to see its chart">
          Choose several engines to also see whether they agree, and how each did the work.
        </Empty>
      )}
      {run && <RunOutcome run={run} chart={(report) => chart(report, run.request)} />}
    </main>
  );
}
