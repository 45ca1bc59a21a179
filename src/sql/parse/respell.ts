import type { Span } from '../../core/errors.ts';
import { unsupported } from '../errors.ts';
import { checkLimit } from '../limits.ts';
import type { Value } from './ast.ts';
import { readInterval } from './intervals.ts';
import { keyword, type Token } from './tokens.ts';

/** Text for the parser, and the token of the query that it stands for. */
export type Piece = Readonly<{ text: string; token: Token; value?: Value }>;

const SPELLINGS = new Map([
  ['INNERJOIN', 'INNER JOIN'],
  ['GROUPBY', 'GROUP BY'],
  ['!', 'NOT'],
]);
/** Calls with keywords between their arguments. They become ordinary calls. */
const SEPARATORS = new Map([
  ['SUBSTRING', ['FROM', 'FOR']],
  ['SUBSTR', ['FROM', 'FOR']],
  ['OVERLAY', ['PLACING', 'FROM', 'FOR']],
  ['POSITION', ['IN']],
  ['TRIM', ['FROM']],
  ['EXTRACT', ['FROM']],
  ['CEIL', []],
  ['FLOOR', []],
]);
const TRIMS = new Map([
  ['BOTH', 'trim'],
  ['LEADING', 'ltrim'],
  ['TRAILING', 'rtrim'],
]);
/** Each of these makes the parser's tree one level deeper, which its own recursion limit does not notice. */
const CHAINS =
  /^(?:[^\w(),:][^\w]*|::|XOR|DIV|IS|IN|NOT|[IR]?LIKE|REGEXP|BETWEEN|AT|COLLATE|OPERATOR|PIVOT|UNPIVOT|:.*)$/;
const SET_OPERATORS = /^(?:UNION|EXCEPT|INTERSECT|MINUS)$/;

/** `chain` counts operators since the last comma, and `connectives` the ANDs and ORs among them. */
type Level = { separators: readonly string[]; outerChain: number; chain: number; connectives: number };

/**
 * Rewrites Spark's spellings into ones that the parser library reads rightly, and refuses input that would exhaust
 * its stack. A literal that it would misread travels beside the text, as the piece's `value`.
 */
export function respell(tokens: readonly Token[]): Piece[] {
  const pieces: Piece[] = [];
  const outer: Level[] = [];
  let level: Level = { separators: [], outerChain: 0, chain: 0, connectives: 0 };
  let separators: readonly string[] = [];
  let bareValues = false;

  for (let i = 0; i < tokens.length; i++) {
    const token = tokens[i] as Token;
    const [before, word, after] = [keyword(tokens[i - 1]), keyword(token), keyword(tokens[i + 1])];
    const emit = (text: string, value?: Value) => pieces.push({ text, token, value });
    const emitValue = (value: Value) => emit("''", value);
    const interval = word === 'INTERVAL' && before !== '.' ? readInterval(tokens, i) : undefined;

    if (word === '(' || word === '[' || word === 'CASE') {
      outer.push(level);
      level = { separators, outerChain: level.outerChain + level.chain, chain: 0, connectives: 0 };
      separators = [];
      checkLimit('nested parentheses', outer.length, () => token.span);
    } else if (word === ')' || word === ']' || word === 'END') level = outer.pop() ?? level;
    else if (word === ',' || word === 'WHEN') level.chain = level.connectives = 0;
    if (SET_OPERATORS.test(word)) level.outerChain++;
    else if (word === 'AND' || word === 'OR') level.chain = ++level.connectives;
    else if (word !== ']' && CHAINS.test(word)) level.chain++;
    checkLimit('chained operators', level.outerChain + level.chain, () => token.span);

    // `VALUES 1, -2` becomes `VALUES (1), (-2)`.
    const opensRow: boolean =
      (before === 'VALUES' || (bareValues && before === ',')) && startsLiteral(token, tokens[i + 1]);
    if (opensRow) emit('(');
    bareValues = opensRow || (bareValues && (word === ',' || before === '-'));

    if (interval) {
      // The parentheses keep a window frame from reading the stand-in as an interval's text.
      emit('(');
      emitValue({ Interval: interval.value });
      emit(')');
      i = interval.end - 1;
    } else if (token.kind === 'string') {
      let { text } = token;
      while (tokens[i + 1]?.kind === 'string') text += tokens[++i]?.text;
      emitValue({ Text: text });
    } else if (token.kind === 'number' && /[a-z]$/i.test(token.text)) emitValue({ Number: [token.text] });
    else if (token.kind === 'word' && token.text.startsWith(':')) emitValue({ Parameter: token.text.slice(1) });
    else if (token.kind === 'word' && (before === '.' || /^\d|\P{ASCII}/u.test(word))) emit(`\`${token.text}\``);
    else if (word === 'X' && touches(token.span, tokens[i + 1])) throw unsupported('A binary literal', token.span);
    else if (word === 'GROUPING__ID') emit('grouping_id()');
    else if (word === 'LIMIT' && tokens[i + 1]?.kind === 'number' && keyword(tokens[i + 2]) === ',') {
      throw unsupported('LIMIT with a comma', token.span, 'Write LIMIT count OFFSET skipped.');
    } else if (word.startsWith('<<')) throw unsupported('The << operator', token.span, 'Use shiftleft(x, n).');
    else if (after === '(' && SEPARATORS.has(word)) {
      const trim = word === 'TRIM' ? TRIMS.get(keyword(tokens[i + 2])) : undefined;
      emit(`\`${trim ?? word}\``);
      separators = SEPARATORS.get(word) ?? [];
    } else if (before === '(' && keyword(tokens[i - 2]) === 'TRIM' && TRIMS.has(word)) i += after === 'FROM' ? 1 : 0;
    else if (before === '(' && keyword(tokens[i - 2]) === 'EXTRACT' && after === 'FROM')
      emitValue({ Text: token.text });
    else if (level.separators.includes(word) && before !== 'DISTINCT') emit(',');
    else if (/^(IGNORE|RESPECT)$/.test(word) && after === 'NULLS' && keyword(tokens[i + 2]) === ')') {
      emit(`) ${word} NULLS`);
      level = outer.pop() ?? level;
      i += 2;
    } else emit((after !== '.' && SPELLINGS.get(word)) || token.text);

    if (bareValues && word !== ',' && word !== '-') emit(')');
  }
  return pieces;
}

const startsLiteral = (token: Token, next: Token | undefined) =>
  token.kind === 'number' ||
  token.kind === 'string' ||
  /^(NULL|TRUE|FALSE)$/.test(keyword(token)) ||
  (keyword(token) === '-' && next?.kind === 'number');

const touches = (span: Span, next: Token | undefined) =>
  next?.kind === 'string' && next.span.line === span.line && next.span.column === span.column + span.length;
