import { bind, each, keep, reduce } from '../duckdb.ts';
import { unsigned } from '../families/bits.ts';
import { fromHex, type Hashed, word } from './words.ts';

const [P1, P2, P3, P4, P5] = [
  0x9e3779b185ebca87n,
  0xc2b2ae3d27d4eb4fn,
  0x165667b19e3779f9n,
  0x85ebca77c2b2ae63n,
  0x27d4eb2f165667c5n,
];

/** DuckDB's arithmetic never wraps round, so it is done in 128 bits and cut back. */
const wide = (value: string | bigint) =>
  `CAST(${typeof value === 'bigint' ? `'${BigInt.asUintN(64, value)}'` : value} AS UHUGEINT)`;
const low64 = (value: string) => word(`(${value}) & ${wide(-1n)}`);
const sum = (...terms: (string | bigint)[]) => low64(terms.map(wide).join(' + '));
const times = (value: string, factor: bigint) => low64(`${wide(value)} * ${wide(factor)}`);
/** A word times 2^64 + 1 is the word twice over, from which any rotation can be cut. */
const rotated = (value: string, by: number) =>
  low64(`(${wide(value)} * '${2n ** 64n + 1n}'::UHUGEINT) >> ${wide(BigInt(64 - by))}`);
const folded = (value: string, by: number) => bind(value, (h) => `xor(${h}, ${h} >> ${by})`);

const round = (state: string | bigint, input: string) => times(rotated(sum(state, times(input, P2)), 31), P1);
const addLong = (h: string, long: string) => sum(times(rotated(`xor(${h}, ${round(0n, long)})`, 27), P1), P4);
const addInt = (h: string, int: string) => sum(times(rotated(`xor(${h}, ${times(int, P1)})`, 23), P2), P3);
const addByte = (h: string, byte: string) => times(rotated(`xor(${h}, ${times(byte, P5)})`, 11), P1);
const avalanche = (h: string) => folded(times(folded(times(folded(h, 33), P2), 29), P3), 32);

/** Cuts hexadecimal text into little-endian numbers of so many bytes. */
const numbers = (hex: string, bytes: number) =>
  each(`regexp_extract_all(${hex}, '.{${2 * bytes}}')`, (digits) =>
    fromHex(`regexp_replace(reverse(${digits}), '(.)(.)', '\\2\\1', 'g')`),
  );

/** Whole stripes of 32 bytes go through four lanes, which are then merged. */
function stripes(longs: string, seed: string): string {
  const lanes = [P1 + P2, P2, 0n, -P1].map((offset, lane) =>
    reduce(
      keep(longs, (_, i) => `(${i} - 1) % 4 = ${lane}`),
      sum(seed, offset),
      round,
    ),
  );
  return bind(`[${lanes.join(', ')}]`, (all) =>
    reduce(all, sum(...[1, 7, 12, 18].map((by, lane) => rotated(`${all}[${lane + 1}]`, by))), (h, lane) =>
      sum(times(`xor(${h}, ${round(0n, lane)})`, P1), P4),
    ),
  );
}

function ofBytes(hex: string, seed: string): string {
  const upTo = (bytes: number) => `strlen(${hex}) // ${2 * bytes} * ${2 * bytes}`;
  const between = (larger: number, bytes: number) => numbers(`substring(${hex}, ${upTo(larger)} + 1)`, bytes);
  const striped = bind(numbers(`substring(${hex}, 1, ${upTo(32)})`, 8), (longs) => stripes(longs, seed));
  const start = sum(`CASE WHEN strlen(${hex}) >= 64 THEN ${striped} ELSE ${sum(seed, P5)} END`, `strlen(${hex}) // 2`);
  return reduce(between(4, 1), reduce(between(8, 4), reduce(between(32, 8), start, addLong), addInt), addByte);
}

export function xxh64(value: Hashed, seed: string): string {
  if ('text' in value) return avalanche(bind(`hex(${value.text})`, (hex) => ofBytes(hex, seed)));
  const add = value.bits === 32 ? addInt : addLong;
  return avalanche(add(sum(seed, P5 + BigInt(value.bits / 8)), word(unsigned(value.integer, value.bits))));
}
