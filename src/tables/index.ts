export { cacheUsage, clearCache } from './cache-folder.ts';
export { openCatalog } from './catalog.ts';
export { scanOfAll } from './description.ts';
export { checkAgainstTables, checkDestination, checkDistinct } from './destination.ts';
export { explainError, mayBeRevised, TableRevised } from './explain-error.ts';
export { type PrepareOptions, prepareScans } from './prepare.ts';
export { leadingLines, type Split, scanSql, splitSql } from './read-sql.ts';
export { type SparkRead, sparkReads } from './spark-reads.ts';
export { type Reader, stageFor, stageQuery } from './stage.ts';
