type Kept = Readonly<{ close(): Promise<void> }>;

/** Holds what outlives one run, such as an idle connection: one object of each class, until `close`. */
export class Keeper {
  readonly #kept = new Map<unknown, Kept>();

  get<T extends Kept>(kind: new () => T): T {
    if (!this.#kept.has(kind)) this.#kept.set(kind, new kind());
    return this.#kept.get(kind) as T;
  }

  async close(): Promise<void> {
    await Promise.allSettled([...this.#kept.values()].map((kept) => kept.close()));
  }
}
