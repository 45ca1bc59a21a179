import { Workflow } from 'lucide-react';
import { useState } from 'react';
import type { Report } from '../api/types.ts';
import { counted, ENGINE_LABELS } from '../lib/format.ts';
import { Empty } from '../ui/empty.tsx';
import { Segmented } from '../ui/segmented.tsx';
import { JobChain } from './job-chain.tsx';
import { SparkPanel } from './spark-panel.tsx';
import './trace-panel.css';

type Props = Readonly<{ report: Report; onShowResult: () => void }>;

/** The MapReduce job chain, beside what Spark did for the same query. */
export function TracePanel({ report: { runs, result }, onShowResult }: Props) {
  const traced = (['hadoop', 'pipes'] as const).filter((engine) => runs[engine]?.jobs);
  const [engine, setEngine] = useState(traced[0]);
  const run = engine && runs[engine];
  if (!run && !runs.spark?.steps) {
    return (
      <Empty icon={Workflow} title="There is no shuffle to show">
        DuckDB works in one process. Add Pipes, which needs no Java, or Hadoop to see the map and reduce jobs with their
        records, and Spark to see its steps.
      </Empty>
    );
  }
  return (
    <div className="trace">
      {run?.jobs && engine && (
        <section className="chain card" data-engine={engine} aria-label="Job chain">
          <div className="card-head">
            <span className="dot" />
            <h2>MapReduce</h2>
            <span className="muted">
              {counted(run.jobs.length, 'job')} on {ENGINE_LABELS[engine]} {run.version}
            </span>
            <div className="actions">
              {traced.length > 1 ? (
                <Segmented
                  label="Show the jobs of"
                  options={traced.map((value) => ({ value, title: ENGINE_LABELS[value] }))}
                  value={engine}
                  onChange={setEngine}
                />
              ) : (
                <span className="muted">Click a stage or a key</span>
              )}
            </div>
          </div>
          <JobChain key={engine} jobs={run.jobs} result={result} onShowResult={onShowResult} />
        </section>
      )}
      {runs.spark?.steps && <SparkPanel run={runs.spark} />}
    </div>
  );
}
