import { RiffleError } from '../../src/core/errors.ts';
import type { Cell } from '../../src/core/types.ts';
import { fromDuckDb } from '../../src/embedded/errors.ts';
import type { Workspace } from '../../src/embedded/workspace.ts';
import { printQuery } from '../../src/engines/duckdb/print.ts';
import { duckdbType, exprSql } from '../../src/functions/index.ts';
import type { EngineName, Riffle } from '../../src/index.ts';
import { aliasOf } from '../../src/plan/expr.ts';
import { fieldsOf, nodesOf, scansOf } from '../../src/plan/walk.ts';
import { readRows } from '../../src/session/output/rows.ts';
import { compile } from '../../src/sql/index.ts';
import { KNOWN_DIFFERENCES } from './edge-expressions.ts';
import { EDGE_VALUES } from './edge-values.ts';
import type { Oracle } from './oracle.ts';
import { difference, sameCell } from './outcome.ts';
import { randomFrom } from './random.ts';
import { outcomeOn } from './run.ts';

const MAX_ROWS = 160;
/** Each row that should fail costs a query of its own. */
const FAILURES_CHECKED = 3;
/** These come from a maths library, and may differ in their last digits. All other doubles must be identical. */
const INEXACT = /^(cbrt|exp|ln|log|a?sin|a?cos|a?tan|cot|sec|csc|pow|hypot)/;

type Answer = { value: Cell } | { error: string };
type Pool = keyof typeof EDGE_VALUES;

/** Names each hole as a column, and chooses the rows: each is a position in every hole's values. */
function instantiate(template: string) {
  const pools: Pool[] = [];
  const expression = template.replace(/(?<!\\[px])\{([a-z]\w*)\}/g, (_, pool) => 'abcd'[pools.push(pool) - 1]);
  const all = pools.reduce<number[][]>(
    (rows, pool) => rows.flatMap((row) => EDGE_VALUES[pool].values.map((_, i) => [...row, i])),
    [[]],
  );
  return { expression, pools, rows: randomFrom(template).shuffled(all).slice(0, MAX_ROWS) };
}

const valuesOf = (pools: Pool[], row: number[]) => row.map((at, i) => EDGE_VALUES[pools[i]].values[at]);

function compileOver(expression: string, pools: Pool[]) {
  const columns = pools.map((pool, i) => ({ name: 'abcd'[i], type: EDGE_VALUES[pool].type }));
  const table = { name: 't', columns, rows: 1, bytes: 1, source: { files: [] } };
  return compile(`SELECT ${expression} FROM t`, { names: async () => ['t'], table: async () => table });
}

/** Stores each pool as a list, so that DuckDB computes on columns and folds no constants. */
export async function storeEdgeValues(workspace: Workspace) {
  for (const [pool, { values }] of Object.entries(EDGE_VALUES)) {
    const query = await compile(`SELECT array(${values})`, { names: async () => [], table: async () => undefined });
    await workspace.rows(`CREATE TABLE pool_${pool} AS ${printQuery(query, () => undefined)}`);
  }
}

/** Halves a batch that fails, down to the rows at fault. */
async function bisect(rows: number[][], run: (rows: number[][]) => Promise<Cell[] | string>): Promise<Answer[]> {
  const result = rows.length > 0 ? await run(rows) : [];
  if (typeof result !== 'string') return result.map((value) => ({ value }));
  if (rows.length === 1) return [{ error: result }];
  const half = rows.length >> 1;
  return [...(await bisect(rows.slice(0, half), run)), ...(await bisect(rows.slice(half), run))];
}

/**
 * Compares an expression, row by row, between DuckDB, our Spark rendering and Spark's reading of the original text.
 * Returns the differences, or `refused` for an expression that is refused by name.
 */
export async function checkEdges(
  template: string,
  oracle: Oracle,
  workspace: Workspace,
): Promise<string[] | 'refused'> {
  const { expression, pools, rows } = instantiate(template);
  const sqlOf = (row: number[]) => valuesOf(pools, row);
  const from = (some: number[][]) =>
    `FROM VALUES ${some.map((row) => `(${[0, ...sqlOf(row)]})`)} t(${['z', ...'abcd'.slice(0, pools.length)]})`;
  const query = await compileOver(expression, pools).catch((error) => error);
  if (query instanceof Error) {
    if (!(query instanceof RiffleError)) throw query;
    if (query.code === 'unsupported') return 'refused';
    return 'error' in (await oracle.ask(`SELECT ${expression} ${from(rows)}`))
      ? []
      : [`only we reject it: ${query.message}`];
  }
  const [{ type }] = fieldsOf(query);
  const [scan] = scansOf(query.plan);
  const faults: string[] = [];

  const ours = await bisect(rows, async (some) => {
    const columns = scan.columns.map(({ column, field }) => `p${field}.c0[r[${field + 1}] + 1] AS ${aliasOf(column)}`);
    const source = `SELECT ${['1', ...columns]} FROM (SELECT unnest(${JSON.stringify(some)}) AS r) ${pools.map((pool, i) => `, pool_${pool} p${i}`).join('')}`;
    const sql = printQuery(query, (node) => (node === scan ? source : undefined));
    try {
      const reader = await workspace.connection.runAndReadAll(
        `CREATE OR REPLACE TEMP TABLE answer AS ${sql}; FROM answer LIMIT 0`,
      );
      if (`${reader.columnType(0)}` !== duckdbType(type))
        faults.push(`DuckDB's type is ${reader.columnType(0)}, not ${type}`);
      return (await readRows(workspace, fieldsOf(query), 'FROM answer')).flat();
    } catch (error) {
      return `${fromDuckDb(error).name}: ${error.message.slice(0, 200)}`;
    }
  });

  const item = nodesOf(query.plan)
    .flatMap((node) => (node.kind === 'project' ? node.items : []))
    .find(({ column, expr }) => expr !== column && column.id === query.outputs[0].column.id);
  const rendering = exprSql(item?.expr ?? query.outputs[0].column, 'spark');
  const aliases = scan.columns.map(({ column }) => `${column.name} AS ${aliasOf(column)}`);
  const tolerance = INEXACT.test(template) ? 1e-14 : 0;
  const askSpark = async (some: number[][]) => {
    const outcome = await oracle.ask(
      `SELECT ${expression}, ${rendering} FROM (SELECT ${['*', ...aliases]} ${from(some)})`,
    );
    if ('error' in outcome) return outcome.error;
    if (outcome.types.some((other) => other !== type))
      faults.push(`the type is ${type}, but Spark's are ${outcome.types}`);
    if (outcome.rows.some(([a, b]) => !sameCell(a, b, type, 0))) faults.push(`Spark reads ${rendering} differently`);
    return outcome.rows.map(([value]) => value);
  };

  const cases = rows
    .map((row, i) => ({ row, answer: ours[i] }))
    .filter(({ answer }) => !/not supported/.test(answer.error));
  const passing = cases.filter(({ answer }) => 'value' in answer);
  const failing = cases.filter(({ answer }) => 'error' in answer);
  const whole = passing.length > 0 ? await askSpark(passing.map(({ row }) => row)) : [];
  if (typeof whole === 'string') faults.push(`only Spark fails on some row: ${whole}`);
  else
    for (const [i, value] of whole.entries()) {
      const { row, answer } = passing[i];
      if (!sameCell(value, answer.value, type, tolerance))
        faults.push(`${sqlOf(row)}: ${JSON.stringify(answer.value)}, but Spark gives ${JSON.stringify(value)}`);
    }
  for (const [i, { row, answer }] of failing.entries()) {
    if (!answer.error.startsWith('QueryError')) faults.push(`${sqlOf(row)}: ${answer.error}`);
    const expected = i < FAILURES_CHECKED ? await askSpark([row]) : '';
    if (typeof expected !== 'string')
      faults.push(`${sqlOf(row)}: ${answer.error}, but Spark gives ${JSON.stringify(expected[0])}`);
  }
  return [...new Set(faults)].filter(
    (fault) => !KNOWN_DIFFERENCES.some((known) => known.test(`${template}\n${fault}`)),
  );
}

/** Compares an aggregate over a few sets of small groups. One overflow fails a whole query, hence several. */
export async function checkAggregate(template: string, oracle: Oracle, riffle: Riffle, engines: EngineName[]) {
  const { expression, pools, rows } = instantiate(template);
  const faults: string[] = [];
  for (const groups of [1, 2, 12]) {
    const { several, pick } = randomFrom(template, groups);
    const tuples = several(groups, groups, (group) =>
      several(1, 5, () => `(${[group, ...valuesOf(pools, pick(rows))]})`),
    );
    const sql = `SELECT z, ${expression} FROM VALUES ${tuples.flat()} t(${['z', ...'abcd'.slice(0, pools.length)]}) GROUP BY z`;
    const expected = await oracle.ask(sql);
    for (const engine of engines) {
      const fault = difference(expected, await outcomeOn(riffle, engine, sql), false);
      if (fault) faults.push(`${engine} ${fault}: ${sql}`);
    }
  }
  return faults;
}
