import { useEffect, useState } from 'react';
import type { RunView } from '../hooks/use-run.ts';
import { ENGINE_LABELS, sentence } from '../lib/format.ts';
import './run-progress.css';

/** Engines run one after another, so those before the current one are finished. */
export function RunProgress({ run: { request, status, startedAt } }: Readonly<{ run: RunView }>) {
  const engines = request.engines ?? [];
  const progress = status?.progress;
  const [current, setCurrent] = useState(-1);
  const reached = progress?.engine ? engines.indexOf(progress.engine) : current;
  if (reached > current) setCurrent(reached);
  const waiting = status?.state === 'queued' ? 'Waiting for its turn' : 'Planning';

  return (
    <section className="card" aria-label="Progress">
      <div className="card-head">
        <h2 aria-live="polite">{current < 0 ? waiting : 'Running'}</h2>
        <span className="elapsed actions muted">
          <Elapsed since={startedAt} />
        </span>
      </div>
      <ol className="run-progress card-body">
        {engines.map((engine, i) => (
          <li key={engine} data-engine={engine}>
            <strong>{ENGINE_LABELS[engine]}</strong>
            <progress
              aria-label={ENGINE_LABELS[engine]}
              value={i === current ? progress?.fraction || undefined : Number(i < current)}
            />
            <span className="muted">
              {i === current ? sentence(progress?.message ?? 'running') : i < current ? 'Finished' : 'Waiting'}
            </span>
          </li>
        ))}
      </ol>
    </section>
  );
}

function Elapsed({ since }: Readonly<{ since: number }>) {
  const [now, setNow] = useState(since);
  useEffect(() => {
    const timer = setInterval(() => setNow(Date.now()), 100);
    return () => clearInterval(timer);
  }, []);
  return `${((now - since) / 1000).toFixed(1)} s`;
}
