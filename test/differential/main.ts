// Compares Riffle with Spark's own SQL. Needs `riffle services up spark`, and `npm run build` for pipes and hadoop.
//   npx tsx test/differential/main.ts --seed 1 --count 500 --engines duckdb,pipes    random queries
//   npx tsx test/differential/main.ts --seed 1 --from 42 --count 1 --data DIR        one again, keeping its tables
//   npx tsx test/differential/main.ts --edges 'round|floor'                          functions on awkward values
import { parseArgs } from 'node:util';
import { cachePath } from '../../src/core/paths.ts';
import { engineNamed } from '../../src/index.ts';
import { EDGE_EXPRESSIONS } from './edge-expressions.ts';
import { checkEdges, storeEdgeValues } from './edges.ts';
import { openOracle, openWorkspace } from './oracle.ts';
import { runQueries } from './run.ts';

const { values: flags } = parseArgs({
  options: {
    seed: { type: 'string', default: '1' },
    from: { type: 'string', default: '0' },
    count: { type: 'string', default: '100' },
    engines: { type: 'string', default: 'duckdb' },
    data: { type: 'string' },
    edges: { type: 'string' },
  },
});

const oracle = await openOracle(
  cachePath('differential', flags.edges === undefined ? `seed-${flags.seed}.jsonl` : 'edges.jsonl'),
);
let differences = 0;
const report = (text: string) => {
  differences++;
  console.log(text);
};

if (flags.edges === undefined) {
  const engines = flags.engines.split(',').map(engineNamed);
  const plan = {
    seed: Number(flags.seed),
    from: Number(flags.from),
    count: Number(flags.count),
    engines,
    keepIn: flags.data,
  };
  console.log(
    await runQueries(plan, oracle, ({ index, engine, sql, fault }) => report(`#${index} ${engine} ${fault}\n  ${sql}`)),
  );
} else {
  const workspace = await openWorkspace();
  await storeEdgeValues(workspace);
  const templates = EDGE_EXPRESSIONS.filter((template) => new RegExp(flags.edges).test(template));
  for (const template of templates) {
    const faults = await checkEdges(template, oracle, workspace);
    if (faults === 'refused') console.log(`refused: ${template}`);
    else if (faults.length > 0) report(`${template}\n  ${faults.join('\n  ')}`);
  }
  console.log(`${templates.length} expressions`);
  await workspace.close();
}
await oracle.close();
console.log(`${differences} differences`);
process.exitCode = differences > 0 ? 1 : 0;
