import type { Workspace } from '../../embedded/workspace.ts';
import { printPlan, type ReadNode } from '../../engines/duckdb/print.ts';
import { sortKeySql } from '../../functions/index.ts';
import { aliasOf, type Column } from '../../plan/expr.ts';
import type { Plan, SortKey } from '../../plan/plan.ts';
import { outputOf } from '../../plan/walk.ts';
import { scanSql } from '../../tables/index.ts';
import { coarse } from './difference.ts';

export const readScans: ReadNode = (node) => (node.kind === 'scan' ? scanSql(node) : undefined);

/** Asks the data whether a choice that SQL leaves open really arises. It runs parts of the plan on DuckDB. */
export class Probe {
  readonly #workspace: Workspace;
  readonly #noisy: ReadonlySet<number>;

  /** In the `noisy` columns, numbers that are close count as tied, since another engine may order them either way. */
  constructor(workspace: Workspace, noisy: ReadonlySet<number>) {
    this.#workspace = workspace;
    this.#noisy = noisy;
  }

  /** The keys that decide the order on every engine. Those after a noisy one break its ties on some engines only. */
  deciding(orderBy: readonly SortKey[]): readonly SortKey[] {
    const noisyAt = orderBy.findIndex(({ column }) => this.isNoisy(column));
    return noisyAt < 0 ? orderBy : orderBy.slice(0, noisyAt + 1);
  }

  isNoisy({ id }: Column): boolean {
    return this.#noisy.has(id);
  }

  #keyList(keys: readonly Column[]): string {
    return keys.map((key) => (this.isNoisy(key) ? coarse(aliasOf(key)) : aliasOf(key))).join(', ');
  }

  /** Whether two rows have the same keys, or would but for noise. */
  repeats(input: Plan, keys: readonly Column[]): Promise<boolean> {
    return this.exists(
      `SELECT 1 FROM (${printPlan(input, readScans)}) GROUP BY ${this.#keyList(keys)} HAVING count(*) > 1`,
    );
  }

  /** The input's rows with `tie_first` and `tie_last`: the places, from 1, that a row and those tied with it may take. */
  placed(input: Plan, partitionBy: readonly Column[], orderBy: readonly SortKey[]): string {
    const partition = partitionBy.length > 0 ? `PARTITION BY ${this.#keyList(partitionBy)}` : '';
    const keys = this.deciding(orderBy).map((key) => {
      const alias = aliasOf(key.column);
      return this.isNoisy(key.column) ? sortKeySql(key).replace(alias, coarse(alias)) : sortKeySql(key);
    });
    const window = `(${partition} ${keys.length > 0 ? `ORDER BY ${keys.join(', ')}` : ''})`;
    const places = `rank() OVER ties AS tie_first, count(*) OVER ties AS tie_last`;
    return `SELECT *, ${places} FROM (${printPlan(input, readScans)}) WINDOW ties AS ${window}`;
  }

  /** Whether there are tied rows, at places that pass the test `where`, that are not copies of each other. */
  hasTies(input: Plan, partitionBy: readonly Column[], orderBy: readonly SortKey[], where: string): Promise<boolean> {
    const row = `hash(row(${['0', ...outputOf(input).map(aliasOf)].join(', ')})::VARCHAR)`;
    const tie = partitionBy.length > 0 ? `tie_first, ${this.#keyList(partitionBy)}` : 'tie_first';
    const placed = this.placed(input, partitionBy, orderBy);
    return this.exists(
      `SELECT 1 FROM (${placed}) WHERE tie_first < tie_last AND (${where}) GROUP BY ${tie} HAVING min(${row}) <> max(${row})`,
    );
  }

  /** Whether some group has two different values of `value`, NULL included, among the rows that pass `qualify`. */
  varies(input: Plan, keys: readonly Column[], value: string, qualify = 'TRUE'): Promise<boolean> {
    const digest = `hash(row(${value})::VARCHAR)`;
    const rows = `SELECT *, ${qualify} AS counts FROM (${printPlan(input, readScans)})`;
    const groups = keys.map(aliasOf).join(', ') || '()';
    return this.exists(
      `SELECT 1 FROM (${rows}) WHERE counts GROUP BY ${groups} HAVING min(${digest}) <> max(${digest})`,
    );
  }

  async exists(sql: string): Promise<boolean> {
    return (await this.#workspace.rows(`${sql} LIMIT 1`)).length > 0;
  }
}
