import { InputError, spellingHint } from '../../core/errors.ts';
import { sparkName } from '../../core/quote.ts';
import type { EventSource, Riffle, RunOptions, TableInfo } from '../../index.ts';

type Files = Readonly<{ paths: readonly string[] }>;
type Table = Readonly<{ table: string }>;

/** What the built-in jobs may read besides the catalog, under the names that the operator gave. */
export type Sources = Readonly<{
  rank?: Readonly<Record<string, Files>>;
  duplicates?: Readonly<Record<string, Files | Readonly<{ store: string }>>>;
}>;
export type SourceNames = Readonly<Record<keyof Sources, readonly string[]>>;

const NEEDED_COLUMNS = {
  rank: ['service_type', 'subscriber_id', 'service_name', 'timestamp'],
  duplicates: ['record', 'metric', 'time'],
};

/** The operator's sources, and the tables that have the job's columns. */
export function sourceNames(sources: Sources, tables: readonly TableInfo[]): SourceNames {
  const namesFor = (job: keyof Sources) => {
    const fits = ({ columns }: TableInfo) =>
      NEEDED_COLUMNS[job].every((needed) => columns.some(({ name }) => name.toLowerCase() === needed));
    return [...new Set([...Object.keys(sources[job] ?? {}), ...tables.filter(fits).map(({ name }) => name)])];
  };
  return { rank: namesFor('rank'), duplicates: namesFor('duplicates') };
}

/** A request only ever picks from names: its text never becomes a path or an address. */
export async function findSource<Named>(
  name: string,
  named: Readonly<Record<string, Named>> | undefined,
  riffle: Riffle,
): Promise<Named | Table> {
  const known = new Map(Object.entries(named ?? {}));
  const source = known.get(name);
  if (source) return source;
  const tables = await riffle.tableNames();
  const table = tables.find((other) => other.toLowerCase() === name.toLowerCase());
  if (table !== undefined) return { table };
  const hint = spellingHint(name, [...known.keys(), ...tables], 'Sources and tables');
  throw new InputError({ code: 'unknown-source', message: `There is no source or table "${name}".`, hint });
}

/** The UTC day of a source's latest event. A store is still being filled, so its latest day is today. */
export async function latestDayIn(source: EventSource, riffle: Riffle, options: RunOptions): Promise<string | null> {
  if ('store' in source) return new Date().toISOString().slice(0, 10);
  const from = 'table' in source ? sparkName(source.table) : 'events';
  const sql = `SELECT date_add(DATE '1970-01-01', CAST(floor(max(time) / 86400000) AS INT)) FROM ${from}`;
  const tables = 'paths' in source ? { events: { path: source.paths } } : undefined;
  const result = await riffle.query({ sql, tables }, options);
  const [[day] = []] = await result.toArray().finally(() => result.close());
  return typeof day === 'string' ? day : null;
}
