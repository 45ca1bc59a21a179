import { isHdfs } from '../core/addresses.ts';
import { sparkName } from '../core/quote.ts';
import { isInteger } from '../core/types.ts';
import { aliasOf } from '../plan/expr.ts';
import type { Scan } from '../plan/plan.ts';
import type { CsvLayout, TableFile } from '../plan/table-source.ts';
import { isDeclaredInteger } from './plain-integers.ts';
import { csvText, fieldNames, groupFiles, jsonKeys, type ReadColumn, readColumnsOf, rowCondition } from './sql/rows.ts';
import { SPARK, type Syntax } from './sql/syntax.ts';
import { checkedSql, convertSql, type Shortcut } from './sql/values.ts';
import { digitTimeParts, isDigitTimePattern } from './values/datetimes.ts';

/** `spark.read.format(format).schema(schema).options(options).load(paths).filter(where).selectExpr(cut).selectExpr(select)`. */
export type SparkRead = Readonly<{
  format: 'csv' | 'json' | 'parquet' | 'text';
  paths: readonly string[];
  /** Changes whenever a file does, if that can be promised. */
  stamp?: string;
  schema?: string;
  options: Readonly<Record<string, string>>;
  where?: string;
  cut?: string;
  select: readonly string[];
}>;

/** Up to this size, planning a long check costs Spark more than it would cost us to read the table at an odd spelling. */
const BRIEF_BYTES = 2 ** 22;
/** Up to this size, planning any check of an integer costs more than Spark's slow CSV parser does. */
const PARSED_BYTES = 2 ** 20;

/** Spark trims spaces several times faster than all white space. In a text table, the rest counts as a rare spelling. */
const TRIMMING_SPACES: Syntax = { ...SPARK, trim: (value) => `trim(${value})` };

/** The reads whose union is the scan. Text is read as strings, since Spark's own parsers forgive too much. */
export function sparkReads(scan: Scan): SparkRead[] {
  const columns = readColumnsOf(scan);
  const keys = columns.flatMap(({ reading }) => (reading.partition ? reading.key : []));
  const groups = groupFiles(scan.table.source.files, ({ partition, csv }) => [
    keys.map((key) => partition?.[key]),
    isCutByHand(scan, csv) && csv.header,
  ]);
  return groups.map((files) => ({
    ...readerOf(scan, files[0]),
    paths: files.map(({ path }) => (isHdfs(path) ? path : `file:${path}`).replace(/[\\*?[\]{}]/g, '\\$&')),
    stamp: files.every(({ stamp }) => stamp) ? files.map(({ stamp }) => stamp).join() : undefined,
    where: isCutByHand(scan, files[0].csv) ? isRow(files[0].csv) : rowCondition(scan, files[0], SPARK),
    cut: isCutByHand(scan, files[0].csv) ? splitSql(scan, files[0].csv) : undefined,
    select: columns.map((column) => `${valueSql(scan, files[0], column)} AS ${aliasOf(column.column)}`),
  }));
}

/** Cutting a line with string functions is about twice as fast as Spark's CSV parser. */
function isCutByHand(scan: Scan, csv: CsvLayout | undefined): csv is CsvLayout & { regular: 'unquoted' } {
  const isParsed = parsesIntegers(scan, csv) && readColumnsOf(scan).some(isDeclaredInteger);
  return csv?.regular === 'unquoted' && csv.width === csv.usedWidth && !isParsed;
}

/** Spark's CSV parser takes nothing but a sign and digits for an integer, though digits of any script. */
const parsesIntegers = ({ table }: Scan, csv: CsvLayout | undefined) =>
  csv?.regular === 'unquoted' && csv.ascii && csv.nullMarker === undefined && table.bytes <= PARSED_BYTES;

/** The fields up to the last one that is read. Spark would copy a deterministic split into every filter above it. */
function splitSql({ columns }: Scan, { delimiter, positions }: CsvLayout): string {
  const last = Math.max(0, ...columns.flatMap(({ field }) => positions[field] ?? []));
  const split = `split(value, ${SPARK.string(delimiter.replace(/[^\w\s]/, '\\$&'))}, ${last + 2})`;
  return `if(spark_partition_id() >= 0, ${split}, NULL) AS fields`;
}

const isRow = ({ header }: CsvLayout) => `value <> ''${header ? ` AND value <> ${SPARK.string(header)}` : ''}`;

function storedText(scan: Scan, { csv }: TableFile, { type, reading, field }: ReadColumn): string {
  if (!csv) return sparkName(reading.key);
  if (!isCutByHand(scan, csv)) return csvText(csv, field, SPARK);
  // For other types, an empty text is NULL anyway.
  return csvText(csv, field, SPARK, (at) => (type === 'string' ? `nullif(fields[${at}], '')` : `fields[${at}]`));
}

function isReadAsNumber(scan: Scan, { format, checked, csv }: TableFile, column: ReadColumn) {
  if (csv) return parsesIntegers(scan, csv) && isDeclaredInteger(column);
  const { type, reading } = column;
  // Spark's JSON reader takes nothing but an integer for these types, and is slow to give a number as text.
  return format === 'jsonl' && !checked && reading.bare && reading.plain && (type === 'int' || type === 'bigint');
}

function readerOf(scan: Scan, file: TableFile): Pick<SparkRead, 'format' | 'schema' | 'options'> {
  const { format, csv, checked } = file;
  if (format === 'parquet') return { format, options: {} };
  if (isCutByHand(scan, csv)) return { format: 'text', options: {} };
  const numbers = readColumnsOf(scan).filter((column) => isReadAsNumber(scan, file, column));
  if (csv) {
    const typeAt = (at: number) => numbers.find(({ field }) => csv.positions[field] === at)?.type ?? 'string';
    const schema = fieldNames(csv).map((name, at) => `${name} ${typeAt(at)}`);
    return { format: 'csv', schema: schema.join(', '), options: csvOptions(csv, checked) };
  }
  const options = { mode: 'FAILFAST', allowSingleQuotes: 'false' };
  const typeOf = (key: string) => numbers.find(({ reading }) => reading.key === key)?.type ?? 'string';
  const fields = jsonKeys(scan).map((key) => `${sparkName(key)} ${typeOf(key)}`);
  return { format: 'json', schema: fields.join(', '), options };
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

function valueSql(scan: Scan, file: TableFile, given: ReadColumn): string {
  const { table } = scan;
  const column = isReadAsNumber(scan, file, given) ? { ...given, reading: { ...given.reading, typed: true } } : given;
  const { type, reading } = column;
  if (reading.partition) {
    const text = file.partition?.[reading.key] ?? null;
    return text === null ? SPARK.cast('NULL', type) : convertSql(SPARK.string(text), column, SPARK);
  }
  const stored = storedText(scan, file, column);
  const text = file.format === 'parquet' ? SPARK.cast(stored, reading.typed ? type : 'string') : stored;
  if (file.checked) return convertSql(text, column, SPARK);
  // Spark replaces bytes that are not UTF-8, and only a local file has been searched for them.
  const suspect = isHdfs(file.path) && file.format !== 'parquet' ? { part: '\ufffd' } : undefined;
  const isBrief = table.bytes <= BRIEF_BYTES && file.format !== 'parquet' && isInteger(type) && reading.plain;
  return checkedSql(text, column, {
    table: table.name,
    syntax: file.format === 'parquet' ? SPARK : TRIMMING_SPACES,
    shortcuts: shortcutsFor(text, column),
    suspect,
    isBrief,
  });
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
  if (!isDigitTimePattern(pattern)) return [];
  const number = SPARK.tryCast(text, 'bigint');
  const part = digitTimeParts(number, pattern, 'DIV');
  const isDigits = `${number} >= ${10 ** (pattern.length - 1)}L AND octet_length(${text}) = ${pattern.length}`;
  const isDay = `${part('MM')} BETWEEN 1 AND 12 AND ${part('dd')} BETWEEN 1 AND 28`;
  const day = `unix_date(make_date(${['yyyy', 'MM', 'dd'].map((token) => SPARK.cast(part(token), 'int')).join(', ')}))`;
  const when = `${isDigits} AND ${isDay} AND ${part('HH')} < 24 AND ${part('mm')} < 60 AND ${part('ss')} < 60`;
  return [
    { when, value: `timestamp_seconds(${day} * 86400L + ${part('HH')} * 3600 + ${part('mm')} * 60 + ${part('ss')})` },
  ];
}
