export { callAggregate, callFunction, callWindow, splitMeasure } from './call.ts';
export { castTo } from './casts/cast.ts';
export { commonType } from './coercion.ts';
export type { Dialect } from './definition.ts';
export { duckdbType } from './duckdb.ts';
export { exprSql, measureSql, sortKeySql, windowSql } from './print.ts';
export { canFail, dependsOnRowOrder, emptyValue, isNullPropagating } from './properties.ts';
export { functionKind, functionNames } from './registry.ts';
