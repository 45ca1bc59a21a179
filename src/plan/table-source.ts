import type { ErrorDetails } from '../core/errors.ts';
import type { Settings, TableOptions } from '../core/settings.ts';

/** An input error that is kept until a query reads the file or column that has it. */
export type Fault = Omit<ErrorDetails, 'cause'>;

/** How a column's values are found and spelled. */
export type FieldReading = Readonly<{
  /** The column's name in a JSON object, a Parquet file or a `key=value` folder name. */
  key: string;
  /** The values come from folder names. */
  partition?: boolean;
  /** The file holds values of the column's type, not text. */
  typed?: boolean;
  required?: boolean;
  /** The type was inferred, so a value that the type would change, such as `007`, does not fit it. */
  inferred?: boolean;
  /** Every value seen is spelled so that a bare CAST reads it. */
  plain?: boolean;
  /** In JSON, no value was seen in quotes. */
  bare?: boolean;
  /** No value was seen, so the type is string only for want of a better one. */
  unseen?: boolean;
  /** No NULL was seen. */
  dense?: boolean;
  /** About how many different values there are, if few enough for a sample to tell. */
  distinct?: number;
  /** The values seen, commonest first, if they are so few that there may well be no others. */
  values?: readonly string[];
  /** The length of the longest value seen, if all are plain digits. */
  digits?: number;
  /** No value was seen twice. */
  unique?: boolean;
  decimalComma?: boolean;
  /** Numbers have thousands separators. */
  grouped?: boolean;
  /** Doubles with more than 15 digits were seen. */
  longDoubles?: boolean;
  /** A Spark datetime pattern; without it, dates and times are ISO 8601. */
  pattern?: string;
  /** Why Spark's reader would give other values. */
  notForSpark?: string;
  fault?: Fault;
}>;

export type CsvDialect = Readonly<{
  delimiter: string;
  /** Empty when quotes are ordinary text. */
  quote: string;
  /** Stands before a quote inside quotes: the quote itself, or a backslash. */
  escape: string;
  /** A space follows every delimiter. */
  padded: boolean;
}>;

export type CsvLayout = CsvDialect &
  Readonly<{
    /** Lines above the first row: titles and the header. */
    leadingLines: number;
    /** Fields in a row. Those from `usedWidth` on are left by a trailing delimiter, and are empty. */
    width: number;
    usedWidth: number;
    /** For each column of the table that the file holds, its place in a row. */
    positions: readonly (number | undefined)[];
    /** The header's text, which files that were joined end to end repeat. */
    header?: string;
    headerCells?: readonly (string | null)[];
    /** The sample had no quote, and the file may well have none. DuckDB is to stop at one, not to join lines. */
    quoteUnseen?: boolean;
    /** The rows hold nothing that would mislead DuckDB's reader in a column of integers. */
    plainIntegers?: boolean;
    /** The line of a row of units under the header. */
    unitsLine?: number;
    nullMarker?: string;
    /** The places of times such as `201307051051`, which a spreadsheet takes for numbers and may respell. */
    digitTimes?: readonly number[];
    /** Every line is known to be empty or a row of `width` fields; if `unquoted`, without a quote or a second header. */
    regular?: 'quoted' | 'unquoted';
    /** The whole file is known to be ASCII. */
    ascii?: boolean;
    /** Whether there are rows of bare delimiters; unknown if only a sample was read and had none. */
    blankRows?: boolean;
  }>;

/** One file of a table, and how to read it. */
export type TableFile = Readonly<{
  /** An absolute local path, or an `hdfs://` address. */
  path: string;
  bytes: number;
  format: 'csv' | 'jsonl' | 'parquet';
  gzip: boolean;
  /** Changes whenever the file does. Missing if the file changed too recently to promise that. */
  stamp?: string;
  /** The values in the `key=value` folders above the file, by lower-case key. */
  partition?: Readonly<Record<string, string | null>>;
  csv?: CsvLayout;
  /** Every row is known to be good, so readers need not check values. */
  checked?: boolean;
  /** Why no engine can read the file in place. */
  irregular?: string;
  /** Why the file cannot be read a line at a time, as Hadoop and Spark read. */
  unsplittable?: string;
  /** Some lines need larger buffers than usual. */
  longLines?: boolean;
  /** How many rows are skipped as bad. */
  badRows?: number;
  fault?: Fault;
}>;

/** Where a table's rows are. Plain data, so that it can be sent to a task. */
export type TableSource = Readonly<{
  files: readonly TableFile[];
  /** One for each column of the table. Our own Parquet copies have none: they hold the columns as they are. */
  fields?: readonly FieldReading[];
  /** What the user said of the table. */
  options?: TableOptions;
  /** How to reach HDFS, for a table that is there. */
  cluster?: Pick<Settings, 'hadoop' | 'pathconfig'>;
}>;
