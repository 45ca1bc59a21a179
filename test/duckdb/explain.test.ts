import { expect, test } from 'vitest';
import { explainDuckDb } from '../../src/engines/duckdb/explain.ts';
import { optimize } from '../../src/optimizer/index.ts';
import { compile } from '../../src/sql/index.ts';
import { catalog } from '../sql/catalog.ts';

test('a ranking by a count computes the counts once', async () => {
  const query = optimize(
    await compile('SELECT item, rank() OVER (ORDER BY count(*)) FROM orders GROUP BY item', catalog),
  );
  const stored = explainDuckDb(query, {}).sql.match(/AS MATERIALIZED.*/g);
  expect(stored).toEqual([expect.stringMatching(/count\(\*\).*GROUP BY item_\d+/)]);
});
