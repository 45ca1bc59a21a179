// biome-ignore-all lint/suspicious/noArrayIndexKey: steps are known by their order.
import type { EngineRun } from '../api/types.ts';
import { counted } from '../lib/format.ts';
import { Scroller } from '../ui/scroller.tsx';
import { PhysicalPlan } from './physical-plan.tsx';
import './spark-panel.css';

/** The step's name is shown beside it, so `df2 = df1.filter(…)` can be cut to what is in its brackets. */
const argumentsIn = (code: string) => code.replace(/^[^(]*\((\)$)?/, (_, isEmpty) => (isEmpty ? '' : '('));

/** Spark's transformations and actions in the order applied, and the plan that it really ran. */
export const SparkPanel = ({ run: { steps = [], physicalPlan, version } }: Readonly<{ run: EngineRun }>) => (
  <section className="spark card" data-engine="spark" aria-label="Spark steps">
    <div className="card-head">
      <span className="dot" />
      <h2>Spark</h2>
      <span className="muted">
        {counted(steps.length, 'step')} on {version}
      </span>
    </div>
    <Scroller label="Transformations and actions" className="spark-steps">
      <ol>
        {steps.map(({ kind, name, code }, i) => (
          <li key={i} data-kind={kind}>
            <details>
              <summary>
                <strong>{name}</strong>
                {kind === 'action' && <span className="badge">action</span>}
                <code>{argumentsIn(code)}</code>
              </summary>
              <pre>{code}</pre>
            </details>
          </li>
        ))}
      </ol>
    </Scroller>
    {physicalPlan && <PhysicalPlan root={physicalPlan} />}
  </section>
);
