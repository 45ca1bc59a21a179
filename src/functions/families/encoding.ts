import { isNumeric } from '../../core/types.ts';
import { castTo } from '../casts/cast.ts';
import type { Rendering, Scalar } from '../definition.ts';
import { as, bind, characters, each, joined, raise, reduce } from '../duckdb.ts';
import { unsupported } from '../faults.ts';
import { constant } from '../literals.ts';
import { ofText } from './hash.ts';

const DIGITS = '0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ';
const TWO_TO_64 = `${2n ** 64n}::HUGEINT`;

/** Reads digits up to the first that does not belong, as an unsigned 64-bit number; a minus sign wraps it round. */
const changeBase: Rendering = ([number, ...bases]) => {
  const [from = 0, to = 0] = bases.map((base) => Number(constant(base, 'A base')));
  if (to < 0) throw unsupported('A negative base');
  if (Math.min(from, to) < 2 || Math.max(from, to) > 36) return as('NULL', 'string');
  const text = `trim(${number}, ' ')`;
  const digits = characters(
    `'0' || upper(regexp_extract(${text}, '^-?([${DIGITS.slice(0, from)}${DIGITS.slice(10, from).toLowerCase()}]*)', 1))`,
  );
  const read = reduce(
    each(digits, (digit) => `CAST(instr('${DIGITS}', ${digit}) - 1 AS HUGEINT)`),
    '0::HUGEINT',
    (sum, digit) => `least(${sum} * ${from} + ${digit}, ${TWO_TO_64})`,
  );
  const value = bind(
    read,
    (n) =>
      `CASE WHEN ${n} = ${TWO_TO_64} THEN ${raise("Overflow: '{}' is out of range for conv.", number)} WHEN ${text} NOT LIKE '-%' OR ${n} = 0 THEN ${n} ELSE ${TWO_TO_64} - CASE WHEN ${n} < ${2n ** 63n} THEN ${n} ELSE 1 END END`,
  );
  const powers = Array.from({ length: Math.ceil(64 / Math.log2(to)) }, (_, i) => BigInt(to) ** BigInt(i)).reverse();
  const written = bind(value, (n) =>
    joined(
      each(`[${powers.join(', ')}]::HUGEINT[]`, (power) => `'${DIGITS}'[${as(`${n} // ${power} % ${to}`, 'int')} + 1]`),
    ),
  );
  return `CASE WHEN ${text} <> '' THEN regexp_replace(${written}, '^0+(.)', '\\1') END`;
};

export const encoding: Scalar[] = [
  {
    name: 'ascii',
    summary: "The first character's code point, or 0.",
    examples: { "ascii('é')": 233 },
    takes: { text: 'string' },
    returns: 'int',
    duckdb: ([text]) => `ascii(${text})`,
  },
  {
    name: 'chr',
    aliases: ['char'],
    summary: 'The character with this code, modulo 256; empty for a negative code.',
    examples: { 'chr(65)': 'A' },
    takes: { code: 'bigint' },
    returns: 'string',
    duckdb: ([code]) => `CASE WHEN ${code} < 0 THEN '' ELSE chr(${as(`${code} & 255`, 'int')}) END`,
  },
  {
    name: 'hex',
    summary: "A bigint, or a string's UTF-8 bytes, in hexadecimal.",
    examples: { 'hex(255)': 'FF', "hex('é')": 'C3A9' },
    takes: { value: 'any' },
    coerce: ([value]) => [castTo(value, isNumeric(value.type) ? 'bigint' : 'string')],
    returns: 'string',
    duckdb: ([value]) => `hex(${value})`,
  },
  {
    name: 'bin',
    summary: 'A bigint in binary.',
    examples: { 'bin(13)': '1101' },
    takes: { value: 'bigint' },
    returns: 'string',
    duckdb: ([value]) => `bin(${value})`,
  },
  {
    name: 'conv',
    summary: 'A number of up to 64 bits, from one base into another. The bases are literals from 2 to 36.',
    examples: { "conv('ff', 16, 10)": '255' },
    takes: { number: 'string', from: 'int', to: 'int' },
    returns: 'string',
    fails: true,
    duckdb: changeBase,
  },
  ofText(
    'base64',
    "A string's UTF-8 bytes in Base64, in lines of 76 characters.",
    { "base64('Spark')": 'U3Bhcms=' },
    ([text]) =>
      `rtrim(regexp_replace(to_base64(encode(${text})), '(.{76})', '\\1' || chr(13) || chr(10), 'g'), chr(13) || chr(10))`,
  ),
];
