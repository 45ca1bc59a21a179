import { deepStrictEqual } from 'node:assert';
import { markdownTable } from '../markdown.ts';
import { median } from '../statistics.ts';
import type { Server } from './server.ts';

/** Each gets a different number every time, so that no cache of plans or results can help. */
const QUERIES: Readonly<Record<string, (n: number) => string>> = {
  'GROUP BY': (n) =>
    `SELECT movieid, count(rating) FROM rating WHERE timestamp > ${n} GROUP BY movieid HAVING count(rating) > 40`,
  join: (n) =>
    `SELECT * FROM users INNER JOIN zipcodes ON users.zipcode = zipcodes.zipcode WHERE age > 50 AND userid < ${1000 + n}`,
  'join, GROUP BY, ORDER BY': (n) =>
    `SELECT occupation, count(*) AS n FROM rating JOIN users USING (userid) WHERE timestamp > ${n} GROUP BY 1 ORDER BY n DESC`,
};

const WARM_UP = 50;

async function timed(server: Server, query: string) {
  const startedAt = performance.now();
  const { result } = (await (await server.post('/query', { query })).json()) as { result: { rows: unknown[][] } };
  return { ms: performance.now() - startedAt, rows: result.rows.map(String).sort() };
}

/** Warm queries on the demo data, sent to each server in turn. */
export async function compareLatency(riffle: Server, bare: Server, requests: number): Promise<string> {
  const table = [];
  for (const [name, queryFor] of Object.entries(QUERIES)) {
    const pairs = [];
    for (let n = 0; n < WARM_UP + requests; n++) {
      const [ours, theirs] = [await timed(riffle, queryFor(n)), await timed(bare, queryFor(n))];
      deepStrictEqual(ours.rows, theirs.rows);
      if (n >= WARM_UP) pairs.push({ ours: ours.ms, theirs: theirs.ms });
    }
    const [ours, theirs] = [median(pairs.map((pair) => pair.ours)), median(pairs.map((pair) => pair.theirs))];
    table.push([name, ours.toFixed(1), theirs.toFixed(1), `${(ours / theirs).toFixed(2)}x`]);
  }
  return markdownTable(['Warm query on the demo data', 'Riffle, ms', 'Bare DuckDB, ms', 'Time (at most 2x)'], table);
}
