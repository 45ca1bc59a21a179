import { present, QueryError } from '../../core/errors.ts';
import { sparkName } from '../../core/quote.ts';
import type { Settings } from '../../core/settings.ts';
import { exprSql, measureSql, windowSql } from '../../functions/index.ts';
import { estimate } from '../../optimizer/index.ts';
import { aliasOf, type Column, conjuncts, type Expr, literal } from '../../plan/expr.ts';
import type { Explode, Join, Plan, Query, Scan, Sort, SortKey, Values } from '../../plan/plan.ts';
import { outputOf } from '../../plan/walk.ts';
import { sparkReads } from '../../tables/index.ts';
import { Frame, type Ordering } from './connect/frame.ts';
import type { Properties } from './connect/properties.ts';
import { MAX_NESTING } from './connect/protocol.ts';
import { earlyShuffles, shouldBroadcast, shouldSortInOneTask } from './tuning.ts';

/** Each step nests two messages, and a few more hold the whole. */
const MAX_STEPS = MAX_NESTING / 2 - 12;
/** Spark counts the rows of LIMIT and OFFSET in an `int`. */
const MAX_LIMIT = 2 ** 31 - 1;

const sql = (expr: Expr) => exprSql(expr, 'spark');
const as = (text: string, column: Column) => (text === aliasOf(column) ? text : `${text} AS ${aliasOf(column)}`);

export type Translating = Readonly<{
  /** Stands in for the scans that are not read in the usual way. */
  given?: ReadonlyMap<Plan, Frame>;
  /** Whether each table is read as one partition. */
  inOneTask?: boolean;
}>;

/** Builds the DataFrame of a query's root, with columns named by `aliasOf`. */
export function translate({ plan }: Query, settings: Settings, { given, inOneTask }: Translating = {}): Frame {
  const frames = new Map(given);
  const shuffles = inOneTask ? undefined : earlyShuffles(plan);
  // What is in one partition need not be gathered for a sort.
  const tuning = inOneTask ? { ...settings, reducers: 1 } : settings;
  const frameOf = (node: Plan): Frame => {
    const keys = shuffles?.get(node)?.map(aliasOf);
    const inputOf = keys ? (input: Plan) => frameOf(input).repartition(keys) : frameOf;
    const frame = frames.get(node) ?? translateNode(node, inputOf, tuning);
    frames.set(node, frame);
    return inOneTask && node.kind === 'scan' ? frame.coalesce() : frame;
  };
  const root = frameOf(plan);
  if (root.depth <= MAX_STEPS) return root;
  const message = `The query needs a chain of ${root.depth} steps on Spark, which takes at most ${MAX_STEPS}.`;
  throw new QueryError({ code: 'too-deep', message, hint: 'Save a part of it as a table, and query that.' });
}

/** Picks the result's columns from the root's, under the query's own names. */
export const selectOutputs = (root: Frame, { outputs }: Query) =>
  root.select(outputs.map(({ name, column }) => `${aliasOf(column)} AS ${sparkName(name)}`));

function translateNode(plan: Plan, frameOf: (input: Plan) => Frame, settings: Settings): Frame {
  switch (plan.kind) {
    case 'scan':
      return translateScan(plan);
    case 'values':
      return translateValues(plan);
    case 'filter':
      return frameOf(plan.input).filter(sql(plan.predicate));
    case 'project':
      return frameOf(plan.input).select(plan.items.map(({ expr, column }) => as(sql(expr), column)));
    case 'aggregate': {
      if (outputOf(plan).length === 0) return Frame.range(1).select([]);
      const measures = plan.measures.map((measure) => as(measureSql(measure, 'spark'), measure.column));
      return frameOf(plan.input).aggregate(plan.keys.map(aliasOf), measures);
    }
    case 'join':
      return translateJoin(plan, frameOf, settings);
    case 'union':
      return unionAll(
        plan.branches.map(({ input, columns }) =>
          frameOf(input).select(columns.map((from, i) => as(aliasOf(from), present(plan.columns[i], 'column')))),
        ),
      );
    case 'window':
      return frameOf(plan.input).select([
        '*',
        ...plan.calls.map((call) => as(windowSql(call, plan, 'spark'), call.column)),
      ]);
    case 'explode':
      return frameOf(plan.input).select(['*', generatorSql(plan)]);
    case 'sort':
      return translateSort(plan, frameOf(plan.input), settings);
  }
}

/** A balanced tree, so that many branches do not nest deeply. */
function unionAll(frames: readonly Frame[]): Frame {
  if (frames.length < 2) return present(frames[0], 'branch of a union');
  const half = Math.ceil(frames.length / 2);
  return unionAll(frames.slice(0, half)).union(unionAll(frames.slice(half)));
}

export function translateScan(scan: Scan, csvOptions: Properties = {}): Frame {
  const reads = sparkReads(scan).map((read) => {
    const frame = Frame.read(read.format === 'csv' ? { ...read, options: { ...read.options, ...csvOptions } } : read);
    const rows = read.where ? frame.filter(read.where) : frame;
    return (read.cut ? rows.select([read.cut]) : rows).select(read.select);
  });
  return reads.length > 0 ? unionAll(reads) : noRows(outputOf(scan));
}

export const noRows = (columns: readonly Column[]) =>
  Frame.range(0).select(columns.map((column) => as(sql(literal(null, column.type)), column)));

function translateValues({ columns, rows }: Values): Frame {
  const [first, second] = rows;
  if (!first) return noRows(columns);
  if (!second || columns.length === 0) {
    return Frame.range(rows.length).select(columns.map((column, i) => as(sql(present(first[i], 'value')), column)));
  }
  const structs = rows.map((row) => `struct(${row.map(sql).join(', ')})`);
  return Frame.range(1).select([`inline(array(${structs.join(', ')})) AS (${columns.map(aliasOf).join(', ')})`]);
}

function translateJoin(join: Join, frameOf: (input: Plan) => Frame, settings: Settings): Frame {
  const { type, left, right } = join;
  // Only a side whose unmatched rows are dropped can be broadcast.
  const smaller = type === 'inner' && estimate(left).bytes < estimate(right).bytes ? left : right;
  const broadcast = type !== 'full' && shouldBroadcast(smaller, settings) ? smaller : undefined;
  const side = (input: Plan) => (input === broadcast ? frameOf(input).hint('broadcast') : frameOf(input));
  const tests = [
    ...join.keys.map((key) => `${aliasOf(key.left)} ${key.nullSafe ? '<=>' : '='} ${aliasOf(key.right)}`),
    ...conjuncts(join.condition).map(sql),
  ];
  return side(left).join(side(right), tests.join(' AND ') || 'TRUE', type);
}

function generatorSql({ array, column, position, outer }: Explode): string {
  const names = position ? `(${aliasOf(position)}, ${aliasOf(column)})` : aliasOf(column);
  return `${position ? 'posexplode' : 'explode'}${outer ? '_outer' : ''}(${sql(array)}) AS ${names}`;
}

export const orderingOf = (key: SortKey): Ordering => ({ ...key, name: aliasOf(key.column) });

function translateSort({ input, keys, offset, limit }: Sort, rows: Frame, settings: Settings): Frame {
  if (offset + (limit ?? 0) > MAX_LIMIT) {
    throw new QueryError({ code: 'limit-too-large', message: `LIMIT and OFFSET may add up to ${MAX_LIMIT} at most.` });
  }
  const order = keys.map(orderingOf);
  let frame = rows;
  if (order.length > 0) {
    const inOneTask = limit === undefined && offset === 0 && shouldSortInOneTask(input, settings);
    frame = inOneTask ? frame.gather(order) : frame.orderBy(order);
  }
  if (offset > 0) frame = frame.offset(offset);
  return limit === undefined ? frame : frame.limit(limit);
}
