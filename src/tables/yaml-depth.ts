import { Lexer, Parser } from 'yaml';

export const MAX_YAML_DEPTH = 50;

/** Building a document recurses, and V8 can abort rather than throw when that uses up the stack. */
export function isTooDeep(text: string): boolean {
  const parser = new Parser();
  for (const lexeme of new Lexer().lex(text)) {
    Array.from(parser.next(lexeme));
    if (parser.stack.length > MAX_YAML_DEPTH) return true;
  }
  return false;
}
