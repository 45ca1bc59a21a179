// A mapper's samples of its input, and its choice of the keys that the trace follows.
import { createReadStream, writeFileSync } from 'node:fs';
import type { Workspace } from '../../../embedded/workspace.ts';
import { aliasOf } from '../../../plan/expr.ts';
import { hashSql } from '../../duckdb/row-files.ts';
import { excerptOf, joinLines } from './lines.ts';
import { clipText, FIRST_RECORDS, hashedSql, labelOf, recordOf, take } from './samples.ts';
import {
  type FollowedKey,
  HEAD_FILE,
  type MapSpec,
  POSITION,
  type Read,
  SPLIT,
  type Split,
  type TaskRecord,
} from './spec.ts';

const HEAD_ROWS = 2048;
const HEAD_BYTES = 2 ** 18;
const FOLLOWED_KEYS = 12;
const LINES_PER_KEY = 2;
const MAX_LINE = 1000;
/** In a larger split, finding the rows that an earlier job showed would slow the mapper. */
const SEARCHED_ROWS = 500_000;

const position = aliasOf(POSITION);

type Pick = FollowedKey & Readonly<{ reducer?: number; position: string }>;
export type Head = Readonly<{ sample: TaskRecord[]; followed: readonly (FollowedKey & { reducer?: number })[] }>;

export type Reading = Readonly<{ map: MapSpec; split: Split; read: Read; records: number }>;

/** Looks at some rows of the `split` relation, and leaves only those in it: the ones shown before, or its first. */
export async function sampleHead(workspace: Workspace, { map, split, read, records }: Reading): Promise<Head> {
  const shown = map.shownRows?.length && records <= SEARCHED_ROWS ? hashedSql(map.input, map.shownRows) : undefined;
  const continues = shown !== undefined && (await fillHead(workspace, `FROM ${SPLIT} WHERE ${shown}`, HEAD_ROWS)) > 0;
  const keysSql = continues || read.picksKeys ? map.keysSql : undefined;
  const lines = continues
    ? []
    : await loadHead(workspace, { map, split, read, records }, keysSql ? HEAD_ROWS : FIRST_RECORDS);
  await workspace.rows(`CREATE OR REPLACE VIEW ${SPLIT} AS FROM head`);
  const picks = keysSql ? await pickKeys(workspace, map, keysSql) : [];
  const chosen = picks.length > 0 ? `IN (${picks.map((pick) => pick.position)})` : `<= ${FIRST_RECORDS}`;
  const rows = await take(workspace, `FROM head WHERE ${position} ${chosen}`, map.input, position);
  const sample = rows.flatMap((row) => {
    const line = lines[Number(row.tag) - 1]?.toString().replace(/^\ufeff|\r$/g, '');
    const origin = {
      source: map.source,
      line: line && clipText(line, MAX_LINE),
      row: continues ? row.hash : undefined,
    };
    const record = { ...origin, ...recordOf(row, map.input) };
    const keys = picks.filter((pick) => pick.position === row.tag);
    return keys.length > 0 ? keys.map(({ label }) => ({ ...record, follow: label })) : [record];
  });
  const followed = new Map(picks.map(({ hash, label, reducer }) => [hash, { hash, label, reducer }]));
  return { sample, followed: [...followed.values()] };
}

/** Puts the first rows in the table `head`. Returns the line of each row, if the rows are known to be one a line. */
async function loadHead(
  workspace: Workspace,
  { map, split: { head }, read: { headSql } }: Reading,
  most: number,
): Promise<Buffer[]> {
  let lines: Buffer[] = [];
  if (head && headSql) {
    const excerpt = await excerptOf(createReadStream(head.path), { ...head, lines: most, bytes: HEAD_BYTES });
    lines = excerpt.filter((line) => line.toString().trim() !== '');
    writeFileSync(HEAD_FILE, joinLines(lines));
  }
  const count = await fillHead(
    workspace,
    headSql && (lines.length > 0 || map.convertsLate) ? headSql : `FROM ${SPLIT}`,
    most,
  );
  return count === lines.length ? lines : [];
}

function fillHead(workspace: Workspace, rows: string, most: number): Promise<number> {
  const numbered = `SELECT *, row_number() OVER () AS ${position} FROM (FROM (${rows}) LIMIT ${most})`;
  return workspace.count(`CREATE OR REPLACE TABLE head AS ${numbered}`);
}

/** Takes the keys with the lowest hashes, so that the mappers of a join's two tables tend to take the same. */
async function pickKeys(workspace: Workspace, { shuffle }: MapSpec, keysSql: string): Promise<Pick[]> {
  const key = shuffle?.key ?? [];
  const lowest = `dense_rank() OVER (ORDER BY ${hashSql(key)}) <= ${FOLLOWED_KEYS}`;
  const earliest = `row_number() OVER (PARTITION BY ${hashSql(key)} ORDER BY ${position}) <= ${LINES_PER_KEY}`;
  const picked = `FROM (SELECT DISTINCT * FROM (${keysSql})) QUALIFY ${lowest} AND ${earliest} ORDER BY ${position}`;
  const tag = `concat_ws(' ', ${hashSql(key)}, ${position}, ${shuffle?.reducerSql ?? 'NULL'})`;
  return (await take(workspace, picked, key, tag)).map((row) => {
    const [hash = '', at = '', reducer] = row.tag.split(' ');
    return { hash, label: labelOf(key, row), position: at, reducer: reducer ? Number(reducer) : undefined };
  });
}
