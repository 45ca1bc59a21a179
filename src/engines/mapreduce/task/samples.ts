import type { NamedCells, SampleRecord } from '../../../core/report.ts';
import type { Cell } from '../../../core/types.ts';
import { jsonSql } from '../../../embedded/values.ts';
import type { Workspace } from '../../../embedded/workspace.ts';
import { aliasOf, type Column, idsOf } from '../../../plan/expr.ts';
import { hashSql } from '../../duckdb/row-files.ts';
import type { FollowedKey } from './spec.ts';

/** Records taken from the start of any relation, and for each followed key. */
export const FIRST_RECORDS = 3;
const RECORDS_PER_KEY = 3;
const MATCHES_PER_SCAN = 256;
const MAX_SCANS = 3;
const MAX_TEXT = 200;
const MAX_ELEMENTS = 20;

export const hashedSql = (key: readonly Column[], hashes: readonly string[]) =>
  `${hashSql(key)} IN (${hashes.map((hash) => `${hash}::UBIGINT`).join(', ')})`;

export const clipText = (text: string, most = MAX_TEXT) =>
  text.length > most ? `${text.slice(0, most).replace(/[\ud800-\udbff]$/, '')}…` : text;

const clip = (cell: Cell): Cell =>
  typeof cell === 'string' ? clipText(cell) : Array.isArray(cell) ? cell.slice(0, MAX_ELEMENTS).map(clip) : cell;

/** A name that two columns have gets a number the second time. */
function named(columns: readonly Column[], cells: ReadonlyMap<number, Cell>): NamedCells {
  const byName = new Map<string, Cell>();
  for (const { id, name } of columns) {
    let unique = name;
    for (let n = 2; byName.has(unique); n++) unique = `${name} (${n})`;
    byName.set(unique, cells.get(id) ?? null);
  }
  return Object.fromEntries(byName);
}

/** A sampled row: its cells by column id, their hash, and the text of an expression that was selected with it. */
export type Taken = Readonly<{ cells: ReadonlyMap<number, Cell>; hash: string; tag: string }>;

export async function take(workspace: Workspace, from: string, columns: readonly Column[], tag: string) {
  const items = [tag, hashSql(columns), ...columns.map((column) => jsonSql(aliasOf(column), column.type))];
  const rows = await workspace.rows(`SELECT ${items.join(', ')} FROM (${from})`);
  return rows.map(
    ([tagged, hash, ...texts]): Taken => ({
      hash: String(hash),
      tag: String(tagged),
      cells: new Map(columns.map(({ id }, i) => [id, clip(JSON.parse(String(texts[i])))])),
    }),
  );
}

export const labelOf = (key: readonly Column[], { cells }: Taken) =>
  key.map(({ id }) => String(cells.get(id) ?? 'NULL')).join(', ') || 'all rows';

/** A row as a shuffle's key and value or, with no `key`, as a plain record. */
export function recordOf({ cells }: Taken, columns: readonly Column[], key?: readonly Column[]): SampleRecord {
  const inKey = idsOf(key ?? []);
  const values = columns.filter(({ id }) => !inKey.has(id));
  return { ...(key && { key: named(key, cells) }), value: named(values, cells) };
}

export type Sampled = Readonly<{ relation: string; columns: readonly Column[]; key?: readonly Column[] }>;

/** Some rows of each followed key, or else the relation's first rows. */
export async function sample(
  workspace: Workspace,
  { relation, columns, key }: Sampled,
  followed: readonly FollowedKey[],
): Promise<(Taken & Readonly<{ follow?: string }>)[]> {
  const found = [];
  // One scan serves all rare keys. A frequent key ends it early, and the next looks for the rest.
  for (let wanted = followed, scans = 0; key && wanted.length > 0 && scans < MAX_SCANS; scans++) {
    const hashes = wanted.map(({ hash }) => hash);
    const matching = `FROM ${relation} WHERE ${hashedSql(key, hashes)} LIMIT ${MATCHES_PER_SCAN}`;
    const rows = await take(workspace, matching, columns, hashSql(key));
    for (const { hash, label } of wanted) {
      const own = rows.filter(({ tag }) => tag === hash).slice(0, RECORDS_PER_KEY);
      found.push(...own.map((row) => ({ ...row, follow: label })));
    }
    wanted = rows.length < MATCHES_PER_SCAN ? [] : wanted.filter(({ hash }) => rows.every(({ tag }) => tag !== hash));
  }
  return found.length > 0 ? found : take(workspace, `FROM ${relation} LIMIT ${FIRST_RECORDS}`, columns, 'NULL');
}
