import { QueryError } from '../core/errors.ts';
import { isInterval } from '../core/types.ts';
import { columnMaker } from '../plan/expr.ts';
import type { Query } from '../plan/plan.ts';
import type { Catalog, Table } from '../plan/table.ts';
import type { Context, Parameters } from './bind/context.ts';
import { bindQuery, sorted } from './bind/query.ts';
import { unsupported, withExcerpt } from './errors.ts';
import { spanOf } from './parse/ast.ts';
import { parse } from './parse/parse.ts';

export { prepareToParse } from './parse/parse.ts';

/** Parses and binds a query. `parameters` gives the value of each `:name` in it. */
export async function compile(sql: string, catalog: Catalog, parameters: Parameters = {}): Promise<Query> {
  try {
    const { query, tableNames } = await parse(sql);
    const context: Context = {
      tables: await loadTables(tableNames, catalog),
      catalogNames: tableNames.length > 0 ? await catalog.names() : [],
      parameters,
      now: new Date(),
      newColumn: columnMaker(),
      ctes: new Map(),
      bindQuery,
      deferred: [],
      spans: new WeakMap(),
      counts: { relations: 0, depth: 0, parts: 0 },
    };
    const relation = bindQuery(query, context);
    const interval = relation.columns.find(({ column }) => isInterval(column.type));
    if (interval) {
      throw unsupported(
        `An interval in the result ("${interval.name}")`,
        spanOf(query.body),
        'Add it to a date, or use datediff(end, start).',
      );
    }
    return { plan: sorted(relation), outputs: relation.columns.map(({ name, column }) => ({ name, column })) };
  } catch (error) {
    throw error instanceof QueryError ? withExcerpt(error, sql) : error;
  }
}

/** A table that fails to open is an error only if the binder reaches it, since a WITH clause may hide its name. */
async function loadTables(names: readonly string[], catalog: Catalog): Promise<Map<string, Table | Error | undefined>> {
  const tables = new Map<string, Table | Error | undefined>();
  for (const name of new Set(names.map((name) => name.toLowerCase()))) {
    tables.set(name, await catalog.table(name).catch((error: Error) => error));
  }
  return tables;
}
