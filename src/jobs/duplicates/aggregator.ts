/** The daily run: brings a store's ledger up to date from its new events alone, and saves the days' results. */
import { copyFile, stat } from 'node:fs/promises';
import { parquetSql } from '../../core/duckdb-paths.ts';
import type { QueryOptions, Riffle } from '../../session/riffle.ts';
import type { Statement } from '../../session/statement.ts';
import { firstDaysStatement, nextLedgerStatement } from './statements.ts';
import { scratchFile, writeParquet } from './stores/parquet.ts';
import { MERGE_COUNT, segmentName, tailOf } from './stores/segments.ts';
import type { Segment, State, Store } from './stores/store.ts';

const AFTER_ALL_DAYS = 10_000_000;
const NO_PAIRS = "SELECT '' AS record, '' AS metric, 0::BIGINT AS first_day LIMIT 0";
const NO_LEDGER = "SELECT '' AS metric, 0::BIGINT AS day, 0::BIGINT AS added LIMIT 0";

/** The running total of each metric on each of `days`. */
const resultsSql = (ledger: string, days: readonly number[]) => `
  SELECT DATE '1970-01-01' + days.day::INTEGER AS day, metric, dup
  FROM (SELECT unnest([${days.join()}]::BIGINT[]) AS day) days
  JOIN (
    SELECT metric, day AS since, lead(day, 1, ${AFTER_ALL_DAYS}) OVER later AS until, (sum(added) OVER later)::BIGINT AS dup
    FROM ${parquetSql([ledger])} WINDOW later AS (PARTITION BY metric ORDER BY day)
  ) spans ON days.day >= since AND days.day < until
  WHERE dup > 0`;

/** One attempt at the next revision of a store's state. */
class Revision {
  /** Its new files, from name to local path. */
  readonly files = new Map<string, string>();
  readonly #riffle: Riffle;
  readonly #store: Store;
  readonly #number: number;
  readonly #options: QueryOptions;

  constructor(riffle: Riffle, store: Store, number: number, options: QueryOptions) {
    this.#riffle = riffle;
    this.#store = store;
    this.#number = number;
    this.#options = options;
  }

  async build(old: State | undefined, wanted: readonly number[]): Promise<State> {
    const days = [...new Set([...(old?.days ?? []), ...wanted])].sort((a, b) => a - b);
    this.#options.onProgress?.({ message: 'reading new events' });
    const { paths: events, rows, reached: counted } = await this.#store.events(old?.counted ?? []);
    if (old && rows === 0) return days.length === old.days.length ? old : { ...old, days };

    const seen = new Map<Segment, string>();
    for (const segment of old?.seen ?? []) seen.set(segment, await this.#store.stateFile(segment));
    const seenPaths = seen.size > 0 ? [...seen.values()] : [await this.#write(NO_PAIRS)];
    const firstDays = await this.#count(firstDaysStatement(events, seenPaths));
    const oldLedger = old ? await this.#store.stateFile(old.ledger) : await this.#write(NO_LEDGER);
    const earliest = await this.#measure(`coalesce(min(first_day), ${AFTER_ALL_DAYS})`, firstDays);
    const inputs = { ledger: oldLedger, events, seen: seenPaths, firstDays };
    const ledger = await this.#add(await this.#count(nextLedgerStatement(inputs, earliest)));
    return { counted, seen: await this.#extend(seen, firstDays), ledger, days };
  }

  async #extend(seen: ReadonlyMap<Segment, string>, firstDays: string): Promise<Segment[]> {
    const tail = tailOf([...seen.keys()]);
    const merged = [...seen].filter(([segment]) => tail.length >= MERGE_COUNT && tail.includes(segment));
    const paths = [firstDays, ...merged.map(([, path]) => path)];
    const path = merged.length === 0 ? firstDays : await this.#write(`FROM ${parquetSql(paths)}`);
    return [...[...seen.keys()].slice(0, seen.size - merged.length), await this.#add(path)];
  }

  async #count(statement: Statement): Promise<string> {
    const path = scratchFile(this.#store.workspace);
    await this.#riffle.write(statement, path, { ...this.#options, format: 'parquet' });
    return path;
  }

  async #write(select: string): Promise<string> {
    const path = scratchFile(this.#store.workspace);
    await writeParquet(this.#store.workspace, select, path);
    return path;
  }

  #measure(aggregate: string, path: string): Promise<number> {
    return this.#store.workspace.count(`SELECT ${aggregate} FROM ${parquetSql([path])}`);
  }

  async #add(path: string): Promise<Segment> {
    const name = segmentName(this.#number);
    this.files.set(name, path);
    return { name, rows: await this.#measure('count(*)', path), bytes: (await stat(path)).size };
  }
}

/**
 * Counts the store's new events, adds `days` to the saved days, and corrects them all. Returns a local copy of the
 * ledger. The state is published before the results, so the next run finishes what a killed one began.
 */
export async function aggregate(
  riffle: Riffle,
  store: Store,
  days: readonly number[],
  options: QueryOptions,
): Promise<string> {
  for (;;) {
    const { revision, state: old } = await store.state();
    let own = revision;
    try {
      const next = new Revision(riffle, store, revision + 1, options);
      const state = await next.build(old, days);
      if (state !== old) {
        if (!(await store.putState(revision + 1, state, next.files))) continue;
        own++;
      }
      const ledger = scratchFile(store.workspace);
      await copyFile(next.files.get(state.ledger.name) ?? (await store.stateFile(state.ledger)), ledger);
      options.onProgress?.({ message: 'saving the results' });
      await store.saveResults(resultsSql(ledger, state.days));
      // If another run came between, these results may have replaced its newer ones.
      if ((await store.state()).revision === own) return ledger;
    } catch (error) {
      // Another run may have replaced the files that this one was reading.
      if (options.signal?.aborted || (await store.state().catch(() => ({ revision: own }))).revision === own)
        throw error;
    }
  }
}
