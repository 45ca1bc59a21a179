import { parquetSql } from '../../core/duckdb-paths.ts';
import type { QueryOptions, Riffle } from '../../session/riffle.ts';
import type { Statement } from '../../session/statement.ts';
import { aggregate } from './aggregator.ts';
import { storeFailure } from './errors.ts';
import { type CountOptions, periodOf } from './period.ts';
import { duplicatesStatement, ledgerStatement } from './statements.ts';
import { openStore } from './stores/open.ts';
import { scratchFile, writeParquet } from './stores/parquet.ts';
import type { Store } from './stores/store.ts';

/** A statement, whose files last until `close`. */
export type Prepared = Readonly<{ statement: Statement; close(): Promise<void> }>;

export type DuplicatesOptions = CountOptions &
  QueryOptions &
  Readonly<{
    /** False recounts all of a store's events and saves nothing, as `dayOnly` and `before` do. */
    save?: boolean;
  }>;

async function prepare(
  address: string,
  signal: AbortSignal | undefined,
  work: (store: Store) => Promise<Statement>,
): Promise<Prepared> {
  const store = await openStore(address, { signal });
  try {
    return { statement: await work(store), close: () => store.close() };
  } catch (error) {
    await store.close();
    throw signal?.aborted ? signal.reason : storeFailure(error);
  }
}

export function prepareCount(riffle: Riffle, address: string, options: DuplicatesOptions): Promise<Prepared> {
  const { save = true, metric, engine, signal, onProgress } = options;
  const period = periodOf(options);
  return prepare(address, signal, async (store) => {
    if (!save || 'before' in period || period.dayOnly) {
      onProgress?.({ message: 'reading the events' });
      const { sql, parameters } = duplicatesStatement({ table: 'riffle_events' }, options);
      return {
        sql,
        parameters,
        tables: { riffle_events: { path: (await store.events([])).paths, format: 'parquet' } },
      };
    }
    const days = Array.from({ length: period.last - period.first + 1 }, (_, index) => period.first + index);
    return ledgerStatement(await aggregate(riffle, store, days, { engine, signal, onProgress }), period, metric);
  });
}

export function prepareDeadLetters(address: string, signal: AbortSignal | undefined): Promise<Prepared> {
  return prepare(address, signal, async (store) => {
    const path = scratchFile(store.workspace);
    // A message that is not UTF-8 shows its other bytes as \xFF.
    const select = `SELECT * REPLACE (coalesce(try(decode(message)), message::VARCHAR) AS message) FROM ${parquetSql(await store.deadLetters())}`;
    await writeParquet(store.workspace, select, path);
    return {
      sql: 'SELECT topic, `partition`, `offset`, reason, message, topic_id FROM riffle_dead_letters ORDER BY topic, topic_id, `partition`, `offset`',
      tables: { riffle_dead_letters: { path, format: 'parquet' } },
    };
  });
}
