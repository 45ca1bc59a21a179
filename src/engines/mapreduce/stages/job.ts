import type { Column } from '../../../plan/expr.ts';
import type { Plan, Scan, SortKey } from '../../../plan/plan.ts';
import { scansOf } from '../../../plan/walk.ts';
import type { Sink } from '../task/spec.ts';

/** Where a mapper's or a broadcast's rows come from. `values` are written in the query itself. */
export type Source = StoredSource | Readonly<{ kind: 'values' }>;
export type StoredSource =
  Readonly<{ kind: 'table'; scan: Scan }> | Readonly<{ kind: 'job'; name: string; columns: readonly Column[] }>;

/** What each mapper of one source computes. The plan scans `split` and any broadcasts. */
export type Branch = Readonly<{ source: Source; plan: Plan }>;

/** One input of the reducers, which they scan by `name`. All its branches have the same columns. */
export type Shuffle = Readonly<{
  name: string;
  branches: readonly Branch[];
  /** Rows with equal keys reach one reducer. */
  key: readonly Column[];
  /** Every reducer gets every row. */
  replicated?: boolean;
}>;

/** Mappers whose output has not been shuffled yet. */
export type MapStage = Readonly<{ kind: 'map'; branches: readonly Branch[] }>;

export type ReduceStage = Readonly<{
  kind: 'reduce';
  shuffles: readonly Shuffle[];
  /** What each reducer computes. It scans the shuffles and any broadcasts. */
  plan: Plan;
  /** For each position of the shuffle key, the columns of `plan` that are known to equal it. */
  key: readonly (readonly Column[])[];
  /** Reducers take ranges of the key in this order, instead of hashes, so their outputs in turn are sorted. */
  order?: readonly Omit<SortKey, 'column'>[];
  singleReducerReason?: string;
}>;

/** A job that can still take on more operators. */
export type Stage = MapStage | ReduceStage;

export type Broadcast = Readonly<{ name: string; source: StoredSource }>;

export type Job = Readonly<{
  name: string;
  stage: Stage;
  reducers: number;
  broadcasts: readonly Broadcast[];
  sink?: Sink;
}>;

/** Jobs in the order to run them. `finish` scans the last one's output, part after part, and gives the result. */
export type Chain = Readonly<{ jobs: readonly Job[]; finish: Plan }>;

export const branchesOf = (stage: Stage) =>
  stage.kind === 'map' ? stage.branches : stage.shuffles.flatMap(({ branches }) => branches);

/** The plans whose rows are the stage's output. */
export const lastPlansOf = (stage: Stage) => (stage.kind === 'map' ? stage.branches.map((b) => b.plan) : [stage.plan]);

export function relationsOf(stage: Stage): Set<string> {
  const plans = [...branchesOf(stage).map(({ plan }) => plan), ...lastPlansOf(stage)];
  return new Set(plans.flatMap(scansOf).map(({ table }) => table.name));
}

export const sourceName = (source: Source) =>
  source.kind === 'table' ? source.scan.table.name : source.kind === 'job' ? source.name : 'VALUES';

export const sourceColumns = (source: Source) =>
  source.kind === 'table'
    ? source.scan.columns.map(({ column }) => column)
    : source.kind === 'job'
      ? source.columns
      : [];
