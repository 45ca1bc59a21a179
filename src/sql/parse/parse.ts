import { type QueryError, type Span, spellingHint } from '../../core/errors.ts';
import { syntaxError, unsupported } from '../errors.ts';
import { checkLimit } from '../limits.ts';
import type { ObjectName, Query } from './ast.ts';
import { loadParser, runParser } from './library.ts';
import { type Piece, respell } from './respell.ts';
import { SAVED_TREES } from './saved-trees.ts';
import { keyword, type Token, tokenize } from './tokens.ts';

const KEYWORDS = 'SELECT FROM WHERE GROUP HAVING ORDER LIMIT JOIN INNER LEFT RIGHT UNION WITH DISTINCT BETWEEN'.split(
  ' ',
);

const OTHER_STATEMENTS = [
  [/^(INSERT|CREATE)$/, 'Keep only its SELECT; -o FILE saves the result.'],
  [/^(SET|USE|ADD)$/, 'Remove it: there are no databases, and engine settings go in --hadoop-conf or --spark-conf.'],
  [/^FROM$/, 'Put SELECT before FROM.'],
] as const;

/** Compiles the parts of the parser that `sql` needs, so that a caller can overlap that with other start-up work. */
export const prepareToParse = (sql: string): Promise<unknown> => parse(sql).catch(() => {});

/** Parses one query. Positions in the tree refer to `sql`, and `tableNames` lists every name read as a table. */
export async function parse(sql: string): Promise<{ query: Query; tableNames: string[] }> {
  const saved = SAVED_TREES.get(sql);
  if (saved) return JSON.parse(saved);
  checkLimit('characters', sql.length);
  const tokens = tokenize(sql);
  while (keyword(tokens.at(-1)) === ';') tokens.pop();
  checkIsOneQuery(tokens);
  const pieces = respell(tokens);
  // With a piece on each line, the parser's line numbers say which piece it means.
  const lines = pieces.flatMap((piece) => piece.text.split('\n').map(() => piece));
  // A failure to load is not the query's fault.
  await loadParser();
  const [statement] = await runParser(pieces.map(({ text }) => text).join('\n')).catch((error) => {
    throw explainFailure(error, lines);
  });
  const { Query: query } = statement as { Query?: Query };
  if (!query) throw unsupported('This statement', tokens[0]?.span);
  return { query, tableNames: restore(query, lines) };
}

function checkIsOneQuery(tokens: readonly Token[]): void {
  const [first] = tokens;
  if (!first) throw syntaxError('The query is empty.', { line: 1, column: 1, length: 1 }, 'Try SELECT * FROM a table.');
  if (!/^(SELECT|WITH|VALUES|\()$/.test(keyword(first))) {
    const hint =
      OTHER_STATEMENTS.find(([words]) => words.test(keyword(first)))?.[1] ??
      misspelling([first]) ??
      'Riffle runs queries, which start with SELECT, WITH or VALUES.';
    throw unsupported(`A statement that starts with "${first.text}"`, first.span, hint);
  }
  const semicolon = tokens.find((token) => keyword(token) === ';');
  if (semicolon) throw unsupported('More than one statement', semicolon.span, 'Run one query at a time.');
}

function misspelling(tokens: readonly Token[]): string | undefined {
  return tokens
    .filter((token) => token.kind === 'word' && token.text.length > 3 && !KEYWORDS.includes(keyword(token)))
    .map(({ text }) => spellingHint(text, KEYWORDS, ''))
    .find((hint) => hint.startsWith('Did you mean'));
}

const QUOTES = 'Quotes make a string; put a name in `backticks`.';
const unexpected = ({ text, span }: Token, hint: string) =>
  syntaxError(`Syntax error at "${text.slice(0, 40)}".`, span, hint);

function explainFailure(error: unknown, lines: readonly Piece[]): QueryError {
  const said = typeof error === 'string' ? error : String((error as { message?: string }).message);
  if (error instanceof Error || said.includes('recursion limit')) checkLimit('nested expressions', Infinity);
  const line = Number(/Line: (\d+), Column: \d+$/.exec(said)?.[1] ?? 0);
  const token = lines[line - 1]?.token;
  const expected = /Expected:? (.{1,80}?),? found/s
    .exec(said)?.[1]
    ?.replace('end of statement', 'the end of the query');
  const nearby = lines.slice(Math.max(0, (line || lines.length) - 2), line || undefined).map((piece) => piece.token);
  const hint = misspelling(nearby) ?? (expected ? `Expected ${expected} here.` : 'docs/sql.md lists what Riffle runs.');
  if (token) return unexpected(token, token.kind === 'string' && expected?.includes('identifier') ? QUOTES : hint);
  const last = (lines.at(-1) as Piece).token.span;
  if (!said.includes('EOF'))
    return syntaxError(`Syntax error: ${said.replace('sql parser error: ', '').slice(0, 200)}.`, last, hint);
  return syntaxError('The query ends too early.', { ...last, column: last.column + last.length, length: 1 }, hint);
}

type RawNode = { span?: { start: { line: number } } | Span; value?: unknown; Table?: { name?: ObjectName } };

/** Puts the query's own positions and literals back into the tree, and collects its table names. */
function restore(query: Query, lines: readonly Piece[]): string[] {
  const tableNames: string[] = [];
  const pending = [query as RawNode];
  for (const node of pending) {
    for (const [key, child] of Object.entries(node)) {
      if (key !== 'span' && typeof child === 'object' && child !== null) pending.push(child as RawNode);
    }
    if (node.Table?.name) tableNames.push(node.Table.name.map((part) => part.Identifier.value).join('.'));
    if (!node.span || !('start' in node.span)) continue;
    const piece = lines[node.span.start.line - 1];
    node.span = piece?.token.span;
    if (!piece?.value || !('value' in node)) continue;
    if (typeof node.value === 'string') throw unexpected(piece.token, QUOTES);
    node.value = piece.value;
  }
  return tableNames;
}
