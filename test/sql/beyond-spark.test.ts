import { afterAll, expect, test } from 'vitest';
import { Riffle } from '../../src/index.ts';
import { DATA, runner } from './cases.ts';

const riffle = new Riffle({ data: DATA, cache: false });
afterAll(() => riffle.close());

// Spark refuses these standard forms, so the expected rows are worked out from the data.
test.each([
  [
    'SELECT id % 2 AS odd, count(*) FROM people GROUP BY ROLLUP (odd) ORDER BY grouping(odd), odd',
    [
      [0, 5],
      [1, 5],
      [null, 10],
    ],
  ],
  ['SELECT DISTINCT age + 1 AS next FROM people WHERE age > 30 ORDER BY age + 1 DESC', [[101], [45], [32]]],
  [
    'SELECT (SELECT count(*) + p.id FROM orders WHERE qty < p.age) FROM people p WHERE id < 4 ORDER BY id',
    [[8], [2], [3]],
  ],
  [
    'SELECT (SELECT max(name) FROM people WHERE id = person) FROM orders WHERE id < 5 GROUP BY person ORDER BY person',
    [['Ana'], ['bob']],
  ],
  [
    'SELECT id FROM people p ORDER BY (SELECT count(*) FROM orders WHERE person = p.id) DESC, id LIMIT 4',
    [[1], [5], [2], [3]],
  ],
  [
    `SELECT id FROM people p WHERE EXISTS (
       SELECT 1 FROM orders o WHERE o.person = p.id AND EXISTS (SELECT 1 FROM people q WHERE q.age = o.qty AND q.city <> p.city)
     ) ORDER BY id`,
    [[2], [3]],
  ],
  [
    `SELECT (SELECT count(*) FROM (SELECT id FROM orders WHERE person = p.id) a
       FULL JOIN (SELECT id FROM people WHERE age = p.age) b USING (id)) FROM people p WHERE id < 5 ORDER BY id`,
    [[4], [2], [1], [1]],
  ],
])('%s', async (sql, rows) => {
  expect((await runner(riffle, 'duckdb')(sql)).rows).toEqual(rows);
});
