import { createHash } from 'node:crypto';

/** Choices that depend only on the seed's parts. */
export function randomFrom(...seed: (string | number)[]) {
  let block = 0;
  let bytes = Buffer.alloc(0);
  const below = (limit: number) => {
    if (bytes.length === 0) bytes = createHash('sha512').update(`${seed}/${block++}`).digest();
    const value = bytes.readUInt32LE() % limit;
    bytes = bytes.subarray(4);
    return value;
  };
  const pick = <T>(options: readonly T[]): T => options[below(options.length)];
  return {
    below,
    pick,
    chance: (percent: number) => below(100) < percent,
    /** Runs one of the functions. */
    either: <T>(...options: (() => T)[]): T => pick(options)(),
    several: <T>(least: number, most: number, make: (i: number) => T): T[] =>
      Array.from({ length: least + below(most - least + 1) }, (_, i) => make(i)),
    shuffled: <T>(items: readonly T[]): T[] =>
      items
        .map((item) => ({ item, rank: below(2 ** 30) }))
        .sort((a, b) => a.rank - b.rank)
        .map(({ item }) => item),
  };
}

export type Random = ReturnType<typeof randomFrom>;
