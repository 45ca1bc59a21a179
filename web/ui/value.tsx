import type { Cell } from '../api/types.ts';
import { cellText } from '../lib/format.ts';

/** A cell as text. NULL looks unlike the word "NULL". */
export const Value = ({ cell }: Readonly<{ cell: Cell }>) => (
  <span className={cell === null ? 'value null' : 'value'}>{cellText(cell)}</span>
);
