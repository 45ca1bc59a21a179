import { QueryError } from '../core/errors.ts';
import type { SqlType } from '../core/types.ts';
import type { Expr } from '../plan/expr.ts';
import { castTo } from './casts/cast.ts';
import { implicitType, requireCommonType } from './coercion.ts';
import type { Definition, Parameter, Scalar } from './definition.ts';
import { typeMismatch } from './faults.ts';

/** How a call is written, as in `substr(text, start[, length])`. */
export function usageOf({ name, usage, takes }: Definition): string {
  const parameters = Object.keys(takes).map((key, i) => {
    const listed = `${i > 0 ? ', ' : ''}${key.startsWith('...') ? `${key.slice(3)}...` : key.replace('?', '')}`;
    return key.endsWith('?') ? `[${listed}]` : listed;
  });
  return usage ?? `${name}(${parameters.join('')})`;
}

export function checkArity(definition: Definition, count: number): void {
  const keys = Object.keys(definition.takes);
  const least = keys.filter((key) => /^\w+$/.test(key)).length;
  const most = keys.some((key) => key.startsWith('...')) ? Number.POSITIVE_INFINITY : keys.length;
  if (count >= least && count <= most) return;
  const wanted = most === least ? least : Number.isFinite(most) ? `${least} to ${most}` : `at least ${least}`;
  throw new QueryError({
    code: 'wrong-argument-count',
    message: `${definition.name} takes ${wanted} argument${/\b1$/.test(`${wanted}`) ? '' : 's'}, not ${count}.`,
    hint: `Write ${usageOf(definition)}.`,
  });
}

/** Adds the implicit casts that the definition's parameters call for. */
export function applySignature(definition: Definition, args: readonly Expr[]): Expr[] {
  const parameters = Object.values(definition.takes);
  const parameterAt = (i: number) => parameters[Math.min(i, parameters.length - 1)] as Parameter;
  const common = requireCommonType(args.filter((_, i) => parameterAt(i) === 'same').map(({ type }) => type));
  return args.map((arg, i) => {
    const type = parameterAt(i) === 'same' ? common : implicitType(arg.type, parameterAt(i));
    if (type) return castTo(arg, type);
    throw typeMismatch(
      `Argument ${i + 1} of ${definition.name} must be ${parameterAt(i)}, not ${arg.type}.`,
      `Write ${usageOf(definition)}, with a CAST if need be.`,
    );
  });
}

/** For the few functions whose first argument Spark does not cast implicitly. */
export const onlyType =
  (type: SqlType): Scalar['overload'] =>
  ([value]) => {
    if (value.type === type || value.type === 'void') return undefined;
    throw typeMismatch(`This function takes a ${type}, not ${value.type}.`, `Add CAST(... AS ${type.toUpperCase()}).`);
  };
