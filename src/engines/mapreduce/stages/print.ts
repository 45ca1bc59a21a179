// A job's fragments as the SQL that its tasks run.
import { present } from '../../../core/errors.ts';
import { duckdbString } from '../../../core/quote.ts';
import { keepColumns } from '../../../plan/build.ts';
import { aliasOf, type Column, uniqueColumns } from '../../../plan/expr.ts';
import type { Plan, Scan } from '../../../plan/plan.ts';
import { outputOf, transformUp } from '../../../plan/walk.ts';
import { converting, type Deferral } from '../../duckdb/convert-late.ts';
import { printPlan, type Tweaks, type Views } from '../../duckdb/print.ts';
import { hashSql, selectList } from '../../duckdb/row-files.ts';
import { stepsOf } from '../../duckdb/steps.ts';
import { type MapSpec, POSITION, type ReduceSpec, SPLIT, type Stepwise } from '../task/spec.ts';
import { carry, emits } from './carry.ts';
import { type Branch, type Job, type ReduceStage, type Shuffle, sourceColumns, sourceName } from './job.ts';

/** `from` says what stands for a relation. In a task, each is a view of its own name. */
export const fragmentSql = (plan: Plan, from = (name: string) => name, tweaks?: Tweaks) =>
  printPlan(
    plan,
    (node) => (node.kind === 'scan' ? `SELECT ${selectList(outputOf(node))} FROM ${from(node.table.name)}` : undefined),
    tweaks,
  );

export const noRowsSql = (columns: readonly Column[]) => fragmentSql({ kind: 'values', columns, rows: [] });

/** Bytes that compare as the key's columns do in the given order. */
export function orderedKeySql(key: readonly Column[], order: NonNullable<ReduceStage['order']>): string {
  const parts = order.map(({ descending, nullsFirst }, i) => {
    const direction = `${descending ? 'DESC' : 'ASC'} NULLS ${nullsFirst ? 'FIRST' : 'LAST'}`;
    return `${aliasOf(present(key[i], 'a sorted column'))}, '${direction}'`;
  });
  // Without a text among them, a short key would come out as a number.
  return `create_sort_key(${parts.join(', ')}, '', 'ASC NULLS LAST')`;
}

/** A binary search of `bounds`, which hold in hexadecimal the lowest key of each reducer after the first. */
function rangeSql(key: string, bounds: readonly string[], first = 0): string {
  const middle = bounds.length >> 1;
  const bound = bounds[middle];
  if (bound === undefined) return String(first);
  const [below, above] = [bounds.slice(0, middle), bounds.slice(middle + 1)];
  const branches = `THEN ${rangeSql(key, below, first)} ELSE ${rangeSql(key, above, first + middle + 1)}`;
  return `CASE WHEN ${key} < unhex(${duckdbString(bound)}) ${branches} END`;
}

function reducerSql({ order }: ReduceStage, { key }: Shuffle, reducers: number, bounds: readonly string[]): string {
  if (reducers === 1 || key.length === 0) return '0';
  // The hash's lowest and highest bits place rows in DuckDB's own tables, so a reducer's rows must not share them.
  return order ? rangeSql(orderedKeySql(key, order), bounds) : `(${hashSql(key)} >> 24) % ${reducers}`;
}

/** `deferrals` has a list for each of `branchesOf(stage)`. */
export type PrintOptions = Readonly<{
  trace: boolean;
  bounds: readonly string[];
  deferrals: readonly (readonly Deferral[])[];
}>;

/** One for each of `branchesOf(stage)`, in that order. */
export function mapSpecs({ stage, reducers }: Job, { trace, bounds, deferrals }: PrintOptions): MapSpec[] {
  if (stage.kind === 'map') return stage.branches.map((branch, i) => mapSpec(branch, deferrals[i]));
  const routed = stage.shuffles.flatMap((shuffle, index) =>
    shuffle.branches.map((branch) => ({ branch, shuffle, index })),
  );
  return routed.map(({ branch, shuffle, index }, i) => {
    const { key, replicated } = shuffle;
    return {
      ...mapSpec(branch, deferrals[i]),
      shuffle: { index, key, reducerSql: replicated ? undefined : reducerSql(stage, shuffle, reducers, bounds) },
      withRepeatsSql: withRepeatsSql(branch.plan, deferrals[i]),
      keysSql: trace && !replicated ? keysSql(branch.plan, key) : undefined,
    };
  });
}

const mapSql = (plan: Plan, deferrals: readonly Deferral[] = []) =>
  fragmentSql(plan, undefined, { amend: converting(deferrals) });

function mapSpec({ source, plan }: Branch, deferrals: readonly Deferral[] = []): MapSpec {
  return {
    source: sourceName(source),
    input: sourceColumns(source),
    convertsLate: deferrals.length > 0,
    sql: mapSql(plan, deferrals),
    columns: outputOf(plan),
  };
}

function withRepeatsSql(plan: Plan, deferrals?: readonly Deferral[]): string | undefined {
  const isDistinct = plan.kind === 'aggregate' && plan.measures.length === 0 && plan.keys.length > 0;
  return isDistinct ? mapSql(keepColumns(plan.input, plan.keys), deferrals) : undefined;
}

function keysSql(plan: Plan, key: readonly Column[]): string | undefined {
  const numbered = transformUp(plan.kind === 'aggregate' ? plan.input : plan, (node) =>
    node.kind === 'scan' && node.table.name === SPLIT ? withPosition(node) : node,
  );
  const carried = carry(numbered, POSITION);
  return emits(carried, POSITION) ? fragmentSql(keepColumns(carried, [POSITION, ...uniqueColumns(key)])) : undefined;
}

const withPosition = (scan: Scan): Scan => ({ ...scan, columns: [...scan.columns, { column: POSITION, field: -1 }] });

export function reduceSpec(stage: ReduceStage, trace: boolean): ReduceSpec {
  const shuffles = stage.shuffles.map(({ name, key, branches }) => {
    const columns = outputOf(present(branches[0], 'a branch of a shuffle').plan);
    const source = [...new Set(branches.map((branch) => sourceName(branch.source)))].join(', ');
    return { name, key, columns, source, sql: noRowsSql(columns) };
  });
  const traced = trace ? withKey(stage) : undefined;
  const plan = traced?.plan ?? stage.plan;
  return {
    shuffles,
    sql: fragmentSql(plan),
    columns: outputOf(stage.plan),
    key: traced?.key,
    stepwise: stepwise(plan),
  };
}

/** Cuts after each operator that builds a hash table. */
function stepwise(plan: Plan): Stepwise {
  const print = (part: Plan, views: Views) => fragmentSql(part, undefined, { views });
  const isCut = (node: Plan) => node.kind === 'aggregate' || (node.kind === 'join' && node !== plan);
  const { steps, views } = stepsOf(plan, { isCut, print });
  return { steps, sql: print(plan, views) };
}

/** The reducers' plan with the shuffle key in its output, so that the trace can tell which key made a row. */
function withKey(stage: ReduceStage): Readonly<{ plan: Plan; key: readonly Column[] }> | undefined {
  if (stage.key.length === 0 && !stage.shuffles.every(({ key }) => key.length === 0)) return undefined;
  let { plan } = stage;
  const key: Column[] = [];
  for (const known of stage.key) {
    const column = known.find((c) => emits(plan, c)) ?? known.find((c) => emits(carry(plan, c), c));
    if (!column) return undefined;
    plan = carry(plan, column);
    key.push(column);
  }
  return { plan, key };
}
