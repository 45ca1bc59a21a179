// biome-ignore-all lint/suspicious/noArrayIndexKey: operators are known by their place in the tree.
import type { SparkOperator } from '../api/types.ts';
import { number } from '../lib/format.ts';
import { Scroller } from '../ui/scroller.tsx';
import './physical-plan.css';

export const PhysicalPlan = ({ root }: Readonly<{ root: SparkOperator }>) => (
  <div className="physical-plan">
    <h3 className="eyebrow">
      Physical plan <span>Rows out</span>
    </h3>
    <Scroller label="Physical plan" className="operators">
      <Branch operator={root} />
    </Scroller>
  </div>
);

/** An operator with one input stays in line with it, so that only joins and unions indent. */
function Branch({ operator }: Readonly<{ operator: SparkOperator }>) {
  const line = [operator];
  for (let last = operator; last.children.length === 1; last = line.at(-1) ?? last) line.push(...last.children);
  const inputs = line.at(-1)?.children ?? [];
  return (
    <ul>
      {line.map(({ name, rows }, i) => (
        <li key={i} className="operator" data-shuffles={/Exchange/.test(name)}>
          <span title={name}>{name}</span>
          {rows !== undefined && <b>{number(rows)}</b>}
        </li>
      ))}
      {inputs.map((input, i) => (
        <li key={i} className="branch">
          <Branch operator={input} />
        </li>
      ))}
    </ul>
  );
}
