import { isHdfs } from '../core/addresses.ts';
import { sparkName } from '../core/quote.ts';
import { isInteger } from '../core/types.ts';
import { aliasOf } from '../plan/expr.ts';
import type { Scan } from '../plan/plan.ts';
import type { CsvLayout, TableFile } from '../plan/table-source.ts';
import { csvText, fieldNames, groupFiles, jsonKeys, type ReadColumn, readColumnsOf, rowCondition } from './sql/rows.ts';
import { SPARK } from './sql/syntax.ts';
import { checkedSql, convertSql, type Shortcut } from './sql/values.ts';

/** `spark.read.format(format).schema(schema).options(options).load(paths).filter(where).selectExpr(select)`. */
export type SparkRead = Readonly<{
  format: 'csv' | 'json' | 'parquet' | 'text';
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
  const groups = groupFiles(scan.table.source.files, ({ partition, csv }) => [
    keys.map((key) => partition?.[key]),
    isCutByHand(csv) && csv.header,
  ]);
  return groups.map((files) => ({
    ...readerOf(scan, files[0]),
    paths: files.map(({ path }) => (isHdfs(path) ? path : `file:${path}`).replace(/[\\*?[\]{}]/g, '\\$&')),
    where: isCutByHand(files[0].csv) ? isRow(files[0].csv) : rowCondition(scan, files[0], SPARK),
    select: columns.map((column) => `${valueSql(scan, files[0], column)} AS ${aliasOf(column.column)}`),
  }));
}

/** Each field is found from the start of its line, so past this many, Spark's CSV parser is the faster. */
const MAX_WIDTH_CUT_BY_HAND = 6;

function isCutByHand(csv: CsvLayout | undefined): csv is CsvLayout & { regular: 'unquoted' } {
  return csv?.regular === 'unquoted' && csv.width === csv.usedWidth && csv.width <= MAX_WIDTH_CUT_BY_HAND;
}

const isRow = ({ header }: CsvLayout) => `value <> ''${header ? ` AND value <> ${SPARK.string(header)}` : ''}`;

function cutField({ delimiter, width }: CsvLayout, position: number): string {
  const upTo = (text: string, count: number) => `substring_index(${text}, ${SPARK.string(delimiter)}, ${count})`;
  const fromEnd = width - position;
  if (position === 0 || fromEnd === 1) return upTo('value', position === 0 ? 1 : -1);
  return position < fromEnd ? upTo(upTo('value', position + 1), -1) : upTo(upTo('value', -fromEnd), 1);
}

function storedText({ csv }: TableFile, { type, reading, field }: ReadColumn): string {
  if (!csv) return sparkName(reading.key);
  if (!isCutByHand(csv)) return csvText(csv, field, SPARK);
  // For other types, an empty text is NULL anyway.
  return csvText(csv, field, SPARK, (at) =>
    type === 'string' ? `nullif(${cutField(csv, at)}, '')` : cutField(csv, at),
  );
}

function readerOf(scan: Scan, { format, csv, checked }: TableFile): Pick<SparkRead, 'format' | 'schema' | 'options'> {
  const strings = (names: readonly string[]) => names.map((name) => `${name} string`).join(', ');
  if (format === 'parquet') return { format, options: {} };
  if (isCutByHand(csv)) return { format: 'text', options: {} };
  if (csv) return { format: 'csv', schema: strings(fieldNames(csv)), options: csvOptions(csv, checked) };
  const options = { mode: 'FAILFAST', allowSingleQuotes: 'false' };
  return { format: 'json', schema: strings(jsonKeys(scan).map(sparkName)), options };
}

function csvOptions({ delimiter, quote, leadingLines, regular }: CsvLayout, checked = false): Record<string, string> {
  return {
    header: String(leadingLines > 0),
    sep: delimiter,
    quote,
    escape: quote,
    // With a marker that text does not hold, an unquoted empty field is NULL and `""` is not.
    nullValue: '\0',
    mode: 'FAILFAST',
    // Spark counts a row's fields only if it splits them all.
    ...(!checked && !regular && { columnPruning: 'false' }),
  };
}

function valueSql({ table }: Scan, file: TableFile, column: ReadColumn): string {
  const { type, reading } = column;
  if (reading.partition) {
    const text = file.partition?.[reading.key] ?? null;
    return text === null ? SPARK.cast('NULL', type) : convertSql(SPARK.string(text), column, SPARK);
  }
  const stored = storedText(file, column);
  const text = file.format === 'parquet' ? SPARK.cast(stored, reading.typed ? type : 'string') : stored;
  if (file.checked) return convertSql(text, column, SPARK);
  // Spark replaces bytes that are not UTF-8, and only a local file has been searched for them.
  const suspect = isHdfs(file.path) && file.format !== 'parquet' ? { part: '\ufffd' } : undefined;
  return checkedSql(text, column, { table: table.name, syntax: SPARK, shortcuts: shortcutsFor(text, column), suspect });
}

function shortcutsFor(text: string, { type, reading }: ReadColumn): Shortcut[] {
  if (reading.typed) return [];
  if (type === 'timestamp' && reading.pattern) return digitsShortcut(text, reading.pattern);
  if (!isInteger(type)) return [];
  const value = SPARK.tryCast(text, type);
  return [{ when: reading.inferred ? `${SPARK.cast(value, 'string')} = ${text}` : undefined, value }];
}

/** Spark's datetime parser is slow, and a time such as `201307051051` is one integer. Late days take the long way. */
function digitsShortcut(text: string, pattern: string): Shortcut[] {
  if (!/^yyyyMMddHHmm(ss)?$/.test(pattern)) return [];
  const number = SPARK.tryCast(text, 'bigint');
  const part = (token: string) => {
    const unit = 10 ** (pattern.length - pattern.indexOf(token) - token.length);
    return pattern.includes(token) ? `${number} DIV ${unit}L % ${10 ** token.length}` : '0';
  };
  const isDigits = `${number} >= ${10 ** (pattern.length - 1)}L AND octet_length(${text}) = ${pattern.length}`;
  const isDay = `${part('MM')} BETWEEN 1 AND 12 AND ${part('dd')} BETWEEN 1 AND 28`;
  const day = `unix_date(make_date(${['yyyy', 'MM', 'dd'].map((token) => SPARK.cast(part(token), 'int')).join(', ')}))`;
  const when = `${isDigits} AND ${isDay} AND ${part('HH')} < 24 AND ${part('mm')} < 60 AND ${part('ss')} < 60`;
  return [
    { when, value: `timestamp_seconds(${day} * 86400L + ${part('HH')} * 3600 + ${part('mm')} * 60 + ${part('ss')})` },
  ];
}
