import { spellingHint } from '../../core/errors.ts';
import { arrayOf, decimal, type IntegerType, MAX_PRECISION, parseType, type SqlType } from '../../core/types.ts';
import { type Literal, literal } from '../../plan/expr.ts';
import { invalid, unsupported } from '../errors.ts';
import { type DataType, open, type ValueNode, wordsOf } from '../parse/ast.ts';
import type { Parameters } from './context.ts';

const BITS: Readonly<Record<IntegerType, number>> = { tinyint: 8, smallint: 16, int: 32, bigint: 64 };
const SUFFIXES: Readonly<Record<string, IntegerType>> = { Y: 'tinyint', S: 'smallint', L: 'bigint' };

const fits = (value: bigint, type: IntegerType) => BigInt.asIntN(BITS[type], value) === value;
const outOfRange = (text: string, type: string) =>
  invalid(
    'invalid-literal',
    `The number ${text.slice(0, 60)} is out of range for ${type}.`,
    undefined,
    'Write it as a wider type.',
  );

/** Types a number as Spark does: `1` int, `1L` bigint, `1.50` decimal(3,2), `1e0` double. */
export function numberLiteral(text: string): Literal {
  const [, digits = '', suffix = ''] = /^(.*?)(BD|[A-Z]?)$/.exec(text.toUpperCase()) ?? [];
  if (suffix === 'D' || suffix === 'F' || (suffix === '' && digits.includes('E'))) {
    const type = suffix === 'F' ? 'float' : 'double';
    const value = Number(digits);
    if (!Number.isFinite(type === 'float' ? Math.fround(value) : value)) throw outOfRange(text, type);
    return literal(Object.is(value, -0) ? '-0.0' : value, type);
  }
  const declared = SUFFIXES[suffix];
  if (suffix !== 'BD' && /^-?\d{1,60}$/.test(digits)) {
    const type = (declared ? [declared] : (['int', 'bigint'] as const)).find((type) => fits(BigInt(digits), type));
    if (type) return literal(BigInt(digits), type);
  }
  if (declared) throw outOfRange(text, declared);
  return decimalLiteral(digits);
}

function decimalLiteral(text: string): Literal {
  const [, sign, whole = '', fraction = '', exponent = '0'] = /^(-?)(\d*)\.?(\d*)(?:E(.+))?$/.exec(text) ?? [];
  const shift = fraction.length - Number(exponent);
  if (Math.abs(shift) > MAX_PRECISION) throw outOfRange(text, 'decimal');
  const scale = Math.max(shift, 0);
  const unscaled = (whole + fraction + '0'.repeat(scale - shift)).replace(/^0+(?=\d)/, '');
  if (unscaled.length > MAX_PRECISION) throw outOfRange(text, 'decimal');
  const padded = unscaled.padStart(scale + 1, '0');
  const plain = scale > 0 ? `${padded.slice(0, -scale)}.${padded.slice(-scale)}` : padded;
  return literal(unscaled === '0' ? plain : sign + plain, decimal(Math.max(unscaled.length, scale), scale));
}

export function bindValue({ value }: ValueNode, parameters: Parameters): Literal {
  if (value === 'Null') return literal(null, 'void');
  if ('Number' in value) return numberLiteral(value.Number[0]);
  if ('Boolean' in value) return literal(value.Boolean, 'boolean');
  if ('Text' in value) return literal(value.Text, 'string');
  if ('Interval' in value) return value.Interval;
  if ('Parameter' in value) return parameterLiteral(value.Parameter, parameters);
  throw unsupported('This kind of value', undefined, 'Parameters are written :name.');
}

function parameterLiteral(name: string, parameters: Parameters): Literal {
  const value = Object.hasOwn(parameters, name) ? parameters[name] : undefined;
  if (value) return value;
  const hint = spellingHint(name, Object.keys(parameters), 'Pass a value under that name. Given');
  throw invalid('missing-parameter', `The parameter :${name} has no value.`, undefined, hint);
}

export function bindType(node: DataType): SqlType {
  const { tag, body } = open(node);
  if (tag === 'Array' && body.AngleBracket) return arrayOf(bindType(body.AngleBracket));
  if (tag === 'Varchar' || tag === 'Char') return 'string';
  let spelling = tag === 'Custom' ? body[0].map((part) => part.Identifier.value).join('.') : wordsOf(node);
  if (tag === 'Decimal' || tag === 'Dec' || tag === 'Numeric')
    spelling += `(${body.PrecisionAndScale ?? body.Precision ?? 10})`;
  const type = parseType(spelling);
  if (type) return type;
  throw unsupported(
    `The type ${spelling}`,
    undefined,
    'Types: boolean, tinyint, smallint, int, bigint, float, double, decimal(p,s) up to 38 digits, string, date, timestamp.',
  );
}
