const MOST_SEEN = 2000;
/** With fewer recurring values than this, the estimate is a matter of luck. */
const LEAST_RECURRING = 4;
const MOST_LISTED = 16;
const LONGEST_LISTED = 100;

/** Tells what values a column has from how often its first ones recur. */
export class Variety {
  readonly #counts = new Map<string, number>();
  #seen = 0;
  #isUnique = true;
  #last: string | undefined;

  add(value: string): void {
    this.#isUnique &&= !this.#counts.has(value);
    // A run of equal values says only that the file is sorted.
    if (value === this.#last || (this.#seen >= MOST_SEEN && this.#counts.size > MOST_LISTED)) return;
    this.#last = value;
    this.#seen++;
    this.#counts.set(value, (this.#counts.get(value) ?? 0) + 1);
  }

  get isUnique(): boolean {
    return this.#isUnique;
  }

  /** A value that was seen only once is a sign of others that were not seen at all. */
  get values(): string[] | undefined {
    if (this.#counts.size === 0 || this.#counts.size > MOST_LISTED) return undefined;
    const counts = [...this.#counts].sort(([, a], [, b]) => b - a);
    const isConstant = counts.length === 1 && !this.#isUnique;
    const isClosed = counts.every(([value, count]) => (count > 1 || isConstant) && value.length <= LONGEST_LISTED);
    return isClosed ? counts.map(([value]) => value) : undefined;
  }

  get digits(): number | undefined {
    const values = [...this.#counts.keys()];
    const areDigits = values.length > 0 && values.every((value) => /^\d+$/.test(value));
    return areDigits ? Math.max(...values.map(({ length }) => length)) : undefined;
  }

  /** Chao's estimate. Undefined if the values are too many to tell. */
  get distinct(): number | undefined {
    if (this.#seen - this.#counts.size < LEAST_RECURRING) return undefined;
    const seenTimes = (times: number) => [...this.#counts.values()].filter((count) => count === times).length;
    return Math.round(this.#counts.size + seenTimes(1) ** 2 / (2 * (seenTimes(2) + 1)));
  }
}
