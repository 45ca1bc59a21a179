import { type Binary, type Expr, open } from '../parse/ast.ts';

/** The parser's binary operators: the function that each calls, and how tightly it binds in Spark. */
const OPERATORS: Readonly<Record<string, readonly [name: string, precedence: number]>> = {
  Multiply: ['*', 8],
  Divide: ['/', 8],
  Modulo: ['%', 8],
  MyIntegerDivide: ['div', 8],
  Plus: ['+', 7],
  Minus: ['-', 7],
  StringConcat: ['||', 7],
  BitwiseAnd: ['&', 6],
  BitwiseXor: ['^', 5],
  BitwiseOr: ['|', 4],
  Eq: ['=', 3],
  NotEq: ['<>', 3],
  Lt: ['<', 3],
  LtEq: ['<=', 3],
  Gt: ['>', 3],
  GtEq: ['>=', 3],
  Spaceship: ['<=>', 3],
  And: ['and', 2],
  Or: ['or', 1],
};
const ASSOCIATIVE = new Set(['and', 'or', '||']);

/** `name` is undefined for an operator that Spark lacks. */
export type Operation = Readonly<{ name: string | undefined; op: string; operands: (Expr | Operation)[] }>;

export const isOperation = (node: Expr | Operation): node is Operation =>
  typeof node === 'object' && 'operands' in node;

/** Regroups a run of operators by Spark's precedence. The parser binds `||` like `*`, and `~` too loosely. */
export function regroup(root: Binary): Operation {
  const operands: (Expr | Operation)[] = [];
  const waiting: string[] = [];
  const precedence = (op: string) => OPERATORS[op]?.[1] ?? 0;
  const reduce = () => {
    const op = waiting.pop() as string;
    const [left, right] = operands.splice(-2) as [Expr | Operation, Expr | Operation];
    const name = OPERATORS[op]?.[0];
    if (isOperation(left) && left.op === op && ASSOCIATIVE.has(name ?? '')) {
      left.operands.push(right);
      operands.push(left);
    } else operands.push({ name, op, operands: [left, right] });
  };
  const pending: (Expr | { operator: string })[] = [root.right, { operator: root.op }, root.left];
  for (let next = pending.pop(); next; next = pending.pop()) {
    if (typeof next === 'object' && 'operator' in next) {
      while (waiting.length > 0 && precedence(waiting.at(-1) as string) >= precedence(next.operator)) reduce();
      waiting.push(next.operator);
      continue;
    }
    const binary = asBinary(next);
    if (binary) pending.push(binary.right, { operator: binary.op }, binary.left);
    else operands.push(next);
  }
  while (waiting.length > 0) reduce();
  return operands[0] as Operation;
}

/** Sees `~(a * b)`, where the query has no parentheses, as `(~a) * b`. */
export function asBinary(node: Expr): Binary | undefined {
  const { tag, body } = open(node);
  if (tag === 'BinaryOp') return body;
  const inner = tag === 'UnaryOp' && body.op !== 'Not' ? asBinary(body.expr) : undefined;
  return inner && { ...inner, left: { UnaryOp: { ...body, expr: inner.left } } as unknown as Expr };
}
