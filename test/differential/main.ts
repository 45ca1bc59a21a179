// Compares Riffle with Spark's own SQL. Needs `riffle services up spark`, and `npm run build` for pipes and hadoop.
//   node test/differential/main.ts --seed 1 --count 500 --engines duckdb,pipes    random queries
//   node test/differential/main.ts --seed 1 --from 42 --count 1 --data DIR        one again, keeping its tables
//   node test/differential/main.ts --edges 'round|floor'                          functions on awkward values
import { parseArgs } from 'node:util';
import { cachePath } from '../../src/core/paths.ts';
import { engineNamed, Riffle } from '../../src/index.ts';
import { EDGE_AGGREGATES, EDGE_EXPRESSIONS } from './edge-expressions.ts';
import { checkAggregate, checkEdges, storeEdgeValues } from './edges.ts';
import { openOracle, openWorkspace, SMALL_DATA } from './oracle.ts';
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
const engines = flags.engines.split(',').map(engineNamed);
let differences = 0;
const report = (text: string) => {
  differences++;
  console.log(text);
};

if (flags.edges === undefined) {
  const plan = {
    seed: Number(flags.seed),
    from: Number(flags.from),
    count: Number(flags.count),
    engines,
    keepIn: flags.data,
  };
  const onFinding = ({ index, engine, sql, fault }) => report(`#${index} ${engine} ${fault}\n  ${sql}`);
  await runQueries(plan, oracle, onFinding, (totals) => console.log(JSON.stringify(totals)));
} else {
  const workspace = await openWorkspace();
  await storeEdgeValues(workspace);
  const isWanted = (template: string) => new RegExp(flags.edges).test(template);
  const templates = EDGE_EXPRESSIONS.filter(isWanted);
  for (const template of templates) {
    const faults = await checkEdges(template, oracle, workspace);
    if (faults === 'refused') console.log(`refused: ${template}`);
    else if (faults.length > 0) report(`${template}\n  ${faults.join('\n  ')}`);
  }
  const riffle = new Riffle({ spark: { properties: SMALL_DATA } });
  const aggregates = EDGE_AGGREGATES.filter(isWanted);
  for (const template of aggregates)
    for (const fault of await checkAggregate(template, oracle, riffle, engines)) report(fault);
  console.log(`${templates.length} expressions and ${aggregates.length} aggregates`);
  await riffle.close();
  await workspace.close();
}
await oracle.close();
console.log(`${differences} differences`);
process.exitCode = differences > 0 ? 1 : 0;
