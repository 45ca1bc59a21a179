import { fromDuckDb } from '../embedded/errors.ts';
import { optimize } from '../optimizer/index.ts';
import type { Query } from '../plan/plan.ts';
import { fieldsOf, scansOf } from '../plan/walk.ts';
import { compile } from '../sql/index.ts';
import { checkAgainstTables, explainError, openCatalog, prepareScans, TableRevised } from '../tables/index.ts';
import { literalsOf } from './parameters.ts';
import type { ResultSource } from './result.ts';
import type { Run } from './run.ts';
import type { Statement } from './statement.ts';

/** A query that is ready for any engine. */
export type Prepared = Pick<ResultSource, 'columns' | 'tables' | 'checkDestination' | 'fail'> &
  Readonly<{ query: Query }>;

export async function planStatement(statement: Statement, { settings, workspace }: Run): Promise<Query> {
  return optimize(await compile(statement.sql, openCatalog(settings, workspace), literalsOf(statement.parameters)));
}

/** If `columnar`, a text table may be read from its columnar copy, or have one made for later. */
export async function prepare(planned: Query, { settings, workspace }: Run, columnar = false): Promise<Prepared> {
  const { query, notes } = await prepareScans(planned, { settings, workspace, columnar });
  return {
    query,
    tables: notes,
    columns: fieldsOf(query),
    checkDestination: (path) => checkAgainstTables(path, tablesOf(planned), settings),
    async fail(error) {
      workspace.signal.throwIfAborted();
      throw fromDuckDb(await explainError(error, scansOf(query.plan), workspace));
    },
  };
}

export const tablesOf = ({ plan }: Query) => scansOf(plan).map(({ table }) => table);

const MAX_REVISIONS = 32;

/** Does `work` again whenever a late value has changed the inferred types of a table, and so the query's plan. */
export async function untilTypesSettle<T>(work: () => Promise<T>): Promise<T> {
  for (let revisions = 0; ; revisions++) {
    try {
      return await work();
    } catch (error) {
      if (!(error instanceof TableRevised) || revisions === MAX_REVISIONS) throw error;
    }
  }
}
