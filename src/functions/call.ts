import type { SqlType } from '../core/types.ts';
import type { Expr, NewColumn } from '../plan/expr.ts';
import type { Measure } from '../plan/plan.ts';
import { type Aggregate, asArguments, type Rewriter, type Scalar } from './definition.ts';
import { typeMismatch, unsupported } from './faults.ts';
import { callSql, operand } from './print.ts';
import { aggregateOf, aggregates, scalars } from './registry.ts';
import { applySignature, checkArity } from './signature.ts';
import { unknownFunction } from './unknown.ts';

export type BoundCall = Readonly<{ name: string; args: readonly Expr[]; type: SqlType }>;

function bind(definition: Scalar | Aggregate, given: readonly Expr[]): BoundCall {
  const cast = asArguments(applySignature(definition, given));
  const args = definition.coerce?.(cast) ?? cast;
  const { name, returns } = definition;
  return { name, args, type: typeof returns === 'string' ? returns : returns(asArguments(args)) };
}

/** Stands in for arguments while a call is printed only to hear its refusals, before any job starts. */
const placeholders = (args: readonly Expr[]) => args.map((arg) => ({ ...operand(arg, 'x'), canFail: () => false }));

/** Checks a call's types and adds Spark's implicit casts. Give one `now` to all calls of a query. */
export function callFunction(name: string, given: readonly Expr[], now = new Date()): Expr {
  const definition = scalars.get(name);
  if (!definition) throw unknownFunction(name);
  checkArity(definition, given.length);
  const rewriter: Rewriter = { call: (other, ...args) => callFunction(other, args, now), now };
  if ('means' in definition) return definition.means(asArguments(applySignature(definition, given)), rewriter);
  const overloaded = definition.overload?.(asArguments(given), rewriter);
  if (overloaded) return overloaded;
  const call = { kind: 'call', ...bind(definition, given) } as const;
  callSql(call, placeholders(call.args));
  return call;
}

export function callWindow(name: string, given: readonly Expr[]): BoundCall {
  const definition = aggregates.get(name);
  if (!definition) throw unknownFunction(name);
  checkArity(definition, given.length);
  const call = bind(definition, given);
  definition.duckdb(asArguments(placeholders(call.args)), () => 'x', call.type);
  return call;
}

export function callAggregate(name: string, given: readonly Expr[], { distinct = false } = {}): BoundCall {
  if (aggregates.get(name)?.windowOnly) throw typeMismatch(`${name} needs an OVER clause.`);
  if (distinct && aggregates.get(name)?.refusesDistinct) throw unsupported(`DISTINCT in ${name}`);
  return callWindow(name, given);
}

export type SplitMeasure = Readonly<{ partials: Measure[]; merges: Measure[]; finish: Expr }>;

/** Cuts an aggregate into `partials` over some of the rows, `merges` over those, and a `finish` of the merges. */
export function splitMeasure(measure: Measure, newColumn: NewColumn): SplitMeasure | undefined {
  const { split } = aggregateOf(measure.name);
  if (!split || measure.distinct) return undefined;
  const partials: Measure[] = [];
  const merges: Measure[] = [];
  const adder =
    (measures: Measure[], filter?: Expr) =>
    (name: string, ...args: Expr[]) => {
      const { type, ...call } = callAggregate(name, args);
      const column = newColumn(name, type);
      measures.push({ ...call, column, ...(filter && { filter }) });
      return column;
    };
  const finish = split(asArguments(measure.args), {
    partial: adder(partials, measure.filter),
    merge: adder(merges),
    call: (name, ...args) => callFunction(name, args),
    type: measure.column.type,
  });
  return { partials, merges, finish };
}
