// Hive's text does not tell NULL from the word NULL, nor a header from a row of the same words. Where a saved output
// can be read both ways, it is read as an engine's result has it.
import { duckdbString } from '../../core/quote.ts';
import { type Field, isFloating } from '../../core/types.ts';
import type { Workspace } from '../../embedded/workspace.ts';
import { storeRows } from '../output/rows.ts';
import type { Side } from '../verdict/side.ts';

/** Whether the result has a row of just these texts, and leaves no row of the saved `rowCount` over for a header. */
export async function isRowOf(result: Side, texts: readonly string[], rowCount: number, workspace: Workspace) {
  if (rowCount > result.rowCount) return false;
  const isSame = texts.map((text, i) => `c${i}::VARCHAR = ${duckdbString(text)}`).join(' AND ');
  return (await workspace.count(`SELECT count(*) FROM ${result.table} WHERE ${isSame}`)) > 0;
}

/** Turns a saved NULL back into the text `marker` wherever the result's matching row has that text. */
export async function restoreMarkers(
  saved: Side,
  result: Side,
  { columns, marker }: Readonly<{ columns: readonly Field[]; marker: string }>,
  workspace: Workspace,
): Promise<Side> {
  const word = duckdbString(marker);
  const names = (isWanted: (column: Field) => boolean) =>
    columns.flatMap((column, i) => (isWanted(column) ? `c${i}` : []));
  const texts = names(({ type }) => type === 'string');
  const hasWord = texts.map((name) => `${name} = ${word}`).join(' OR ');
  if (!hasWord || (await workspace.count(`SELECT count(*) FROM ${result.table} WHERE ${hasWord}`)) === 0) return saved;

  const asPrinted = (name: string) => (texts.includes(name) ? `nullif(${name}, ${word})` : name);
  const key = `to_json(row(${names(({ type }) => !isFloating(type)).map(asPrinted)}))::VARCHAR`;
  // Doubles may differ by noise, so they only order the rows that are otherwise alike.
  const order = [...names(({ type }) => isFloating(type)), 'rowid'].join(', ');
  const numbered = ({ table }: Side) =>
    `(SELECT *, rowid AS place, ${key} AS key, row_number() OVER (PARTITION BY ${key} ORDER BY ${order}) AS nth FROM ${table})`;
  const values = names(() => true).map((name) =>
    texts.includes(name) ? `coalesce(s.${name}, r.${name}) AS ${name}` : `s.${name}`,
  );
  const pairs = `${numbered(saved)} s LEFT JOIN ${numbered(result)} r USING (key, nth)`;
  await storeRows(workspace, 'restored', `SELECT ${values.join(', ')} FROM ${pairs} ORDER BY s.place`);
  return { ...saved, table: 'restored' };
}
