import { duckdbString } from '../../core/quote.ts';
import { decimal, isDecimal, isFloating, isInteger, type SqlType } from '../../core/types.ts';
import { castSql } from '../casts/convert.ts';
import { bounded, digits, typed } from '../decimal.ts';
import type { Operand, Rendering, Scalar } from '../definition.ts';
import { as, bind, type Sql } from '../duckdb.ts';
import { badArgument, unsupported } from '../faults.ts';
import { constant } from '../literals.ts';
import { unlessAstral, utf16Length } from '../utf16.ts';
import { roundExact } from './rounding.ts';

const MAX_PLACES = 15;

/** Puts commas between the thousands of a number's text. */
const grouped = (text: Sql) =>
  bind(text, (number) => {
    const whole = `reverse(rtrim(regexp_replace(reverse(regexp_extract(${number}, '\\d+')), '(\\d{3})', '\\1,', 'g'), ','))`;
    return `regexp_replace(${number}, '\\d+', ${whole})`;
  });

/** A finite number with exactly `places` decimals. A negative one keeps its sign even if it rounds to zero. */
function fixed(value: Operand, places: number, mode: 'round' | 'bround'): string {
  if (places > MAX_PLACES) throw unsupported(`Printing over ${MAX_PLACES} decimals`);
  const isDouble = isFloating(value.type);
  const exact = isDouble ? decimal(38, places + 3) : value.type;
  const shown = decimal(38, Math.min(places, digits(exact).scale));
  const missing = places - digits(shown).scale;
  const zeros = missing > 0 ? ` || '${missing === places ? '.' : ''}${'0'.repeat(missing)}'` : '';
  const digitsOf = (type: SqlType) => {
    const rounded = bind(castSql(value, value.type, type), (x) => roundExact(typed(x, type), places, mode, shown));
    return `ltrim(${as(rounded, 'string')}, '-')${zeros}`;
  };
  const sign = `CASE WHEN ${isDouble ? `signbit(${value})` : `${value} < 0`} THEN '-' ELSE '' END`;
  if (!isDouble) return `${sign} || ${digitsOf(exact)}`;
  // Java rounds a double's shortest digits half up, but half even by its exact binary value, as C does.
  const small = mode === 'bround' ? `printf('%.${places}f', abs(${value}))` : digitsOf(bounded(38, places + 18));
  const huge = bind(
    `string_split(${as(as(`abs(${value})`, 'double'), 'string')}, 'e')`,
    (parts) =>
      `rpad(replace(${parts}[1], '.', ''), ${as(`${parts}[2]`, 'int')} + 1, '0') || '${places > 0 ? '.' : ''}${'0'.repeat(places)}'`,
  );
  return `${sign} || CASE WHEN abs(${value}) < 1e${15 - places} THEN ${small} WHEN abs(${value}) < 1e17 THEN ${digitsOf(exact)} ELSE ${huge} END`;
}

const orSpecial = (value: Operand, infinity: string, finite: string) =>
  isFloating(value.type)
    ? `CASE WHEN isnan(${value}) THEN 'NaN' WHEN isinf(${value}) THEN CASE WHEN ${value} < 0 THEN '-' ELSE '' END || '${infinity}' ELSE ${finite} END`
    : finite;

type Specifier = Readonly<{
  text: string;
  flags: string;
  width: number;
  precision: string | undefined;
  conversion: string;
}>;

function converted(value: Operand, { text, flags, precision, conversion }: Specifier): string {
  const group = (number: string) => (flags.includes(',') ? grouped(number) : number);
  if (value.type === 'void') return as('NULL', 'string');
  // Spark hands dates and timestamps to Java as plain numbers.
  if (
    conversion === 's' &&
    !/[0,]/.test(flags) &&
    (['string', 'boolean'].includes(value.type) ||
      isInteger(value.type) ||
      isFloating(value.type) ||
      isDecimal(value.type))
  ) {
    return castSql(value, value.type, 'string');
  }
  if (conversion === 'd' && isInteger(value.type) && !precision) return group(as(value, 'string'));
  if (conversion === 'f' && value.type === 'double')
    return orSpecial(value, 'Infinity', group(fixed(value, Number(precision ?? 6), 'round')));
  throw unsupported(
    `Formatting a value of type ${value.type} with ${text}`,
    'Use %s, %d for integers, or %f for doubles.',
  );
}

function formatted(value: Operand, specifier: Specifier): string {
  const { flags, width, precision, conversion } = specifier;
  const cut = (text: string) =>
    precision && (conversion === 's' || text === "'null'")
      ? bind(text, (all) => unlessAstral(all, `substring(${all}, 1, ${precision})`))
      : text;
  const body = `coalesce(${cut(converted(value, specifier))}, ${cut("'null'")})`;
  if (!width) return body;
  return bind(body, (text) => {
    const fill = (character: string) => `repeat('${character}', ${width} - ${utf16Length(text)})`;
    if (flags.includes('-')) return `${text} || ${fill(' ')}`;
    if (!flags.includes('0')) return `${fill(' ')} || ${text}`;
    return `CASE WHEN regexp_matches(${text}, '\\d') THEN regexp_extract(${text}, '^-?') || ${fill('0')} || ltrim(${text}, '-') ELSE ${fill(' ')} || ${text} END`;
  });
}

const formatString: Rendering = ([format, ...values]) => {
  let next = 0;
  const pieces = [...constant(format, 'A format').matchAll(/%(?:([1-9]\d*)\$)?([-0,]*)(\d*)(?:\.(\d+))?(.?)|[^%]+/gs)];
  const parts = pieces.map(([text, position, flags = '', width, precision, conversion]) => {
    if (conversion === undefined) return duckdbString(text);
    if (text === '%%' || text === '%n') return duckdbString(text === '%n' ? '\n' : '%');
    const value = values[position ? Number(position) - 1 : next++];
    if (!value) throw badArgument(`The format has no argument for ${text}.`);
    return formatted(value, { text, flags, width: Number(width), precision, conversion });
  });
  return `(${parts.join(' || ') || "''"})`;
};

export const formatting: Scalar[] = [
  {
    name: 'format_number',
    summary: 'A number with commas between thousands and a fixed number of decimals, rounded half to even.',
    examples: { 'format_number(1234567.125, 2)': '1,234,567.12', 'format_number(-1000, 1)': '-1,000.0' },
    takes: { value: 'numeric', decimals: 'integral' },
    returns: 'string',
    fails: true,
    duckdb([value, decimals]) {
      const places = Number(constant(decimals, 'A number of decimals'));
      return places < 0 ? as('NULL', 'string') : orSpecial(value, '∞', grouped(fixed(value, places, 'bround')));
    },
  },
  {
    name: 'format_string',
    aliases: ['printf'],
    summary: 'Fills a literal format: `%s`, `%d` and `%f`, with a width, a precision and the flags `-`, `0` and `,`.',
    examples: { "format_string('%-4s|%05d|%.1f', 'ab', -42, 0.25D)": 'ab  |-0042|0.3' },
    takes: { format: 'string', '...values': 'any' },
    returns: 'string',
    handlesNull: true,
    fails: true,
    duckdb: formatString,
  },
];
