export type Properties = Readonly<Record<string, string>>;

/** What fixes the meaning of SQL and the form of results, whatever the server's defaults. Nothing overrides these. */
export const MEANING: Properties = {
  'spark.sql.ansi.enabled': 'true',
  'spark.sql.session.timeZone': 'UTC',
  'spark.sql.caseSensitive': 'false',
  'spark.sql.variable.substitute': 'false',
  'spark.sql.timestampType': 'TIMESTAMP_LTZ',
  'spark.sql.legacy.timeParserPolicy': 'CORRECTED',
  'spark.sql.parser.escapedStringLiterals': 'false',
  'spark.sql.decimalOperations.allowPrecisionLoss': 'true',
  'spark.sql.files.ignoreCorruptFiles': 'false',
  'spark.sql.files.ignoreMissingFiles': 'false',
  'spark.sql.parquet.outputTimestampType': 'TIMESTAMP_MICROS',
  'spark.sql.execution.arrow.compression.codec': 'none',
};

/**
 * Spark gives each session a class loader of its own, so each would compile and warm up all generated code anew.
 * Ours add no classes and can share the server's.
 */
export const SHARED_CLASS_LOADER: Properties = {
  'spark.sql.artifact.isolation.enabled': 'false',
  'spark.sql.artifact.isolation.alwaysApplyClassloader': 'false',
};
