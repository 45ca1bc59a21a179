import pLimit from 'p-limit';
import { InputError } from '../../../../core/errors.ts';
import type { Workspace } from '../../../../embedded/workspace.ts';
import { DAY_MS, formatDay } from '../../period.ts';
import { type Cql, inParallel, int64, numberOf } from './cql.ts';
import { dupType } from './schema.ts';

const MAX_INT = 2 ** 31 - 1;
const BATCH_ROWS = 500;

async function refuseOverflow(cql: Cql, workspace: Workspace): Promise<void> {
  const [row] = await workspace.rows(
    `SELECT day, metric, dup FROM results WHERE dup > ${MAX_INT} ORDER BY ALL LIMIT 1`,
  );
  if (!row) return;
  throw new InputError({
    code: 'dup-overflow',
    message: `"${row[1]}" has ${row[2]} duplicates on ${formatDay(Number(row[0]))}, which overflows the int column "dup".`,
    hint: `Make ${cql.table('duplicates')} anew with "dup bigint". The next run fills in every saved day.`,
  });
}

/** Writes only the rows that differ, so a rerun writes nothing. */
async function saveDay(cql: Cql, day: number, rows: readonly (readonly [string, number])[]): Promise<void> {
  const [table, midnight] = [cql.table('duplicates'), new Date(day * DAY_MS)];
  const saved = await cql.rows(`SELECT metric, dup, writetime(dup) AS written FROM ${table} WHERE day = ?`, [midnight]);
  const savedDups = new Map(saved.map(({ metric, dup }) => [metric, String(dup)]));
  // Later than what is there, even if the machine that wrote it has a clock ahead of ours.
  const time = saved.reduce(
    (latest, { written }) => Math.max(latest, written ? numberOf(written) + 1 : 0),
    Date.now() * 1000,
  );
  const query = `INSERT INTO ${table} (day, metric, dup) VALUES (?, ?, ?) USING TIMESTAMP ?`;
  const writes = rows
    .filter(([metric, dup]) => savedDups.get(metric) !== String(dup))
    .map(([metric, dup]) => ({ query, params: [midnight, metric, dup, int64(time)] }));
  for (let start = 0; start < writes.length; start += BATCH_ROWS)
    await cql.write(writes.slice(start, start + BATCH_ROWS));
}

/** Saves the (day, metric, dup) of a DuckDB query in the table `duplicates`. */
export async function saveResults(cql: Cql, workspace: Workspace, results: string): Promise<void> {
  await workspace.rows(`CREATE OR REPLACE TEMP TABLE results AS
    SELECT (day - DATE '1970-01-01')::INTEGER AS day, metric, dup FROM (${results}) ORDER BY day`);
  if ((await dupType(cql)) === 'int') await refuseOverflow(cql, workspace);
  const inTurn = pLimit(1);
  await inParallel(await workspace.rows('SELECT DISTINCT day FROM results'), async ([day]) => {
    const rows = await inTurn(() => workspace.rows(`SELECT metric, dup FROM results WHERE day = ${day}`));
    await saveDay(
      cql,
      Number(day),
      rows.map(([metric, dup]) => [String(metric), Number(dup)]),
    );
  });
}
