import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { type EngineName, QueryError, Riffle } from '../../src/index.ts';
import { writeTables } from './data.ts';
import { type Oracle, SMALL_DATA } from './oracle.ts';
import { difference, type Outcome } from './outcome.ts';
import { generateQuery } from './queries.ts';
import { randomFrom } from './random.ts';

const QUERIES_PER_DATA_SET = 50;

/** Errors in Spark's analysis, where it lacks something that we have. Any other error must be ours too. */
const SPARK_LACKS =
  /^(unsupported-|internal-error|invalid-non-deterministic|missing-aggregation|missing-attributes|grouping-column-mismatch)/;

const SPARK_CRASH = /assertion failed|None\.get/;

export type Finding = { index: number; engine: EngineName; sql: string; fault: string };
export type Plan = { seed: number; from?: number; count: number; engines: EngineName[]; keepIn?: string };

export async function outcomeOn(riffle: Riffle, engine: EngineName, sql: string): Promise<Outcome> {
  try {
    const result = await riffle.query(sql, { engine });
    const rows = await result.toArray().finally(() => result.close());
    return { types: result.columns.map(({ type }) => type), rows };
  } catch (error) {
    return { error: `${error.name}: ${error.message}`, code: error instanceof QueryError ? error.code : 'crash' };
  }
}

/** Runs random queries on our engines and on Spark's own SQL. Returns how many were compared, and how many were not. */
export async function runQueries(
  { seed, from = 0, count, engines, keepIn }: Plan,
  oracle: Oracle,
  report: (finding: Finding) => void,
  onProgress?: (totals: object) => void,
) {
  const totals = { compared: 0, withRows: 0, failingInSpark: 0, beyondSpark: 0 };
  const folder = mkdtempSync(join(tmpdir(), 'riffle-differential-'));
  try {
    for (let index = from; index < from + count;) {
      const dataSet = Math.floor(index / QUERIES_PER_DATA_SET);
      const data = join(keepIn ?? folder, `${dataSet}`);
      const setup = writeTables(data, `${seed}-${dataSet}`);
      const { pick } = randomFrom('tuning', seed, dataSet);
      const tuning = pick([
        {},
        { reducers: 2, broadcastBytes: 0 },
        { reducers: 2, splitBytes: 1000 },
        { broadcastBytes: 0 },
      ]);
      const riffle = new Riffle({ data, cache: false, spark: { properties: SMALL_DATA }, ...tuning });
      for (const end = Math.min(from + count, (dataSet + 1) * QUERIES_PER_DATA_SET); index < end; index++) {
        const { sql, ordered } = generateQuery(seed, index);
        const expected = await oracle.ask(sql, setup);
        if ('error' in expected && (SPARK_LACKS.test(expected.code) || SPARK_CRASH.test(expected.error))) {
          totals.beyondSpark++;
          continue;
        }
        totals.compared++;
        if ('error' in expected) totals.failingInSpark++;
        else if (expected.rows.length > 0) totals.withRows++;
        for (const engine of engines) {
          const actual = await outcomeOn(riffle, engine, sql);
          const fault =
            'error' in actual && actual.code === 'crash' ? actual.error : difference(expected, actual, ordered);
          if (fault) report({ index, engine, sql, fault });
        }
      }
      await riffle.close();
      onProgress?.(totals);
    }
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
  return totals;
}
