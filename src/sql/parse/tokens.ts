import type { Span } from '../../core/errors.ts';
import { syntaxError, unsupported } from '../errors.ts';

/** `text` is as written, except that a string's is its decoded value. */
export type Token = Readonly<{ kind: 'word' | 'name' | 'number' | 'string' | 'symbol'; text: string; span: Span }>;

const WORD = String.raw`[\p{L}\p{M}\p{N}_]`;
const PATTERNS = {
  space: String.raw`\s+|--[^\r\n]*`,
  comment: String.raw`/\*`,
  string: String.raw`[rR]'[^']*'|[rR]"[^"]*"|'[^'\\]*(?:(?:\\[^]|'')[^'\\]*)*'|"[^"\\]*(?:(?:\\[^]|"")[^"\\]*)*"`,
  name: '(?:`[^`]*`)+',
  number: String.raw`(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?(?:[bB][dD]|[lLsSyYdDfF])?(?!${WORD})`,
  word: `:?${WORD}+`,
  symbol: String.raw`<=>|<>|[<>=!]=|<<|>>>?|\|\||::|->|=>|[^]`,
};
const KINDS = Object.keys(PATTERNS) as (keyof typeof PATTERNS)[];
const TOKEN = new RegExp(
  Object.values(PATTERNS)
    .map((pattern) => `(${pattern})`)
    .join('|'),
  'uy',
);

/** Hive and Spark substitute these even inside quotes, so reading one as text would give a silently different answer. */
const VARIABLE = /\$\{[^\s{}]+\}/;

/** Splits a query by Spark's lexical rules, which the parser library follows only in part. Drops comments. */
export function tokenize(sql: string): Token[] {
  const tokens: Token[] = [];
  let [offset, line, column] = [0, 1, 1];
  while (offset < sql.length) {
    TOKEN.lastIndex = offset;
    const groups = TOKEN.exec(sql) ?? [];
    const kind = KINDS.find((_, i) => groups[i + 1] !== undefined) ?? 'symbol';
    const text = kind === 'comment' ? blockComment(sql, offset, { line, column, length: 2 }) : (groups[0] ?? '');
    const lines = text.split('\n');
    const span = { line, column, length: Math.max(1, [...(lines[0] ?? '')].length) };
    if (kind === 'symbol' && /['"`]/.test(text)) {
      throw syntaxError(`This ${text} is never closed.`, span, `End the quoted text with another ${text}.`);
    }
    if (kind === 'string' ? VARIABLE.test(text) : sql.startsWith('${', offset)) {
      throw unsupported('A Hive or Spark variable', span, 'Write :name, without quotes, and pass it as a parameter.');
    }
    if (kind !== 'space' && kind !== 'comment')
      tokens.push({ kind, text: kind === 'string' ? decode(text) : text, span });
    offset += text.length;
    line += lines.length - 1;
    column = (lines.length > 1 ? 1 : column) + [...(lines.at(-1) ?? '')].length;
  }
  return tokens;
}

/** Spark's block comments nest. */
function blockComment(sql: string, start: number, span: Span): string {
  const marks = /\/\*|\*\//g;
  marks.lastIndex = start;
  let depth = 0;
  for (let mark = marks.exec(sql); mark; mark = marks.exec(sql)) {
    depth += mark[0] === '/*' ? 1 : -1;
    if (depth === 0) return sql.slice(start, marks.lastIndex);
  }
  throw syntaxError('This comment is never closed.', span, 'End it with */.');
}

// LIKE needs to see `\%` and `\_`, so Spark keeps their backslash.
const ESCAPES: Readonly<Record<string, string>> = {
  0: '\0',
  b: '\b',
  n: '\n',
  r: '\r',
  t: '\t',
  Z: '\x1a',
  '%': '\\%',
  _: '\\_',
};

function decode(quoted: string): string {
  if (/^r/i.test(quoted)) return quoted.slice(2, -1);
  const special = new RegExp(
    String.raw`${quoted[0]}{2}|\\(?:u[\da-fA-F]{4}|U00(?:0[\da-fA-F]|10)[\da-fA-F]{4}|[01][0-7]{2}|[^])`,
    'gu',
  );
  const text = quoted.slice(1, -1).replace(special, (match) => {
    const body = match.slice(1);
    if (body.length < 3) return ESCAPES[body] ?? body;
    return String.fromCodePoint(/^u/i.test(body) ? Number.parseInt(body.slice(1), 16) : Number.parseInt(body, 8));
  });
  // Java encodes half a surrogate pair as a question mark.
  return text.replace(/\p{Surrogate}/gu, '?');
}

/** The token in capitals if it is a keyword or symbol, so that quoted text never matches one. */
export const keyword = (token: Token | undefined) =>
  token?.kind === 'word' || token?.kind === 'symbol' ? token.text.toUpperCase() : '';
