import { InputError } from '../../core/errors.ts';

/** One way to write a date or a timestamp. */
export type DateSpelling = Readonly<{
  /** A regular expression that means the same to JavaScript, DuckDB and Spark. */
  grammar: string;
  /** For DuckDB's `strptime`: one for each choice of optional parts. */
  formats: readonly string[];
  /** Whether the text matches, and names a day that exists. */
  fits: (text: string) => boolean;
}>;

const MONTHS = 'january february march april may june july august september october november december'.split(' ');
export const anyCase = (word: string) => word.replace(/[a-z]/g, (letter) => `[${letter}${letter.toUpperCase()}]`);
const anyOf = (words: readonly string[]) => words.map(anyCase).join('|');

const [HOUR, SIXTY, OFFSET] = ['[01]?[0-9]|2[0-3]', '[0-5][0-9]', '[+-](?:0[0-9]|1[0-7])'];

/** Spark's pattern letters, with the text that each takes and its `strptime` code. */
const PARTS: Readonly<Record<string, readonly [grammar: string, format: string]>> = {
  yyyy: ['[0-9]{4}', '%Y'],
  yy: ['[0-9]{2}', '%y'],
  M: ['0?[1-9]|1[0-2]', '%m'],
  MM: ['0[1-9]|1[0-2]', '%m'],
  MMM: [anyOf(MONTHS.map((month) => month.slice(0, 3))), '%b'],
  MMMM: [anyOf(MONTHS), '%B'],
  d: ['0?[1-9]|[12][0-9]|3[01]', '%d'],
  dd: ['0[1-9]|[12][0-9]|3[01]', '%d'],
  H: [HOUR, '%H'],
  HH: ['[01][0-9]|2[0-3]', '%H'],
  h: ['0?[1-9]|1[0-2]', '%I'],
  hh: ['0[1-9]|1[0-2]', '%I'],
  m: ['[0-5]?[0-9]', '%M'],
  mm: [SIXTY, '%M'],
  s: ['[0-5]?[0-9]', '%S'],
  ss: [SIXTY, '%S'],
  a: [anyOf(['am', 'pm']), '%p'],
  Z: [`${OFFSET}${SIXTY}`, '%z'],
  XXX: [`${OFFSET}:${SIXTY}`, '%z'],
  ...Object.fromEntries([1, 2, 3, 4, 5, 6].map((digits) => ['S'.repeat(digits), [`[0-9]{1,${digits}}`, '%f']])),
};

const ISO_DAY = `([0-9]{4})-(${PARTS.M?.[0]})-(${PARTS.d?.[0]})`;
const ISO_SECONDS = `:${SIXTY}(?:[.][0-9]{1,6}0{0,3})?(?:Z|${OFFSET}(?::?${SIXTY})?)?`;
const ISO = {
  date: spelling(`${ISO_DAY}(?:[ T]00:00(?::00(?:[.]0{1,6})?)?)?`, [], 'yMd'),
  timestamp: spelling(`${ISO_DAY}(?:[ T](?:${HOUR}):${SIXTY}(?:${ISO_SECONDS})?)?`, [], 'yMd'),
};

/** Spellings that are recognised without being named. Those that swap day and month stand side by side. */
export const DAY_PATTERNS = [
  ...['yyyy/M/d', 'yyyy.M.d', 'd.M.yyyy', 'd/M/yyyy', 'M/d/yyyy', 'd-M-yyyy', 'M-d-yyyy'],
  ...['d MMM yyyy', 'd-MMM-yyyy', 'MMM d, yyyy', 'd MMMM yyyy', 'MMMM d, yyyy'],
];
export const withTime = (day: string) => [`${day}[ H:mm[:ss[.SSSSSS]]]`, `${day} h:mm[:ss] a`];

const compiled = new Map<string, DateSpelling>();

/** The spelling that a Spark datetime pattern describes; without a pattern, ISO 8601. */
export function dateSpelling(type: 'date' | 'timestamp', pattern?: string): DateSpelling {
  if (pattern === undefined) return ISO[type];
  const found = compiled.get(pattern) ?? compile(pattern);
  compiled.set(pattern, found);
  return found;
}

export const tokensOf = (pattern: string): string[] => pattern.match(/([A-Za-z])\1*|'(?:[^']|'')*'|./gs) ?? [];
export const escapeRegExp = (text: string) => text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');

function compile(pattern: string): DateSpelling {
  let [grammar, order, formats] = ['', '', ['']];
  const beforeOptional: string[][] = [];
  for (const token of tokensOf(pattern)) {
    const part = PARTS[token];
    if (token === '[') {
      beforeOptional.push(formats);
      grammar += '(?:';
    } else if (token === ']' && beforeOptional.length > 0 && formats.length < 32) {
      formats = [...formats, ...(beforeOptional.pop() ?? [])];
      grammar += ')?';
    } else if (!part && /^[A-Za-z\]{}#]|^'$/.test(token)) {
      throw unsupported(pattern, `has "${token}", which is not supported`);
    } else {
      const text = token.replace(/^'(.+)'$/s, '$1').replaceAll("''", "'");
      const isDayPart = /^[yMd]/.test(token);
      if (isDayPart) order += token[0];
      grammar += part ? `(${isDayPart ? '' : '?:'}${part[0]})` : escapeRegExp(text);
      formats = formats.map((format) => format + (part?.[1] ?? text.replaceAll('%', '%%')));
    }
  }
  if (beforeOptional.length > 0) throw unsupported(pattern, 'has a "[" without a "]"');
  if (!order.includes('y')) throw unsupported(pattern, 'has no year');
  if (formats.some((format) => format.includes('%I') !== format.includes('%p'))) {
    throw unsupported(pattern, 'needs "h" and "a" together; "H" is the hour of the day');
  }
  return spelling(grammar, formats, order);
}

function unsupported(pattern: string, reason: string): InputError {
  const hint = "Use yyyy yy M MM MMM MMMM d dd H HH h hh m mm s ss S a Z XXX, 'text' and [optional parts].";
  return new InputError({ code: 'bad-date-format', message: `The date format "${pattern}" ${reason}.`, hint });
}

/** `order` names the grammar's groups. The grammar bounds every part, so only the length of the month is left. */
function spelling(grammar: string, formats: readonly string[], order: string): DateSpelling {
  const regex = new RegExp(`^${grammar}$`);
  const [yearAt = 0, monthAt = 0, dayAt = 0] = [...'yMd'].map((letter) => order.indexOf(letter) + 1);
  const fits = (text: string) => {
    const match = regex.exec(text);
    if (!match) return false;
    const day = dayAt ? Number(match[dayAt] ?? 1) : 1;
    if (day <= 28 || !monthAt) return true;
    const name = match[monthAt]?.toLowerCase() ?? '1';
    const month = Number(name) || MONTHS.findIndex((full) => full.startsWith(name)) + 1;
    // Leap years repeat every 400 years, and a year of two digits is one from 2000 on.
    return day <= new Date(Date.UTC(2000 + (Number(match[yearAt]) % 400), month, 0)).getUTCDate();
  };
  return { grammar, formats, fits };
}

/** Whether a time in this pattern is one integer, such as `201307051051`. */
export const isDigitTimePattern = (pattern?: string): pattern is string => /^yyyyMMddHHmm(ss)?$/.test(pattern ?? '');

/** SQL for each part of such a time, given SQL for its `number` and the operator that divides integers. */
export const digitTimeParts = (number: string, pattern: string, divide: string) => (token: string) => {
  const unit = 10 ** (pattern.length - pattern.indexOf(token) - token.length);
  return pattern.includes(token) ? `${number} ${divide} ${unit} % ${10 ** token.length}` : '0';
};
