import type { Tuning } from '../../../core/settings.ts';
import type { Column, NewColumn } from '../../../plan/expr.ts';
import type { Plan } from '../../../plan/plan.ts';
import { scansOf, transformUp } from '../../../plan/walk.ts';
import { SPLIT } from '../task/spec.ts';
import {
  type Branch,
  type Broadcast,
  branchesOf,
  type Job,
  lastPlansOf,
  type MapStage,
  type ReduceStage,
  relationsOf,
  type Shuffle,
  type Stage,
} from './job.ts';
import { DEFAULT_BROADCAST_BYTES, reducersFor } from './sizing.ts';
import { outputColumns, outputSize, renamed, sizeOf, standIn, unite } from './stage.ts';

/** Estimates after a filter can be far too low, so a job is never sized for less than this share of what it reads. */
const LEAST_SHUFFLED_SHARE = 1 / 16;

const splitBytes = ({ plan }: Branch) => scansOf(plan).find(({ table }) => table.name === SPLIT)?.table.bytes ?? 0;

/** Keeps the finished jobs of one query, and moves rows between stages. */
export class Planner {
  readonly jobs: Job[] = [];
  readonly newColumn: NewColumn;
  readonly #tuning: Tuning;
  readonly #slots: number;
  readonly #broadcasts: Broadcast[] = [];
  #shuffles = 0;

  constructor(newColumn: NewColumn, tuning: Tuning, slots: number) {
    this.newColumn = newColumn;
    this.#tuning = tuning;
    this.#slots = slots;
  }

  reducersFor(stage: Stage): number {
    if (stage.kind === 'reduce' && stage.singleReducerReason) return 1;
    const branches = branchesOf(stage);
    const read = branches.reduce((sum, branch) => sum + splitBytes(branch), 0);
    const bytes = Math.max(sizeOf(branches.map(({ plan }) => plan)).bytes, read * LEAST_SHUFFLED_SHARE);
    return this.#tuning.reducers ?? reducersFor(bytes, this.#slots);
  }

  /** Ends the stage as a job, and gives the mappers that read its output. */
  close(stage: Stage): MapStage {
    const name = `job ${this.jobs.length + 1}`;
    const relations = relationsOf(stage);
    this.jobs.push({
      name,
      stage,
      reducers: stage.kind === 'map' ? 0 : this.reducersFor(stage),
      broadcasts: this.#broadcasts.filter((broadcast) => relations.has(broadcast.name)),
    });
    const source = { kind: 'job', name, columns: outputColumns(stage) } as const;
    return { kind: 'map', branches: [{ source, plan: standIn(SPLIT, lastPlansOf(stage)) }] };
  }

  mappersOf(stage: Stage): MapStage {
    return stage.kind === 'map' ? stage : this.close(stage);
  }

  /** Sends the stage's rows to new reducers by `key`. */
  shuffle(stage: Stage, key: readonly Column[]): ReduceStage {
    const mappers = this.mappersOf(stage);
    const shuffle: Shuffle = { name: `shuffle_${++this.#shuffles}`, branches: mappers.branches, key };
    return {
      kind: 'reduce',
      shuffles: [shuffle],
      plan: standIn(shuffle.name, lastPlansOf(mappers)),
      key: key.map((c) => [c]),
    };
  }

  /** Brings all rows to one reducer. */
  gather(stage: Stage, reason: string): ReduceStage {
    return isGathered(stage) ? stage : { ...this.shuffle(stage, []), singleReducerReason: reason };
  }

  /** Mappers count with all that they read, since the client has to read that much to broadcast it. */
  canBroadcast(stage: Stage): boolean {
    const limit = this.#tuning.broadcastBytes ?? DEFAULT_BROADCAST_BYTES;
    const read = stage.kind === 'map' ? stage.branches.reduce((sum, branch) => sum + splitBytes(branch), 0) : 0;
    return limit > 0 && Math.max(read, outputSize(stage).bytes) <= limit;
  }

  /** A plan by which any task gets all the stage's rows. */
  broadcast(stage: Stage): Plan {
    const plans = this.mappersOf(stage).branches.map(({ source, plan }) => {
      if (source.kind === 'values') return plan;
      const name = `broadcast_${this.#broadcasts.length + 1}`;
      this.#broadcasts.push({ name, source });
      return transformUp(plan, (node) =>
        node.kind === 'scan' && node.table.name === SPLIT ? renamed(node, name) : node,
      );
    });
    return unite(plans);
  }
}

export const isGathered = (stage: Stage): stage is ReduceStage & { singleReducerReason: string } =>
  stage.kind === 'reduce' && stage.singleReducerReason !== undefined;
