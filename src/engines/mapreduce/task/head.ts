// A mapper's samples of its input, and its choice of the keys that the trace follows.
import { createReadStream, writeFileSync } from 'node:fs';
import type { SampleRecord } from '../../../core/report.ts';
import type { Workspace } from '../../../embedded/workspace.ts';
import { aliasOf } from '../../../plan/expr.ts';
import { excerptOf, joinLines } from './lines.ts';
import { clipText, FIRST_RECORDS, hashSql, labelOf, recordOf, take } from './samples.ts';
import { type FollowedKey, HEAD_FILE, type MapSpec, POSITION, type Read, SPLIT, type Split } from './spec.ts';

const HEAD_ROWS = 2048;
const HEAD_BYTES = 2 ** 18;
const FOLLOWED_KEYS = 12;
const LINES_PER_KEY = 2;
const MAX_LINE = 1000;

const position = aliasOf(POSITION);

type Pick = FollowedKey & Readonly<{ reducer?: number; position: string }>;
export type Head = Readonly<{ sample: SampleRecord[]; followed: readonly (FollowedKey & { reducer?: number })[] }>;

/** Looks at the first rows of the `split` relation, and leaves only those in it. */
export async function sampleHead(workspace: Workspace, map: MapSpec, split: Split, read: Read): Promise<Head> {
  const keysSql = read.picksKeys ? map.keysSql : undefined;
  const lines = await loadHead(workspace, split, read, keysSql ? HEAD_ROWS : FIRST_RECORDS);
  const picks = keysSql ? await pickKeys(workspace, map, keysSql) : [];
  const chosen = picks.length > 0 ? `IN (${picks.map((pick) => pick.position)})` : `<= ${FIRST_RECORDS}`;
  const rows = await take(workspace, `FROM head WHERE ${position} ${chosen}`, map.input, position);
  const sample = rows.flatMap((row) => {
    const line = lines[Number(row.tag) - 1]?.toString().replace(/^\ufeff|\r$/g, '');
    const record = { source: map.source, line: line && clipText(line, MAX_LINE), ...recordOf(row, map.input) };
    const keys = picks.filter((pick) => pick.position === row.tag);
    return keys.length > 0 ? keys.map(({ label }) => ({ ...record, follow: label })) : [record];
  });
  const followed = new Map(picks.map(({ hash, label, reducer }) => [hash, { hash, label, reducer }]));
  return { sample, followed: [...followed.values()] };
}

/** Fills the table `head`. Returns the line of each row, if the rows are known to be one a line. */
async function loadHead(workspace: Workspace, { head }: Split, { headSql }: Read, most: number): Promise<Buffer[]> {
  let lines: Buffer[] = [];
  if (head && headSql) {
    const excerpt = await excerptOf(createReadStream(head.path), { ...head, lines: most, bytes: HEAD_BYTES });
    lines = excerpt.filter((line) => line.toString().trim() !== '');
    writeFileSync(HEAD_FILE, joinLines(lines));
  }
  const rows = lines.length > 0 ? headSql : `FROM ${SPLIT}`;
  const numbered = `SELECT *, row_number() OVER () AS ${position} FROM (FROM (${rows}) LIMIT ${most})`;
  const [[count] = []] = await workspace.rows(`CREATE OR REPLACE TABLE head AS ${numbered}`);
  await workspace.rows(`CREATE OR REPLACE VIEW ${SPLIT} AS FROM head`);
  return Number(count) === lines.length ? lines : [];
}

/** Takes the keys with the lowest hashes, so that the mappers of a join's two tables tend to take the same. */
async function pickKeys(workspace: Workspace, { shuffle }: MapSpec, keysSql: string): Promise<Pick[]> {
  const key = shuffle?.key ?? [];
  const lowest = `dense_rank() OVER (ORDER BY ${hashSql(key)} || '') <= ${FOLLOWED_KEYS}`;
  const earliest = `row_number() OVER (PARTITION BY ${hashSql(key)} || '' ORDER BY ${position}) <= ${LINES_PER_KEY}`;
  const picked = `FROM (SELECT DISTINCT * FROM (${keysSql})) QUALIFY ${lowest} AND ${earliest} ORDER BY ${position}`;
  const tag = `concat_ws(' ', ${hashSql(key)}, ${position}, ${shuffle?.reducerSql ?? 'NULL'})`;
  return (await take(workspace, picked, key, tag)).map((row) => {
    const [hash = '', at = '', reducer] = row.tag.split(' ');
    return { hash, label: labelOf(key, row), position: at, reducer: reducer ? Number(reducer) : undefined };
  });
}
