import { useState } from 'react';
import type { Explanation, Job } from '../api/types.ts';
import { useRequest } from '../hooks/use-request.ts';
import { sentence } from '../lib/format.ts';
import { Code } from '../ui/code.tsx';
import { Pending } from '../ui/pending.tsx';
import { Segmented } from '../ui/segmented.tsx';

const PARTS = [
  { value: 'plan', title: 'Plan' },
  { value: 'mapreduce', title: 'MapReduce' },
  { value: 'spark', title: 'Spark' },
  { value: 'duckdb', title: 'DuckDB' },
] as const;

/** The optimized plan, and the code that each engine is given for it. */
export function PlanPanel({ job }: Readonly<{ job: Job }>) {
  const { value: explanation, error } = useRequest<Explanation>('explain', job);
  const [part, setPart] = useState<(typeof PARTS)[number]['value']>('plan');
  if (!explanation) return <Pending error={error} />;
  return (
    <section className="card" aria-label="Plan and code">
      <div className="card-head">
        <Segmented label="Show" options={PARTS} value={part} onChange={setPart} />
      </div>
      <div className="card-body stack">
        {part === 'plan' && <Code title="Optimized plan" text={explanation.plan} />}
        {part === 'duckdb' && <Code title="DuckDB SQL" text={explanation.duckdb.sql} isSql />}
        {part === 'spark' && <Code title="PySpark" text={explanation.spark.pyspark} />}
        {part === 'mapreduce' &&
          explanation.mapreduce.jobs.map(({ name, summary, mapSql, reduceSql, command }) => (
            <div key={name} className="stack">
              <h3>
                {sentence(name)}: {summary}
              </h3>
              {mapSql.map(({ input, sql }) => (
                <Code key={input + sql} title={`Map over ${input}`} text={sql} isSql />
              ))}
              {reduceSql && <Code title="Reduce" text={reduceSql} isSql />}
              {command && <Code title="Hadoop command" text={command} />}
            </div>
          ))}
      </div>
    </section>
  );
}
