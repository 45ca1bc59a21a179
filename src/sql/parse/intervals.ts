import type { Span } from '../../core/errors.ts';
import { type Literal, literal } from '../../plan/expr.ts';
import { syntaxError } from '../errors.ts';
import { keyword, type Token } from './tokens.ts';

const MONTHS = new Map([
  ['YEAR', 12n],
  ['MONTH', 1n],
]);
const MICROSECONDS = new Map([
  ['WEEK', 604_800_000_000n],
  ['DAY', 86_400_000_000n],
  ['HOUR', 3_600_000_000n],
  ['MINUTE', 60_000_000n],
  ['SECOND', 1_000_000n],
  ['MILLISECOND', 1_000n],
  ['MICROSECOND', 1n],
]);
/** The units that `'1 02:03' DAY TO MINUTE` may span, with the first value that is too large after the leading one. */
const FIELDS = new Map([
  ['YEAR', 0],
  ['MONTH', 12],
  ['DAY', 0],
  ['HOUR', 24],
  ['MINUTE', 60],
  ['SECOND', 60],
]);

type Part = Readonly<{ amount: string; unit: string }>;

function unitOf(word: string): string | undefined {
  const unit = word.toUpperCase().replace(/S$/, '');
  return MONTHS.has(unit) || MICROSECONDS.has(unit) ? unit : undefined;
}

const badInterval = (span: Span) =>
  syntaxError(
    'This is not a valid interval.',
    span,
    "Write INTERVAL 3 MONTHS, INTERVAL '1 day 2 hours' or INTERVAL '1-6' YEAR TO MONTH; months and days do not mix.",
  );

/** Reads the literal that starts with the word INTERVAL at `start`. Gives nothing where that word is a name. */
export function readInterval(tokens: readonly Token[], start: number): { value: Literal; end: number } | undefined {
  const { span } = tokens[start] as Token;
  const parts: Part[] = [];
  let end = start + 1;
  for (;;) {
    const sign = /^[+-]$/.test(keyword(tokens[end])) ? keyword(tokens[end]) : '';
    const at = sign ? end + 1 : end;
    const [value, unit] = [tokens[at], unitOf(keyword(tokens[at + 1]))];
    if (!unit || !(value?.kind === 'number' || value?.kind === 'string')) break;
    const amount = sign === '-' ? `-${value.text.trim()}`.replace(/^--/, '') : value.text.trim();
    const last = keyword(tokens[at + 2]) === 'TO' ? keyword(tokens[at + 3]) : undefined;
    parts.push(...(last === undefined ? [{ amount, unit }] : splitFields(amount, unit, last, span)));
    end = last === undefined ? at + 2 : at + 4;
  }
  if (parts.length > 0) return { value: total(parts, span), end };
  const text = tokens[end];
  return text?.kind === 'string' ? { value: total(splitWords(text.text, span), span), end: end + 1 } : undefined;
}

function splitWords(text: string, span: Span): Part[] {
  const words = text
    .trim()
    .replace(/^interval\s+/i, '')
    .split(/\s+/);
  return words.flatMap((amount, i) => {
    if (i % 2 === 1) return [];
    const unit = unitOf(words[i + 1] ?? '');
    if (!unit) throw badInterval(span);
    return [{ amount, unit }];
  });
}

function splitFields(text: string, first: string, last: string, span: Span): Part[] {
  const names = [...FIELDS.keys()];
  const units = names.slice(names.indexOf(first), names.indexOf(last) + 1);
  const amounts = text.replace(/^[+-]/, '').split(/[- :]/);
  if (units.length < 2 || amounts.length !== units.length) throw badInterval(span);
  return units.map((unit, i) => {
    if (i > 0 && Number(amounts[i]) >= (FIELDS.get(unit) ?? 0)) throw badInterval(span);
    return { amount: `${text.startsWith('-') ? '-' : ''}${amounts[i]}`, unit };
  });
}

function total(parts: readonly Part[], span: Span): Literal {
  const sizes = parts.some(({ unit }) => MONTHS.has(unit)) ? MONTHS : MICROSECONDS;
  let sum = 0n;
  for (const { amount, unit } of parts) {
    const [, sign, whole, fraction] = /^([+-]?)(\d{1,19})(?:\.(\d{1,9}))?$/.exec(amount) ?? [];
    const size = sizes.get(unit);
    if (!whole || !size || (fraction && unit !== 'SECOND')) throw badInterval(span);
    sum += (sign === '-' ? -1n : 1n) * (BigInt(whole) * size + BigInt((fraction ?? '').padEnd(6, '0').slice(0, 6)));
  }
  if (BigInt.asIntN(sizes === MONTHS ? 32 : 64, sum) !== sum) throw badInterval(span);
  if (sizes === MONTHS) return literal(sum, 'interval month');
  return literal(
    sum,
    parts.every(({ unit }) => unit === 'DAY' || unit === 'WEEK') ? 'interval day' : 'interval second',
  );
}
