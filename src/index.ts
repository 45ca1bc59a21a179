export {
  EngineError,
  type ErrorReport,
  InputError,
  InternalError,
  QueryError,
  RiffleError,
  type Span,
} from './core/errors.ts';
export type * from './core/report.ts';
export { ENGINE_NAMES, type EngineName, type PathConfig, type Settings, type TableOptions } from './core/settings.ts';
export type { Cell, Field, Row, SqlType } from './core/types.ts';
export { engineNamed } from './engines/registry.ts';
export { functionNames } from './functions/index.ts';
export * from './jobs/duplicates/index.ts';
export { RANK_STEPS, type RankStep, rankStatement, type UsageSource } from './jobs/rank/statements.ts';
export type { ServiceName, ServiceStatus, Services } from './services/manage.ts';
export { openServices } from './services/open.ts';
export type { EngineStatus } from './session/compare.ts';
export { DEMO } from './session/demo.ts';
export { FORMATS, type Format, type FormatOptions, formatOfPath } from './session/output/formats.ts';
export { saveText } from './session/output/save-text.ts';
export { writeTo } from './session/output/stream.ts';
export { cellText, formatTable, printable } from './session/output/text-table.ts';
export type { ParameterValue } from './session/parameters.ts';
export type { Result } from './session/result.ts';
export {
  type CompareOptions,
  type Comparison,
  type QueryOptions,
  Riffle,
  type WriteOptions,
  type Written,
} from './session/riffle.ts';
export type { RunOptions } from './session/run.ts';
export { loadSettings, mergeSettings, parseSettings, parseSize } from './session/settings/index.ts';
export type { Statement } from './session/statement.ts';
export type { TableInfo, TablesOptions } from './session/tables.ts';
export { readTextFile } from './session/text-file.ts';
export type { FileVerdict, VerifyOptions } from './session/verify/index.ts';
export { cacheUsage, checkDestination, checkDistinct, clearCache } from './tables/index.ts';
