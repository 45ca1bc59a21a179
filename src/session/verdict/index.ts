import { InputError, QueryError, type RiffleError } from '../../core/errors.ts';
import type { Verdict } from '../../core/report.ts';
import { fromDuckDb } from '../../embedded/errors.ts';
import type { Workspace } from '../../embedded/workspace.ts';
import { canFail } from '../../functions/index.ts';
import type { Plan, Query } from '../../plan/plan.ts';
import { exprsOf, inputsOf } from '../../plan/walk.ts';
import type { Side } from './side.ts';

/** What one engine came to: rows, or an error. */
export type Outcome = Readonly<{ name: string; side?: Side; error?: RiffleError }>;

export const blamesQuery = (error: unknown) => error instanceof QueryError || error instanceof InputError;

export const unopposed = (engine: string): Verdict => ({
  status: 'agree',
  cause: `Only ${engine} ran, so there was nothing to compare.`,
});

/** Judges the outcomes of one query, of which at least one has rows. */
export async function verdictOf(outcomes: readonly Outcome[], query: Query, workspace: Workspace): Promise<Verdict> {
  const sides = outcomes.flatMap(({ side }) => side ?? []);
  const verdict = await verdictOnRows(sides, query, workspace);
  const failures = outcomes.flatMap(({ name, error }) => (error ? [{ name, error }] : []));
  if (verdict.status === 'differ' || failures.length === 0) return verdict;
  const refusals = failures.filter(({ error }) => blamesQuery(error));
  const sentences = [
    ...failures.map(({ name, error }) =>
      blamesQuery(error)
        ? `${name} raised an error where ${sides[0]?.name} gave rows: ${error.message}`
        : `${name} failed, so it was not compared.`,
    ),
    ...(sides.length > 1 ? [verdict.cause ?? 'The other engines agree.'] : []),
  ];
  if (refusals.some(({ error }) => !maySkipFault(query.plan, error, false)))
    return { ...verdict, status: 'differ', cause: sentences.join(' ') };
  if (refusals.length > 0) sentences.push('An engine may skip a faulty row that the query goes on to drop.');
  return { ...verdict, status: 'undetermined', cause: sentences.join(' ') };
}

async function verdictOnRows(sides: readonly Side[], query: Query, workspace: Workspace): Promise<Verdict> {
  if (sides.length < 2) return unopposed(sides[0]?.name ?? '');
  const { Judge } = await import('./judge.ts');
  return new Judge(query, workspace).verdictOn(sides).catch((error) => Promise.reject(fromDuckDb(error)));
}

/** Whether the plan can meet a fault of this kind in a row that it drops, then or later. */
function maySkipFault(plan: Plan, error: RiffleError, isDroppedLater: boolean): boolean {
  const drops =
    isDroppedLater ||
    plan.kind === 'filter' ||
    plan.kind === 'join' ||
    (plan.kind === 'sort' && plan.limit !== undefined);
  const fails =
    error instanceof InputError ? plan.kind === 'scan' : exprsOf(plan).some(canFail) || plan.kind === 'aggregate';
  return (drops && fails) || inputsOf(plan).some((input) => maySkipFault(input, error, drops));
}
