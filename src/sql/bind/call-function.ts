import { callFunction } from '../../functions/index.ts';
import type { Expr } from '../../plan/expr.ts';

/** `callFunction` with the arguments in a row, for the expressions that the binder writes out itself. */
export const call = (name: string, ...args: Expr[]) => callFunction(name, args);
