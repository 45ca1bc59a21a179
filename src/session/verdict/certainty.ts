// Works out which part of a result every correct engine must give alike, when the query has several right answers.
import { dependsOnRowOrder, exprSql } from '../../functions/index.ts';
import { aliasOf, type Column, columnsIn, conjuncts, type Expr, idsOf, isCall } from '../../plan/expr.ts';
import type { Aggregate, Join, JoinKey, Measure, Plan, Sort, Union, Window, WindowCall } from '../../plan/plan.ts';
import { outputOf, readsOf } from '../../plan/walk.ts';
import type { Probe } from './probe.ts';

/**
 * Each set holds the ids of columns that, taken together, have the same multiset of rows in every right answer.
 * An empty set still fixes the number of rows. With no sets, not even that is certain.
 */
export type Certain = readonly ReadonlySet<number>[];

/** For `row_number` columns, the highest number that a filter further up lets through. */
type Bounds = ReadonlyMap<number, number>;

/** Dropping a set only loses certainty, so the cap cannot cause a false alarm. */
const MAX_SETS = 16;

const CLOSE_SUMS = 'Floating-point sums that are equal on one engine may differ in their last digits on another.';

const covers = (set: ReadonlySet<number>, columns: readonly Column[]) => columns.every(({ id }) => set.has(id));
const covering = (sets: Certain, columns: readonly Column[]) => sets.filter((set) => covers(set, columns));
const plus = (set: ReadonlySet<number>, items: readonly Readonly<{ column: Column }>[]) =>
  new Set([...set, ...items.map(({ column }) => column.id)]);
const argumentsOf = (call: Measure | WindowCall) =>
  [...call.args, ...('filter' in call && call.filter ? [call.filter] : [])].flatMap(columnsIn);

export class Certainty {
  /** The open choices that were found, as sentences. */
  readonly reasons = new Set<string>();
  readonly #probe: Probe;
  readonly #known = new Map<Plan, Certain>();

  constructor(probe: Probe) {
    this.#probe = probe;
  }

  async of(plan: Plan, bounds: Bounds = new Map()): Promise<Certain> {
    const sets = (bounds.size === 0 && this.#known.get(plan)) || (await this.#derive(plan, bounds)).slice(0, MAX_SETS);
    if (bounds.size === 0) this.#known.set(plan, sets);
    return sets;
  }

  async #derive(plan: Plan, bounds: Bounds): Promise<Certain> {
    switch (plan.kind) {
      case 'scan':
      case 'values':
        return [idsOf(outputOf(plan))];
      case 'filter':
        if (this.#equatesSums(plan.predicate)) return [];
        return covering(await this.of(plan.input, new Map([...bounds, ...boundsIn(plan.predicate)])), readsOf(plan));
      case 'project': {
        const below = plan.items.flatMap(({ column, expr }) => {
          const bound = bounds.get(column.id);
          return expr.kind === 'column' && bound !== undefined ? [[expr.id, bound] as const] : [];
        });
        const sets = await this.of(plan.input, new Map(below));
        return sets.map((set) =>
          plus(
            new Set(),
            plan.items.filter(({ expr }) => covers(set, columnsIn(expr))),
          ),
        );
      }
      case 'explode': {
        const added = [plan, ...(plan.position ? [{ column: plan.position }] : [])];
        return covering(await this.of(plan.input), readsOf(plan)).map((set) => plus(set, added));
      }
      case 'join':
        return this.#join(plan);
      case 'union':
        return this.#union(plan);
      case 'aggregate':
        return this.#aggregate(plan);
      case 'window':
        return this.#window(plan, bounds);
      case 'sort':
        return this.#sort(plan);
    }
  }

  /** Two sums of the same terms may or may not come out equal. */
  #equatesSums(condition: Expr, keys: readonly JoinKey[] = []): boolean {
    const tests = conjuncts(condition).flatMap((test) => (isCall(test, '=') ? [test.args] : []));
    const isNoisy = (operand: Expr) => columnsIn(operand).some((column) => this.#probe.isNoisy(column));
    const equates = [...tests, ...keys.map(({ left, right }) => [left, right])].some((operands) =>
      operands.every(isNoisy),
    );
    if (equates) this.reasons.add(CLOSE_SUMS);
    return equates;
  }

  async #join(join: Join): Promise<Certain> {
    if (this.#equatesSums(join.condition, join.keys)) return [];
    const [left, right] = [await this.of(join.left), await this.of(join.right)];
    return covering(
      left.flatMap((a) => right.map((b) => new Set([...a, ...b]))),
      readsOf(join),
    );
  }

  async #union({ columns, branches }: Union): Promise<Certain> {
    let kept: Column[][] = [[...columns]];
    for (const branch of branches) {
      const sets = await this.of(branch.input);
      const sourceOf = (column: Column) => branch.columns[columns.indexOf(column)] as Column;
      kept = kept
        .flatMap((some) => sets.map((set) => some.filter((column) => set.has(sourceOf(column).id))))
        .slice(0, MAX_SETS);
    }
    return kept.map(idsOf);
  }

  async #aggregate(aggregate: Aggregate): Promise<Certain> {
    const { input, keys, measures } = aggregate;
    if (keys.some((key) => this.#probe.isNoisy(key)) && (await this.#probe.repeats(input, keys))) {
      this.reasons.add(CLOSE_SUMS);
      return [];
    }
    const sets = covering(await this.of(input), keys);
    const settled: Measure[] = [];
    for (const measure of measures) {
      if (!dependsOnRowOrder(measure.name) || !(await this.#hasChoice(aggregate, measure))) settled.push(measure);
      else this.reasons.add(`${measure.name} depends on the order in which a group's rows arrive.`);
    }
    if (sets.length === 0 && keys.length === 0) return [new Set()];
    return sets.map((set) =>
      plus(
        idsOf(keys),
        settled.filter((measure) => covers(set, argumentsOf(measure))),
      ),
    );
  }

  #hasChoice({ input, keys }: Aggregate, { name, args, filter }: Measure): Promise<boolean> {
    const [value = '0', key] = args.map((arg) => exprSql(arg, 'duckdb'));
    const counts = filter ? exprSql(filter, 'duckdb') : 'TRUE';
    const [, end] = /^(min|max)_by$/.exec(name) ?? [];
    const group = keys.length > 0 ? `PARTITION BY ${keys.map(aliasOf).join(', ')}` : '';
    const isExtreme = end ? ` AND ${key} = ${end}(${key}) FILTER (${counts}) OVER (${group})` : '';
    return this.#probe.varies(input, keys, value, `${counts}${isExtreme}`);
  }

  async #window({ input, partitionBy, orderBy, calls }: Window, bounds: Bounds): Promise<Certain> {
    const sets = await this.of(input);
    const keys = [...partitionBy, ...orderBy.map(({ column }) => column)];
    const isNoisy = keys.some((key) => this.#probe.isNoisy(key));
    const sensitive = calls.filter((call) => isNoisy || dependsOnRowOrder(call.name) || countsRows(call));
    const deepest = Math.max(
      ...sensitive.map(({ name, column }) => (name === 'row_number' && bounds.get(column.id)) || Infinity),
    );
    const where = Number.isFinite(deepest) ? `tie_first <= ${deepest}` : 'TRUE';
    const isTied = sensitive.length > 0 && (await this.#probe.hasTies(input, partitionBy, orderBy, where));
    for (const { name } of isTied ? sensitive : []) {
      this.reasons.add(isNoisy ? CLOSE_SUMS : `Rows tie in the window of ${name}, and may come in any order.`);
    }
    return sets.flatMap((set) => {
      if (!covers(set, keys)) return [set];
      const computable = (from: ReadonlySet<number>) => calls.filter((call) => covers(from, argumentsOf(call)));
      if (!isTied) return [plus(set, computable(set))];
      // Either the rows, without their places; or the places, without the columns that tell tied rows apart.
      return [
        plus(
          set,
          computable(set).filter((call) => !sensitive.includes(call)),
        ),
        ...(isNoisy ? [] : [plus(idsOf(keys), computable(idsOf(keys)))]),
      ];
    });
  }

  async #sort({ input, keys, offset, limit }: Sort): Promise<Certain> {
    const sets = await this.of(input);
    const cuts = [...(offset > 0 ? [offset] : []), ...(limit === undefined ? [] : [offset + limit])];
    if (cuts.length === 0) return sets;
    const columns = this.#probe.deciding(keys).map(({ column }) => column);
    const ordered = covering(
      sets,
      keys.map(({ column }) => column),
    );
    if (ordered.length === 0) return sets.slice(0, 1).map(() => new Set());
    const straddles = cuts.map((cut) => `tie_first <= ${cut} AND ${cut} < tie_last`).join(' OR ');
    if (!(await this.#probe.hasTies(input, [], keys, straddles))) return ordered;
    this.reasons.add(
      keys.length > 0
        ? 'Rows tie in ORDER BY where LIMIT or OFFSET cuts, so any of them may be kept.'
        : 'LIMIT or OFFSET without ORDER BY may keep any rows.',
    );
    return [idsOf(columns)];
  }
}

/** A ROWS frame can end between tied rows, unless it takes the whole partition. */
const countsRows = ({ frame }: WindowCall) =>
  frame?.unit === 'rows' &&
  [frame.start, frame.end].some((bound) => bound === 'current' || bound.offset !== 'unbounded');

function boundsIn(predicate: Expr): (readonly [number, number])[] {
  return conjuncts(predicate).flatMap((test) => {
    const [left, right] = test.kind === 'call' && ['<', '<=', '='].includes(test.name) ? test.args : [];
    if (left?.kind !== 'column' || right?.kind !== 'literal') return [];
    return [[left.id, Number(right.value) - (isCall(test, '<') ? 1 : 0)] as const];
  });
}
