import { totalRows } from '../../src/core/skew.ts';
import type { JobTrace } from '../api/types.ts';
import { byteSize, counted, percent } from '../lib/format.ts';
import { Bar } from '../ui/bar.tsx';
import { Scroller } from '../ui/scroller.tsx';
import './reducer-loads.css';

/** The rows and bytes that each reducer received. */
export function ReducerLoads({ shuffle }: Pick<JobTrace, 'shuffle'>) {
  const total = totalRows(shuffle);
  const most = Math.max(...shuffle.map(({ rows }) => rows));
  return (
    <Scroller label="Load of each reducer" className="reducer-loads">
      <table>
        <tbody>
          {shuffle.map(({ reducer, rows, bytes }) => (
            <tr key={reducer}>
              <th scope="row">Reducer {reducer}</th>
              <td>
                <Bar value={rows} of={most} />
              </td>
              <td>{counted(rows, 'row')}</td>
              <td>{percent(rows, total)}</td>
              <td>{byteSize(bytes)}</td>
            </tr>
          ))}
        </tbody>
      </table>
    </Scroller>
  );
}
