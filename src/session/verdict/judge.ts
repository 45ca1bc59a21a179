import type { Difference, Verdict } from '../../core/report.ts';
import type { Workspace } from '../../embedded/workspace.ts';
import { printQuery } from '../../engines/duckdb/print.ts';
import { aliasOf } from '../../plan/expr.ts';
import type { Query } from '../../plan/plan.ts';
import { fieldsOf } from '../../plan/walk.ts';
import { stageQuery } from '../../tables/index.ts';
import { storeRows } from '../output/rows.ts';
import { Certainty } from './certainty.ts';
import { agreeOn, allPositions, exactOf, matchSides } from './difference.ts';
import { noisyColumns, nudged } from './noise.ts';
import { firstMisplacedRow, firstUnsortedRow, hasHiddenKeys } from './order.ts';
import { Probe, readScans } from './probe.ts';
import type { Bench, Side } from './side.ts';

/** Sums in another order drift by far more than one library's `exp` does from another's. */
const TOLERANCE = { withSums: 1e-9, without: 1e-13 };

const listed = (names: readonly string[]) => names.join(', ').replace(/, (?!.*, )/, ' and ');
const NO_ROWS = { count: 0, sample: [] };

/** Says whether results of one query agree. The query is run again, in part, only to explain a difference. */
export class Judge {
  readonly #query: Query;
  readonly #bench: Bench;
  readonly #probe: Probe;
  readonly #certainty: Certainty;
  readonly #isSummed: boolean;
  #staged: Promise<Query> | undefined;

  constructor(query: Query, workspace: Workspace) {
    const noisy = noisyColumns(query);
    this.#isSummed = noisy.size > 0;
    this.#query = query;
    this.#bench = {
      workspace,
      columns: fieldsOf(query),
      tolerance: this.#isSummed ? TOLERANCE.withSums : TOLERANCE.without,
    };
    this.#probe = new Probe(workspace, noisy);
    this.#certainty = new Certainty(this.#probe);
  }

  async verdictOn(sides: readonly Side[]): Promise<Verdict> {
    const { groups, differences, isNoisy } = await this.#group(sides);
    const [reference, ...others] = groups.map(([side]) => side) as [Side, ...Side[]];
    const parties = groups.map((group) => listed(group.map(({ name }) => name))).join(' against ');
    const excuses = new Set<string>();
    for (const [i, other] of others.entries()) {
      const excuse = await this.#excuse(reference, other, differences[i] as Difference);
      if (excuse === undefined) return { status: 'differ', cause: `The results differ: ${parties}.`, differences };
      excuses.add(excuse);
    }
    const disorder = await this.#disorder(groups);
    if (disorder) return disorder;
    if (others.length > 0) {
      return {
        status: 'undetermined',
        cause: `The results differ, but the query has several right answers. ${[...excuses].join(' ')}`,
        differences,
      };
    }
    return {
      status: 'agree',
      ...(isNoisy && { cause: 'The results are equal but for floating-point noise in the last digits.' }),
    };
  }

  /** Sorts the sides into groups with equal rows, and gives the first group's difference from each other one. */
  async #group(sides: readonly Side[]) {
    const groups: [Side, ...Side[]][] = [];
    const differences: Difference[] = [];
    let isNoisy = false;
    for (const side of sides) {
      const found: Difference[] = [];
      for (const [member] of groups) {
        const match = await matchSides(this.#bench, member, side);
        isNoisy ||= match.isNoisy;
        if (!match.difference) break;
        found.push(match.difference);
      }
      const home = groups[found.length];
      if (home) home.push(side);
      else {
        groups.push([side]);
        differences.push(...found.slice(0, 1));
      }
    }
    return { groups, differences, isNoisy };
  }

  /** The query with its tables where DuckDB can read them. */
  #runnable(): Promise<Query> {
    this.#staged ??= stageQuery('duckdb', this.#query, this.#bench.workspace).then(({ query }) => query);
    return this.#staged;
  }

  /** Why both results may be right, or nothing if one must be wrong. */
  async #excuse(a: Side, b: Side, difference: Difference): Promise<string | undefined> {
    const query = await this.#runnable();
    if (await this.#differOnlyByChoice(query, a, b)) return [...this.#certainty.reasons].join(' ');
    if (this.#isSummed && (await this.#isWithinReachOfNoise(query, difference))) {
      return 'A floating-point sum depends on the order of its terms, and here rounding, comparing or cancelling makes that show.';
    }
    return undefined;
  }

  async #differOnlyByChoice(query: Query, a: Side, b: Side): Promise<boolean> {
    const certain = await this.#certainty.of(query.plan);
    if (this.#certainty.reasons.size === 0) return false;
    for (const set of certain) if (!(await agreeOn(this.#bench, a, b, this.#positionsIn(set)))) return false;
    return !(await this.#inventsRows(query, a)) && !(await this.#inventsRows(query, b));
  }

  #positionsIn(ids: ReadonlySet<number>): number[] {
    return allPositions(this.#bench).filter((i) => ids.has(this.#query.outputs[i]?.column.id ?? -1));
  }

  /** Whether a side has a row that a final LIMIT could not have chosen, however its ties fell. */
  async #inventsRows({ plan, outputs }: Query, { table }: Side): Promise<boolean> {
    if (plan.kind !== 'sort') return false;
    const [set] = (await this.#certainty.of(plan.input)).filter((ids) =>
      plan.keys.every(({ column }) => ids.has(column.id)),
    );
    const positions = exactOf(this.#bench, this.#positionsIn(set ?? new Set()));
    if (positions.length === 0) return false;
    const inReach = `tie_last > ${plan.offset}${plan.limit === undefined ? '' : ` AND tie_first <= ${plan.offset + plan.limit}`}`;
    const columns = outputs.filter((_, i) => positions.includes(i)).map(({ column }) => aliasOf(column));
    const candidates = `SELECT ${columns.join(', ')} FROM (${this.#probe.placed(plan.input, [], plan.keys)}) WHERE ${inReach}`;
    return this.#probe.exists(
      `SELECT ${positions.map((i) => `c${i}`).join(', ')} FROM ${table} EXCEPT ALL ${candidates}`,
    );
  }

  /** Whether moving the sums by the size of their noise changes at least as much of the result. */
  async #isWithinReachOfNoise(query: Query, seen: Difference): Promise<boolean> {
    const sideOf = async (table: string, direction: 1 | -1): Promise<Side> => {
      const rowCount = await storeRows(this.#bench.workspace, table, printQuery(nudged(query, direction), readScans));
      return { name: table, table, rowCount };
    };
    const { difference: reach } = await matchSides(
      this.#bench,
      await sideOf('nudged_up', 1),
      await sideOf('nudged_down', -1),
    );
    const size = ({ only: [a, b] }: Difference) => a.count + b.count;
    if (!reach || size(seen) > size(reach)) return false;
    return reach.columns.length === 0 || seen.columns.every((name) => reach.columns.includes(name));
  }

  /** A verdict against the first side that is not in the query's order. */
  async #disorder(groups: readonly (readonly [Side, ...Side[]])[]): Promise<Verdict | undefined> {
    const differ = (a: Side, b: Side, cause: string): Verdict => ({
      status: 'differ',
      cause,
      differences: [
        { between: [a.name, b.name], rowCounts: [a.rowCount, b.rowCount], only: [NO_ROWS, NO_ROWS], columns: [] },
      ],
    });
    const sides = groups.flat();
    for (const side of sides) {
      const row = await firstUnsortedRow(this.#bench, this.#query, side);
      const other = sides.find((candidate) => candidate !== side) ?? side;
      if (row)
        return differ(other, side, `The rows of ${side.name} are not in the order of ORDER BY, from row ${row} on.`);
    }
    for (const [first, ...rest] of hasHiddenKeys(this.#query) ? groups : []) {
      for (const side of rest) {
        const row = await this.#firstMisplacedRow(first, side);
        if (row)
          return differ(
            first,
            side,
            `${first.name} and ${side.name} have the same rows in another order, from row ${row} on.`,
          );
      }
    }
    return undefined;
  }

  async #firstMisplacedRow(a: Side, b: Side): Promise<number | undefined> {
    const unequal = allPositions(this.#bench).map((i) => `a.c${i} IS DISTINCT FROM b.c${i}`);
    if (
      !(await this.#probe.exists(
        `SELECT 1 FROM ${a.table} a POSITIONAL JOIN ${b.table} b WHERE ${unequal.join(' OR ')}`,
      ))
    )
      return undefined;
    const query = await this.#runnable();
    if (query.plan.kind !== 'sort') return undefined;
    const needed = [...query.plan.keys, ...query.outputs];
    const isCertain = (await this.#certainty.of(query.plan.input)).some((ids) =>
      needed.every(({ column }) => ids.has(column.id)),
    );
    return isCertain ? firstMisplacedRow(this.#bench, query, this.#probe, a, b) : undefined;
  }
}
