import type { Difference, EngineName, Field } from '../api/types.ts';
import { counted, ENGINE_LABELS, listed, number } from '../lib/format.ts';
import { Grid } from '../ui/grid.tsx';
import './difference-card.css';

type Props = Readonly<{ difference: Difference; columns: readonly Field[] }>;

/** The rows that each of two engines gave and the other did not. */
export function DifferenceCard({ difference: { between, rowCounts, only, columns: atFault }, columns }: Props) {
  const names = between.map((engine) => ENGINE_LABELS[engine as EngineName]);
  return (
    <section className="card">
      <div className="card-head">
        <h2>{names.join(' against ')}</h2>
        {atFault.length > 0 && <span className="muted">They differ in {listed(atFault)}.</span>}
      </div>
      <div className="sides">
        {([0, 1] as const).map((side) => (
          <div key={side}>
            <h3>
              Only in {names[side]}{' '}
              <span className="muted">
                {number(only[side].count)} of {counted(rowCounts[side], 'row')}
              </span>
            </h3>
            <Grid label={`Rows only in ${names[side]}`} columns={columns} rows={only[side].sample} marked={atFault} />
          </div>
        ))}
      </div>
    </section>
  );
}
