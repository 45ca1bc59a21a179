import type { TableNote } from '../core/report.ts';
import { RiffleError } from '../core/errors.ts';
import { fromDuckDb } from '../embedded/errors.ts';
import { optimize } from '../optimizer/index.ts';
import type { Query } from '../plan/plan.ts';
import { scansOf } from '../plan/walk.ts';
import { compile } from '../sql/index.ts';
import { explainError, openCatalog, prepareScans } from '../tables/index.ts';
import type { Run } from './run.ts';
import { literalsOf, type Statement } from './statement.ts';

/** A query that is ready for any engine. */
export type Prepared = Readonly<{
  query: Query;
  tables: readonly TableNote[];
  /** The files that the query names. */
  inputs: readonly string[];
  /** Turns a failure into its real cause, such as the line of a file that cannot be read. */
  explainFailure: (error: unknown) => Promise<unknown>;
}>;

export async function planStatement(statement: Statement, { settings, workspace }: Run): Promise<Query> {
  return optimize(await compile(statement.sql, openCatalog(settings, workspace), literalsOf(statement)));
}

export async function prepare(planned: Query, { settings, workspace }: Run): Promise<Prepared> {
  const scans = scansOf(planned.plan);
  const { query, notes } = await prepareScans(planned, settings, workspace);
  return {
    query,
    tables: notes,
    inputs: scans.flatMap(({ table }) => table.source.files.map(({ path }) => path)),
    async explainFailure(error) {
      workspace.signal.throwIfAborted();
      const cause = await explainError(error, scansOf(query.plan), workspace);
      return cause instanceof RiffleError ? cause : fromDuckDb(cause);
    },
  };
}
