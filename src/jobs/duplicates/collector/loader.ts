import { present } from '../../../core/errors.ts';
import type { Stored } from '../options.ts';
import type { Slice } from '../slice.ts';
import type { Append, Move, Position, Store, TopicName } from '../stores/store.ts';

/** A commit is due after this long, or this many bytes of messages. At most two commits' worth is in memory. */
const COMMIT_MS = 1000;
const COMMIT_BYTES = 32 << 20;

/** Another collector stored these messages first. */
export class Overtaken extends Error {}

type Pending = { append: Append; moves: Map<number, Move>; bytes: number; events: number; deadLetters: number };

/**
 * Puts one topic's messages into a store, from the store's own positions on. One commit is written while the next one
 * fills. After any failure it commits nothing more, and the collector starts over from what the store has.
 */
export class Loader {
  readonly #store: Store;
  readonly #topic: TopicName;
  /** By partition, with all that has been added. */
  readonly #positions: Position[];
  readonly #onCommit: (stored: Stored) => void;
  #pending: Pending | undefined;
  #committing: Promise<void> = Promise.resolve();
  #failure: unknown;
  #dueAt = performance.now() + COMMIT_MS;

  constructor(store: Store, topic: TopicName, positions: readonly Position[], onCommit: (stored: Stored) => void) {
    this.#store = store;
    this.#topic = topic;
    this.#positions = [...positions];
    this.#onCommit = onCommit;
  }

  /** The offset that the partition's next slice starts from. */
  next(partition: number): number {
    return this.#position(partition).next;
  }

  async add(slice: Slice): Promise<void> {
    const { partition, next, bytes, events, deadLetters } = slice;
    try {
      this.#pending ??= {
        append: await this.#store.append(this.#topic),
        moves: new Map(),
        bytes: 0,
        events: 0,
        deadLetters: 0,
      };
      await this.#pending.append.add(slice);
    } catch (error) {
      this.#failure ??= error;
      throw error;
    }
    const [pending, from] = [this.#pending, this.#position(partition)];
    const to = { ...from, next, events: from.events + events.offsets.length };
    this.#positions[partition] = to;
    pending.moves.set(partition, { from: pending.moves.get(partition)?.from ?? from, to });
    pending.bytes += bytes;
    pending.events += events.offsets.length;
    pending.deadLetters += deadLetters.length;
    await this.commitIfDue();
  }

  async commitIfDue(): Promise<void> {
    if (performance.now() >= this.#dueAt || (this.#pending?.bytes ?? 0) >= COMMIT_BYTES) await this.#startCommit();
  }

  /** Returns when all that was added is in the store. */
  async flush(): Promise<void> {
    await this.#startCommit();
    await this.#committing;
    if (this.#failure) throw this.#failure;
  }

  async #startCommit(): Promise<void> {
    await this.#committing;
    const pending = this.#pending;
    this.#pending = undefined;
    this.#dueAt = performance.now() + COMMIT_MS;
    if (this.#failure) {
      await pending?.append.close();
      throw this.#failure;
    }
    if (!pending) return;
    this.#committing = this.#commit(pending).catch((error) => {
      this.#failure ??= error;
    });
  }

  async #commit(pending: Pending): Promise<void> {
    await commit(pending.append, [...pending.moves.values()]);
    this.#onCommit(pending);
  }

  #position(partition: number): Position {
    return present(this.#positions[partition], `position of partition ${partition}`);
  }
}

export async function commit(append: Append, moves: readonly Move[]): Promise<void> {
  if (!(await append.commit(moves).finally(() => append.close()))) throw new Overtaken();
}
