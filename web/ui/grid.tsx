// biome-ignore-all lint/suspicious/noArrayIndexKey: rows and columns have no identity but their place.
import { isNumeric } from '../../src/core/types.ts';
import type { Field, Row } from '../api/types.ts';
import { cellText, number } from '../lib/format.ts';
import { Scroller } from './scroller.tsx';
import { Value } from './value.tsx';
import './grid.css';

type Props = Readonly<{
  label: string;
  columns: readonly Field[];
  rows: readonly Row[];
  /** How many rows come before these. */
  offset?: number;
  /** The names of columns to draw attention to. */
  marked?: readonly string[];
}>;

/** Text that is longer may be cut short, so it gets a tooltip. */
const ROOMY_LENGTH = 40;

export function Grid({ label, columns, rows, offset = 0, marked }: Props) {
  const classes = columns.map(({ name, type }) =>
    [isNumeric(type) && 'numeric', marked?.includes(name) && 'marked'].filter(Boolean).join(' '),
  );
  return (
    <Scroller label={label} className="grid">
      <table>
        <thead>
          <tr>
            <td className="row-number" />
            {columns.map(({ name, type }, i) => (
              <th key={i} scope="col" className={classes[i]}>
                {name} <small>{type}</small>
              </th>
            ))}
            <td className="rest" />
          </tr>
        </thead>
        <tbody>
          {rows.map((row, r) => (
            <tr key={r}>
              <th scope="row" className="row-number">
                {number(offset + r + 1)}
              </th>
              {row.map((cell, i) => (
                <td
                  key={i}
                  className={classes[i]}
                  title={cellText(cell).length > ROOMY_LENGTH ? cellText(cell) : undefined}
                >
                  <Value cell={cell} />
                </td>
              ))}
              <td className="rest" />
            </tr>
          ))}
        </tbody>
      </table>
      {rows.length === 0 && <p className="nothing">No rows.</p>}
    </Scroller>
  );
}
