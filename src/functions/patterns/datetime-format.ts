import { duckdbString } from '../../core/quote.ts';
import { raise, type Sql } from '../duckdb.ts';
import { DIRECTIVES, tokenize, unsupportedField } from './datetime.ts';

/** What each field prints through strftime. The zone is always UTC. */
const PRINTED: Readonly<Record<string, string>> = {
  ...DIRECTIVES,
  yy: '%y',
  MMM: '%b',
  MMMM: '%B',
  E: '%a',
  EE: '%a',
  EEE: '%a',
  EEEE: '%A',
  a: '%p',
  G: 'AD',
  X: 'Z',
  XX: 'Z',
  XXX: 'Z',
  x: '+00',
  xx: '+0000',
  xxx: '+00:00',
  Z: '+0000',
  ZZ: '+0000',
  ZZZ: '+0000',
  ZZZZ: 'GMT',
  ZZZZZ: 'Z',
  O: 'GMT',
  z: 'UTC',
  zz: 'UTC',
  zzz: 'UTC',
  VV: 'UTC',
};

/** Numeric fields: the longest run of the letter, and the number. */
const NUMBERS: Readonly<Record<string, readonly [number, (moment: Sql) => string]>> = {
  y: [6, (t) => `year(${t})`],
  M: [2, (t) => `month(${t})`],
  d: [2, (t) => `day(${t})`],
  D: [3, (t) => `dayofyear(${t})`],
  Q: [2, (t) => `quarter(${t})`],
  q: [2, (t) => `quarter(${t})`],
  H: [2, (t) => `hour(${t})`],
  k: [2, (t) => `(hour(${t}) + 23) % 24 + 1`],
  K: [2, (t) => `hour(${t}) % 12`],
  h: [2, (t) => `(hour(${t}) + 11) % 12 + 1`],
  m: [2, (t) => `minute(${t})`],
  s: [2, (t) => `second(${t})`],
};

function computed(field: string, moment: Sql): string | undefined {
  if (/^S{1,9}$/.test(field)) return `rpad(strftime(${moment}, '%f'), ${field.length}, '0')`;
  if (field === 'QQQ') return `'Q' || quarter(${moment})`;
  const [longest = 0, number] = NUMBERS[field.charAt(0)] ?? [];
  return field.length <= longest ? `printf('%0${field.length}d', ${number?.(moment)})` : undefined;
}

/** Prints a timestamp by one of Spark's patterns. `moment` is repeated. */
export function formatTimestampSql(moment: Sql, pattern: string): string {
  const parts: string[] = [];
  let format = '';
  const flush = () => {
    if (format) parts.push(`strftime(${moment}, ${duckdbString(format)})`);
    format = '';
  };
  for (const { kind, text } of tokenize(pattern)) {
    const field = text.replaceAll('L', 'M');
    if (kind === 'text') format += text.replaceAll('%', '%%');
    else if (kind === 'field' && PRINTED[field]) format += PRINTED[field];
    else if (kind === 'field') {
      const sql = computed(field, moment);
      if (!sql) throw unsupportedField(text, pattern);
      flush();
      parts.push(sql);
    }
  }
  flush();
  const refusal = raise('Formatting {}, which is outside the years 1 to 9999, is not supported.', moment);
  return `CASE WHEN ${moment} >= TIMESTAMP '0001-01-01' AND ${moment} < TIMESTAMP '10000-01-01' THEN ${parts.join(' || ') || "''"} ELSE ${refusal} END`;
}
