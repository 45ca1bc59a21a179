import { rankStatement } from '../src/jobs/rank/statements.ts';
import { parse } from '../src/sql/parse/parse.ts';

/** An esbuild plugin that fills in `src/sql/parse/saved-trees.ts`. */
export const saveTrees = {
  name: 'save-trees',
  setup: (build) =>
    build.onLoad({ filter: /saved-trees\.ts$/ }, async () => {
      const { sql } = rankStatement({ table: 'usage' });
      const entries = [[sql, JSON.stringify(await parse(sql))]];
      return { contents: `export const SAVED_TREES = new Map(${JSON.stringify(entries)});` };
    }),
};
