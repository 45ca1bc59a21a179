import { type Cell, type IntegerType, isArray, isDecimal, isFloating } from '../../core/types.ts';
import { digits, unscaled } from '../decimal.ts';
import { native, type Operand, type Scalar } from '../definition.ts';
import { as, bind, each, reduce, type Sql, unlessNull } from '../duckdb.ts';
import { unsupported } from '../faults.ts';
import { murmur3 } from '../hashing/murmur3.ts';
import { fromHex, type Hashed, word } from '../hashing/words.ts';
import { xxh64 } from '../hashing/xxh64.ts';
import { constant } from '../literals.ts';
import { onlyType } from '../signature.ts';
import { wrapped } from './bits.ts';

export const ofText = (name: string, summary: string, examples: Scalar['examples'], duckdb = native(name)): Scalar => ({
  name,
  summary,
  examples,
  takes: { text: 'string' },
  overload: onlyType('string'),
  returns: 'string',
  duckdb,
});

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

/** What Spark hashes for a value: its text, or an integer of 32 or 64 bits. */
function hashedForm(value: Operand): Hashed {
  const { type } = value;
  if (isArray(type) || (isDecimal(type) && digits(type).precision > 18)) {
    throw unsupported(`Hashing a value of type ${type}`, 'Cast it to string.');
  }
  if (type === 'string') return { text: value };
  if (type === 'date') return { integer: `${value} - DATE '1970-01-01'`, bits: 32 };
  if (type === 'timestamp') return { integer: `epoch_us(${value})`, bits: 64 };
  if (isDecimal(type)) return { integer: unscaled(value), bits: 64 };
  if (isFloating(type)) {
    const [holder, bits, nan] =
      type === 'float' ? (['int', 32, 0x7fc00000n] as const) : (['bigint', 64, 0x7ff8n << 48n] as const);
    return {
      integer: `CASE WHEN isnan(${value}) THEN ${nan} ELSE ${as(`CAST(${value} + 0 AS BIT)`, holder)} END`,
      bits,
    };
  }
  return { integer: value, bits: ['bigint', 'interval day', 'interval second'].includes(type) ? 64 : 32 };
}

/** Each value's hash seeds the next one's, and NULL leaves it as it is. */
const chained = (
  name: string,
  title: string,
  returns: IntegerType,
  gives: Cell,
  step: (value: Hashed, seed: string) => string,
): Scalar => ({
  name,
  summary: `Spark's ${title} hash, of anything but arrays and decimals of over 18 digits. NULLs are skipped.`,
  examples: { [`${name}('Spark', 123, 2)`]: gives },
  takes: { value: 'any', '...others': 'any' },
  returns,
  handlesNull: true,
  duckdb(args) {
    const add = (seed: string, value: Operand) =>
      bind(seed, (h) => `CASE WHEN ${value} IS NULL THEN ${h} ELSE ${step(hashedForm(value), h)} END`);
    return wrapped(`CAST(${args.reduce(add, word(42))} AS HUGEINT)`, returns);
  },
});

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
  chained('hash', 'Murmur3', 'int', -1321691492, murmur3),
  chained('xxhash64', 'XXH64', 'bigint', '5602566077635097486', xxh64),
];
