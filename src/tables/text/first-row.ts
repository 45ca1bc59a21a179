// Tells a first row of text that is data from one that names columns, by comparing it with the rows below.
import { looksTyped } from '../values/fit.ts';
import type { CsvRecord } from './csv-records.ts';

/** A `doubt` names the one value that speaks for data. With neither field, the row may well be a header. */
export type Likeness = Readonly<{ isData?: boolean; doubt?: string }>;

type Sign = Readonly<{ says: 'data' | 'perhaps data' | 'header'; value: string }>;

/** No column is named like an e-mail address, a URL, a UUID or a hash. */
const SHAPES = [
  /^[^\s@]+@[^\s@.]+\.[^\s@]+$/,
  /^([a-z]+:\/\/|www\.)\S+$/i,
  /^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/i,
  /^[\da-f]{16,}$/i,
];
const CUSTOMARY_NAME = /^(name|id|key|value|type|field|column|word|term|text|title|label|tag|code|description)$/i;
const isCustomary = (value: string | null) => CUSTOMARY_NAME.test(value?.trim() ?? '');
/** `Q1` and `FY24` may name a column, but hardly a code with this many digits. */
const CODE_DIGITS = 3;

/** A known shape, or the pattern of a code: `AB-12` and `X-345` are both `A-9`. Mere words have none. */
function shapeOf(value: string): RegExp | string | undefined {
  const known = SHAPES.find((shape) => shape.test(value));
  if (known || !/\d/.test(value)) return known;
  return value
    .replace(/\p{Lu}+/gu, 'A')
    .replace(/\p{Ll}+/gu, 'a')
    .replace(/\d+/g, '9');
}

export function likenessOf(first: CsvRecord, below: readonly CsvRecord[]): Likeness {
  const isRepeat = ({ fields }: CsvRecord) => fields.every((cell, i) => cell?.trim() === first.fields[i]?.trim());
  const rows = below.filter((row) => first.fields.length === 1 || !isRepeat(row));
  const signs = first.fields.flatMap((_, i) => signOf(first, rows, i) ?? []);
  const count = (says: Sign['says']) => signs.filter((sign) => sign.says === says).length;
  if (count('data') > 0 && count('data') >= count('header') && !first.fields.some(isCustomary)) return { isData: true };
  if (count('header') > 0) return {};
  return signs.length > 1 && signs.length === first.fields.length ? { isData: true } : { doubt: signs[0]?.value };
}

const stemOf = (code: string) => code.replace(/\d+/g, '');

function signOf(first: CsvRecord, rows: readonly CsvRecord[], position: number): Sign | undefined {
  const value = first.fields[position]?.trim();
  const cells = rows.flatMap(({ fields }) => fields[position]?.trim() || []);
  if (!value || cells.length === 0) return undefined;
  const shapes = cells.map(shapeOf);
  const isUsual = (shape: ReturnType<typeof shapeOf>) =>
    shape !== undefined && shapes.filter((other) => other === shape).length > cells.length / 2;
  const shape = shapeOf(value);
  if (isCustomary(value)) return { says: 'header', value };
  if (isUsual(shape)) {
    if (shape instanceof RegExp || (!/\s/.test(value) && value.length - stemOf(value).length >= CODE_DIGITS))
      return { says: 'data', value };
    if (cells.every((cell) => stemOf(cell) === stemOf(value))) return { says: 'perhaps data', value };
  }
  const isAboveTyped = cells.filter(looksTyped).length > cells.length / 2;
  if (isAboveTyped || (shape === undefined && shapes.some(isUsual))) return { says: 'header', value };
  // Riffle's writer quotes a value that equals its column's name, to set it apart.
  const isQuoted = ({ text }: CsvRecord) => text.includes(`"${value}"`);
  const recurs = rows.some((row) => row.fields[position]?.trim() === value && isQuoted(row) === isQuoted(first));
  return recurs ? { says: 'perhaps data', value } : undefined;
}
