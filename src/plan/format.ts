import { aliasOf, type Column, conjuncts, type Expr, sameExpr } from './expr.ts';
import type { Measure, Plan, Query, SortKey, WindowCall } from './plan.ts';
import { inputsOf } from './walk.ts';

const INFIX = /^([^a-z~]+|and|or|div)$/;
const list = (items: readonly string[]) => items.join(', ');
const names = (columns: readonly Column[]) => list(columns.map(aliasOf));
const order = (keys: readonly SortKey[]) =>
  list(
    keys.map(
      ({ column, descending, nullsFirst }) =>
        `${aliasOf(column)}${descending ? ' desc' : ''}${nullsFirst === descending ? ` nulls ${nullsFirst ? 'first' : 'last'}` : ''}`,
    ),
  );

function formatExpr(expr: Expr): string {
  if (expr.kind === 'column') return aliasOf(expr);
  if (expr.kind === 'literal')
    return expr.value !== null && expr.type === 'string' ? JSON.stringify(expr.value) : String(expr.value);
  const args = expr.args.map(formatExpr);
  if (INFIX.test(expr.name) && args.length > 1) return `(${args.join(` ${expr.name} `)})`;
  return `${expr.name}(${list(args)}${expr.name.endsWith('cast') ? ` as ${expr.type}` : ''})`;
}

function formatCall(call: Measure | WindowCall): string {
  const { column, name, args, distinct, filter }: Measure = call;
  return `${aliasOf(column)} = ${name}(${distinct ? 'distinct ' : ''}${list(args.map(formatExpr))})${filter ? ` where ${formatExpr(filter)}` : ''}`;
}

/** The parts of a line; those with no text are left out. */
function describe(plan: Plan): readonly (readonly [label: string, text: string])[] {
  switch (plan.kind) {
    case 'scan':
      return [
        ['', plan.table.name],
        ['columns', names(plan.columns.map(({ column }) => column))],
      ];
    case 'values':
      return [
        ['', names(plan.columns)],
        ['rows', String(plan.rows.length)],
      ];
    case 'filter':
      return [['', conjuncts(plan.predicate).map(formatExpr).join(' and ')]];
    case 'project':
      return [
        [
          '',
          list(
            plan.items.map(({ column, expr }) =>
              sameExpr(column, expr) ? aliasOf(column) : `${aliasOf(column)} = ${formatExpr(expr)}`,
            ),
          ),
        ],
      ];
    case 'aggregate':
      return [
        ['', list(plan.measures.map(formatCall))],
        ['by', names(plan.keys)],
      ];
    case 'join': {
      const keys = plan.keys.map(
        ({ left, right, nullSafe }) => `${aliasOf(left)} ${nullSafe ? '<=>' : '='} ${aliasOf(right)}`,
      );
      return [
        ['', plan.type],
        ['on', list(keys)],
        ['where', conjuncts(plan.condition).map(formatExpr).join(' and ')],
      ];
    }
    case 'union':
      return [['', names(plan.columns)]];
    case 'window':
      return [
        ['', list(plan.calls.map(formatCall))],
        ['partition by', names(plan.partitionBy)],
        ['order by', order(plan.orderBy)],
      ];
    case 'explode':
      return [['', `${aliasOf(plan.column)} in ${formatExpr(plan.array)}${plan.outer ? ' or null' : ''}`]];
    case 'sort':
      return [
        ['by', order(plan.keys)],
        ['limit', String(plan.limit ?? '')],
        ['offset', String(plan.offset || '')],
      ];
  }
}

function lines(plan: Plan, indent: string): string[] {
  const parts = describe(plan).flatMap(([label, text]) => (text ? [`${label} ${text}`.trim()] : []));
  return [
    `${indent}${[plan.kind, ...parts].join(' ')}`,
    ...inputsOf(plan).flatMap((input) => lines(input, `${indent}  `)),
  ];
}

/** The plan for people to read: one operator a line, with its inputs indented beneath it. */
export const formatPlan = ({ plan, outputs }: Query) =>
  [`result ${names(outputs.map(({ column }) => column))}`, ...lines(plan, '  ')].join('\n');
