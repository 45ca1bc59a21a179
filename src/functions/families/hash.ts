import { decimal, isArray, isDecimal, isFloating } from '../../core/types.ts';
import { digits, typed, unscaled } from '../decimal.ts';
import { native, type Operand, type Scalar } from '../definition.ts';
import { as, bind, each, reduce, type Sql, unlessNull } from '../duckdb.ts';
import { unsupported } from '../faults.ts';
import { constant } from '../literals.ts';
import { onlyType } from '../signature.ts';
import { unsigned, wrapped } from './bits.ts';

export const ofText = (name: string, summary: string, examples: Scalar['examples'], duckdb = native(name)): Scalar => ({
  name,
  summary,
  examples,
  takes: { text: 'string' },
  overload: onlyType('string'),
  returns: 'string',
  duckdb,
});

const word = (value: Sql | number) => `CAST(${value} AS UBIGINT)`;
const fromHex = (hex: string) => word(`'0x' || ${hex}`);
const low32 = (value: string) => `((${value}) & 4294967295)`;

const CRC_OF_NIBBLE = Array.from({ length: 16 }, (_, nibble) =>
  [0, 1, 2, 3].reduce((crc) => ((crc >>> 1) ^ (crc & 1 ? 0xedb88320 : 0)) >>> 0, nibble),
);

function crc32(text: Sql): string {
  const nibbles = `regexp_extract_all(regexp_replace(hex(${text}), '(.)(.)', '\\2\\1', 'g'), '.')`;
  const crc = reduce(
    each(nibbles, fromHex),
    word(0xffffffff),
    (state, nibble) =>
      `xor(${state} >> 4, ([${CRC_OF_NIBBLE.join(', ')}]::UBIGINT[])[${as(`xor(${state}, ${nibble}) & 15`, 'int')} + 1])`,
  );
  return unlessNull([text], as(`xor(${crc}, 4294967295)`, 'bigint'));
}

const times = (value: string, factor: number) => low32(`${value} * ${word(factor)}`);
/** A word times 2^32 + 1 is the word twice over, from which any rotation can be cut. */
const rotated = (value: string, by: number) => low32(`(${value} * ${word(2 ** 32 + 1)}) >> ${32 - by}`);
const folded = (value: string, by: number) => bind(value, (h) => `xor(${h}, ${h} >> ${by})`);

/** 32-bit Murmur3 of a list of words, which stand for `length` bytes. */
function murmur3(words: string, length: Sql, seed: string): string {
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

function hashOf(value: Operand, seed: string): string {
  const { type } = value;
  const int = (n: Sql) => murmur3(`[${word(unsigned(n, 32))}]`, '4', seed);
  const long = (n: Sql) =>
    murmur3(
      bind(word(unsigned(n, 64)), (bits) => `[${low32(bits)}, ${bits} >> 32]`),
      '8',
      seed,
    );
  if (isArray(type) || isFloating(type) || (isDecimal(type) && digits(type).precision > 18)) {
    throw unsupported(`hash of a value of type ${type}`, `Cast it to string or to ${decimal(18, 2)}.`);
  }
  if (type === 'string') return murmur3(textWords(value), `strlen(${value})`, seed);
  if (type === 'date') return int(`${value} - DATE '1970-01-01'`);
  if (type === 'timestamp') return long(`epoch_us(${value})`);
  if (isDecimal(type)) return long(unscaled(typed(value, type)));
  return type === 'bigint' || type === 'interval day' || type === 'interval second' ? long(value) : int(value);
}

export const hash: Scalar[] = [
  ofText('md5', 'The MD5 digest, in hexadecimal.', { "md5('Spark')": '8cde774d6f7333752ed72cacddb05126' }),
  {
    ...ofText('sha1', 'The SHA-1 digest.', { "sha1('Spark')": '85f5955f4b27a9a4c2aab6ffe5d7189fc298b92c' }),
    aliases: ['sha'],
  },
  {
    ...ofText('sha2', 'The SHA-256 digest. `bits` must be 256, or 0 for the same.', {
      "sha2('Spark', 256)": '529bc3b07127ecb7e53a4dcf1991d9152c24537d919178022b2c42657f79a26b',
    }),
    takes: { text: 'string', bits: 'int' },
    duckdb([text, bits]) {
      if (!['0', '256'].includes(constant(bits, 'A number of bits')))
        throw unsupported(`sha2 with ${bits} bits`, 'Use 256.');
      return `sha256(${text})`;
    },
  },
  {
    ...ofText('crc32', 'The CRC-32 checksum.', { "crc32('Spark')": 1557323817 }, ([text]) => crc32(text)),
    returns: 'bigint',
  },
  {
    name: 'hash',
    summary: "Spark's Murmur3 hash, of anything but floats, doubles, arrays and decimals of over 18 digits.",
    examples: { "hash('Spark', 123, 2)": -1321691492 },
    takes: { value: 'any', '...others': 'any' },
    returns: 'int',
    handlesNull: true,
    duckdb(args) {
      const state = args.reduce(
        (seed, value) => bind(seed, (h) => `CASE WHEN ${value} IS NULL THEN ${h} ELSE ${hashOf(value, h)} END`),
        word(42),
      );
      return wrapped(`CAST(${state} AS HUGEINT)`, 'int');
    },
  },
];
