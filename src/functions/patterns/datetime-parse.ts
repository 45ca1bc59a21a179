import { duckdbString } from '../../core/quote.ts';
import { bind, type Sql, share, tryAs } from '../duckdb.ts';
import { unsupported } from '../faults.ts';
import { DIRECTIVES, MONTHS, type Token, tokenize, unsupportedField } from './datetime.ts';
import { plainText } from './regex-characters.ts';

type Part = 'year' | 'month' | 'day' | 'yearday' | 'hour' | 'half' | 'minute' | 'second' | 'micros' | 'offset';

/** How a field is matched, and the number that its matched text stands for; NULL if that is out of range. */
type Reader = Readonly<{ part: Part; regex: string; value: (text: string) => string }>;

const integer = (text: string) => tryAs(text, 'int');

function numeric(part: Part, field: string, [least, most]: [number, number], modulo?: number): Reader | undefined {
  if (field.length > String(most).length) return undefined;
  return {
    part,
    regex: field.length === 1 ? '\\d+' : `\\d{${field.length},${String(most).length}}`,
    value: (text) =>
      `CASE WHEN ${integer(text)} BETWEEN ${least} AND ${most} THEN ${integer(text)}${modulo ? ` % ${modulo}` : ''} END`,
  };
}

function monthName(length: number | undefined): Reader {
  const names = MONTHS.map((name) => name.slice(0, length));
  return {
    part: 'month',
    regex: names.join('|'),
    value: (text) => `list_position(['${names.join("', '")}'], lower(${text}))`,
  };
}

function offset(field: string): Reader | undefined {
  const shapes = ['\\d\\d(?:[0-5]\\d)?', '\\d\\d[0-5]\\d', '\\d\\d:[0-5]\\d'];
  const shape = field.startsWith('Z') ? (field.length <= 3 ? shapes[1] : undefined) : shapes[field.length - 1];
  if (!shape) return undefined;
  return {
    part: 'offset',
    regex: `[+-]${shape}${field.startsWith('X') ? '|Z' : ''}`,
    value: (text) =>
      bind(
        integer(`rpad(replace(${text}[2:], ':', ''), 4, '0')`),
        (n) =>
          `CASE WHEN ${n} <= 1800 THEN (${n} // 100 * 60 + ${n} % 100) * CASE WHEN ${text}[1] = '-' THEN -1 ELSE 1 END END`,
      ),
  };
}

function readerOf(field: string): Reader | undefined {
  const { length } = field;
  switch (field.charAt(0)) {
    case 'y':
      if (length === 2) return { part: 'year', regex: '\\d\\d', value: (text) => `2000 + ${integer(text)}` };
      return length > 6 ? undefined : { part: 'year', regex: `\\d{${length}${length < 4 ? ',' : ''}}`, value: integer };
    case 'M':
    case 'L':
      return length === 3 || length === 4 ? monthName(length === 3 ? 3 : undefined) : numeric('month', field, [1, 12]);
    case 'd':
      return numeric('day', field, [1, 31]);
    case 'D':
      return numeric('yearday', field, [1, 366]);
    case 'H':
      return numeric('hour', field, [0, 23]);
    case 'k':
      return numeric('hour', field, [1, 24], 24);
    case 'h':
      return numeric('hour', field, [1, 12], 12);
    case 'K':
      return numeric('hour', field, [0, 11]);
    case 'a':
      return length > 1
        ? undefined
        : { part: 'half', regex: '[ap]m', value: (text) => `CAST(lower(${text}) = 'pm' AS INTEGER)` };
    case 'm':
      return numeric('minute', field, [0, 59]);
    case 's':
      return numeric('second', field, [0, 59]);
    case 'S':
      return length > 9
        ? undefined
        : { part: 'micros', regex: `\\d{1,${length}}`, value: (text) => integer(`rpad(${text}, 6, '0')`) };
    case 'X':
    case 'x':
    case 'Z':
      return offset(field);
    default:
      return undefined;
  }
}

/** Java reconciles a field that is given twice, or in two ways; that is refused. */
function requireOneReading(tokens: readonly Token[], readers: readonly Reader[], pattern: string): void {
  const parts = readers.map(({ part }) => part);
  const has = (part: Part) => parts.includes(part);
  const isDayHour = tokens.some(({ kind, text }) => kind === 'field' && /^[Hk]/.test(text));
  if (
    new Set(parts).size < parts.length ||
    (has('yearday') && (has('month') || has('day'))) ||
    (has('half') && isDayHour)
  ) {
    throw unsupported(`Giving a field twice, as the datetime pattern '${pattern}' does,`);
  }
}

function assembled(match: string, readers: readonly Reader[]): string {
  const get = (part: Part, absent: number) => {
    const reader = readers.find((candidate) => candidate.part === part);
    return reader
      ? `CASE WHEN ${match}."${part}" = '' THEN ${absent} ELSE ${reader.value(`${match}."${part}"`)} END`
      : `${absent}`;
  };
  const date = tryAs(`printf('%04d-%d-%d', ${get('year', 1970)}, ${get('month', 1)}, ${get('day', 1)})`, 'date');
  const day = bind(date, (start) =>
    share(
      `(${start} + (${get('yearday', 1)} - 1))`,
      (end) => `CASE WHEN year(${end}) = year(${start}) THEN ${end} END`,
    ),
  );
  const minutes = `(${get('half', 0)} * 12 + ${get('hour', 0)}) * 60 + ${get('minute', 0)} - ${get('offset', 0)}`;
  return `${tryAs(day, 'timestamp')} + to_microseconds(((${minutes}) * 60 + ${get('second', 0)}) * 1000000::BIGINT + ${get('micros', 0)})`;
}

/** DuckDB SQL that reads text by one of Spark's datetime patterns, giving a timestamp, or NULL if it does not fit. */
export function parseTimestampSql(textSql: Sql, pattern: string): string {
  const tokens = tokenize(pattern);
  const readers: Reader[] = [];
  let open = 0;
  const pieces = tokens.map(({ kind, text }) => {
    if (kind === 'text') return plainText(text);
    if (kind === 'bracket') {
      open += text === '[' ? 1 : -1;
      return text === '[' ? '(?:' : ')?';
    }
    const reader = readerOf(text);
    if (!reader) throw unsupportedField(text, pattern);
    readers.push(reader);
    return `(${reader.regex})`;
  });
  if (readers.length === 0) throw unsupported(`The datetime pattern '${pattern}', which has no fields,`);
  requireOneReading(tokens, readers, pattern);
  const regex = duckdbString(`(?i)^${pieces.join('')}${')?'.repeat(open)}$`);
  // strptime is several times faster, and agrees with Java once the text is known to have the right shape.
  const format = tokens.map(({ kind, text }) =>
    kind === 'field' ? DIRECTIVES[text] : /^[-/.:, _]$/.test(text) ? text : undefined,
  );
  return share(textSql, (text) => {
    const value =
      pattern.includes('yyyy') && !format.includes(undefined)
        ? `try_strptime(${text}, ${duckdbString(format.join(''))})`
        : bind(`regexp_extract(${text}, ${regex}, ['${readers.map(({ part }) => part).join("', '")}'])`, (match) =>
            assembled(match, readers),
          );
    return `CASE WHEN regexp_matches(${text}, ${regex}) THEN ${value} END`;
  });
}
