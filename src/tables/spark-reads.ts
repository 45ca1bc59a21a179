import { sparkName } from '../core/quote.ts';
import { isInteger } from '../core/types.ts';
import { aliasOf } from '../plan/expr.ts';
import type { Scan } from '../plan/plan.ts';
import type { CsvLayout, TableFile } from '../plan/table-source.ts';
import { isRemote } from './files/storage.ts';
import { csvText, fieldNames, groupFiles, jsonKeys, type ReadColumn, readColumnsOf, rowCondition } from './sql/rows.ts';
import { SPARK } from './sql/syntax.ts';
import { checkedSql, convertSql, type Shortcut } from './sql/values.ts';

/** `spark.read.format(format).schema(schema).options(options).load(paths).filter(where).selectExpr(select)`. */
export type SparkRead = Readonly<{
  format: 'csv' | 'json' | 'parquet';
  paths: readonly string[];
  schema?: string;
  options: Readonly<Record<string, string>>;
  where?: string;
  select: readonly string[];
}>;

/** The reads whose union is the scan. Text is read as strings, since Spark's own parsers forgive too much. */
export function sparkReads(scan: Scan): SparkRead[] {
  const columns = readColumnsOf(scan);
  const keys = columns.flatMap(({ reading }) => (reading.partition ? reading.key : []));
  const groups = groupFiles(scan.table.source.files, ({ partition }) => keys.map((key) => partition?.[key]));
  return groups.map((files) => ({
    ...readerOf(scan, files[0]),
    paths: files.map(({ path }) => (isRemote(path) ? path : `file:${path}`).replace(/[\\*?[\]{}]/g, '\\$&')),
    where: rowCondition(scan, files[0], SPARK),
    select: columns.map((column) => `${valueSql(scan, files[0], column)} AS ${aliasOf(column.column)}`),
  }));
}

function readerOf(scan: Scan, { format, csv, checked }: TableFile): Pick<SparkRead, 'format' | 'schema' | 'options'> {
  const strings = (names: readonly string[]) => names.map((name) => `${name} string`).join(', ');
  if (format === 'parquet') return { format, options: {} };
  if (csv) return { format: 'csv', schema: strings(fieldNames(csv)), options: csvOptions(csv, checked) };
  const options = { mode: 'FAILFAST', allowSingleQuotes: 'false' };
  return { format: 'json', schema: strings(jsonKeys(scan).map(sparkName)), options };
}

function csvOptions({ delimiter, quote, leadingLines }: CsvLayout, checked = false): Record<string, string> {
  return {
    header: String(leadingLines > 0),
    sep: delimiter,
    quote,
    escape: quote,
    // With a marker that text does not hold, an unquoted empty field is NULL and `""` is not.
    nullValue: '\0',
    mode: 'FAILFAST',
    // Spark counts a row's fields only if it splits them all.
    ...(!checked && { columnPruning: 'false' }),
  };
}

function valueSql({ table }: Scan, file: TableFile, column: ReadColumn): string {
  const { type, reading, field } = column;
  if (reading.partition) {
    const text = file.partition?.[reading.key] ?? null;
    return text === null ? SPARK.cast('NULL', type) : convertSql(SPARK.string(text), column, SPARK);
  }
  const stored = file.csv ? csvText(file.csv, field, SPARK) : sparkName(reading.key);
  const text = file.format === 'parquet' ? SPARK.cast(stored, reading.typed ? type : 'string') : stored;
  if (file.checked) return convertSql(text, column, SPARK);
  // Spark replaces bytes that are not UTF-8, and only a local file has been searched for them.
  const suspect = isRemote(file.path) && file.format !== 'parquet' ? '\ufffd' : undefined;
  return checkedSql(text, column, { table: table.name, syntax: SPARK, shortcuts: shortcutsFor(text, column), suspect });
}

function shortcutsFor(text: string, { type, reading }: ReadColumn): Shortcut[] {
  if (!isInteger(type) || reading.typed) return [];
  const value = SPARK.tryCast(text, type);
  return [{ when: reading.inferred ? `${SPARK.cast(value, 'string')} = ${text}` : `${value} IS NOT NULL`, value }];
}
