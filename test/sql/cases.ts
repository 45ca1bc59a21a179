import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

export const DATA = join(import.meta.dirname, 'fixtures', 'data');

/** Each `.sql` file holds queries. Its `.rows` file holds Spark's own answers, and its `.plan` file our plans. */
export const SUITES = readdirSync(join(import.meta.dirname, 'fixtures'))
  .filter((file) => file.endsWith('.sql'))
  .map((file) => {
    const stem = join(import.meta.dirname, 'fixtures', file.replace(/\.sql$/, ''));
    return { name: file, stem, queries: readFileSync(`${stem}.sql`, 'utf8').split(';\n').filter(Boolean) };
  });

const rounded = (_, value) =>
  typeof value === 'number' && !Number.isInteger(value) ? Number(value.toPrecision(12)) : value;

async function answerText(sql, run) {
  try {
    const { columns, rows } = await run(sql);
    const lines = rows.map((row) => JSON.stringify(row, rounded));
    const isOrdered = /ORDER BY/.test(sql.replace(/\((?:[^()]|\((?:[^()]|\([^()]*\))*\))*\)/g, ''));
    return [columns.map(({ type }) => type).join(', '), ...(isOrdered ? lines : lines.sort())].join('\n');
  } catch (error) {
    if (/more than one row/i.test(error.message)) return 'error: more than one row';
    return `error: ${error.message}`;
  }
}

/** The text of a `.rows` file, as `run` answers the queries. */
export async function answers(queries, run) {
  const parts = [];
  for (const sql of queries) parts.push(`-- ${sql}\n${await answerText(sql, run)}\n`);
  return parts.join('\n');
}

export const runner = (riffle, engine) => async (sql) => {
  const result = await riffle.query(sql, { engine });
  return { columns: result.columns, rows: await result.toArray() };
};
