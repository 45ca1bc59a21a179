import { bind, each, reduce, type Sql } from '../duckdb.ts';
import { unsigned } from '../families/bits.ts';
import { fromHex, type Hashed, word } from './words.ts';

const low32 = (value: string) => `((${value}) & 4294967295)`;
const times = (value: string, factor: number) => low32(`${value} * ${word(factor)}`);
/** A word times 2^32 + 1 is the word twice over, from which any rotation can be cut. */
const rotated = (value: string, by: number) => low32(`(${value} * ${word(2 ** 32 + 1)}) >> ${32 - by}`);
const folded = (value: string, by: number) => bind(value, (h) => `xor(${h}, ${h} >> ${by})`);

/** 32-bit Murmur3 of a list of words, which stand for `length` bytes. */
function ofWords(words: string, length: Sql, seed: string): string {
  const mixed = reduce(words, seed, (state, k) => {
    const scrambled = times(rotated(times(k, 0xcc9e2d51), 15), 0x1b873593);
    return low32(`${rotated(`xor(${state}, ${scrambled})`, 13)} * 5 + ${word(0xe6546b64)}`);
  });
  return folded(times(folded(times(folded(`xor(${mixed}, ${word(length)})`, 16), 0x85ebca6b), 13), 0xc2b2ae35), 16);
}

/** Whole words are little-endian. Spark then mixes in each remaining byte as a signed word of its own. */
const textWords = (text: Sql) =>
  each(`regexp_extract_all(hex(${text}), '.{8}|..')`, (hex) =>
    fromHex(
      `CASE WHEN strlen(${hex}) = 8 THEN ${hex}[7:8] || ${hex}[5:6] || ${hex}[3:4] || ${hex}[1:2] WHEN ${hex} >= '80' THEN 'FFFFFF' || ${hex} ELSE ${hex} END`,
    ),
  );

export function murmur3(value: Hashed, seed: string): string {
  if ('text' in value) return ofWords(textWords(value.text), `strlen(${value.text})`, seed);
  const whole = word(unsigned(value.integer, value.bits));
  return ofWords(
    value.bits === 32 ? `[${whole}]` : bind(whole, (n) => `[${low32(n)}, ${n} >> 32]`),
    `${value.bits / 8}`,
    seed,
  );
}
