// Writes CSV and TSV so that Riffle, which guesses at delimiters, headers and blank rows, reads the same rows back.
import { duckdbString } from '../../core/quote.ts';
import { type Field, isArray, type SqlType } from '../../core/types.ts';
import { separated } from '../../embedded/line.ts';
import { textSql } from '../../embedded/values.ts';
import { DELIMITERS, looksTyped, quotesMeanNull } from '../../tables/index.ts';
import type { Encoding, FormatOptions } from './formats.ts';

export const RAW_LINES = "FORMAT csv, HEADER false, QUOTE '', ESCAPE ''";

/** Both JavaScript and DuckDB read this pattern. */
const FORMULA = '^(\\s*[-=+@]|[\\t\\r])';

export function delimited(
  columns: readonly Field[],
  delimiter: string,
  { header = true, spreadsheet }: FormatOptions,
): Encoding {
  const textOf = (value: string, type: SqlType) =>
    spreadsheet && type === 'string' ? `regexp_replace(${value}, '${FORMULA}', '''\\1')` : textSql(value, type);
  const cells = columns.map(({ type }, i) => textOf(`c${i}`, type));
  const names = columns.map(({ name }) => (spreadsheet ? name.replace(new RegExp(FORMULA), "'$1") : name));
  // These would be taken for the delimiter if they cut the rows as evenly.
  const rivals = columns.length === 1 ? DELIMITERS : DELIMITERS.slice(0, DELIMITERS.indexOf(delimiter));
  const marks = ['"', '\r', '\n', delimiter];
  const quoted = names.map((name) =>
    looksTyped(name) || [...marks, ...rivals].some((mark) => name.includes(mark))
      ? `"${name.replaceAll('"', '""')}"`
      : name,
  );
  // DuckDB's own header would rename the second of two columns with one name.
  const start = `${spreadsheet ? '\uFEFF' : ''}${header ? `${quoted.join(delimiter)}\n` : ''}`;
  const frame = `DELIMITER '${delimiter}'${start && `, PREFIX ${duckdbString(start)}, SUFFIX '\n'`}`;
  const isAlone = columns.length === 1;
  // A line of spaces and tabs is blank, so there spaces count for nothing.
  const isEmpty = isAlone || delimiter === '\t' ? isSpaces : (text: string) => `${text} = ''`;
  if (columns.some(({ type }) => type !== 'string')) {
    const selectList = withoutBlankRows(cells, columns, delimiter).join(', ');
    const fieldOf = (value: string, type: SqlType) => {
      const text = textOf(value, type);
      // DuckDB's writer also quotes for `#`.
      return type === 'string' || isArray(type) ? quotedText(text, [...marks, '#'], `${text} = ''`) : text;
    };
    const fields = columns.map(({ type }, column) => [{ column, sql: (value: string) => fieldOf(value, type) }]);
    const lines = { line: separated(fields, delimiter), options: `${RAW_LINES}, ${frame}` };
    return { selectList, options: `FORMAT csv, HEADER false, ${frame}`, lines, whenEmpty: start };
  }
  const special = [...new Set(isAlone && header ? [...marks, ...rivals] : marks)];
  // This quotes more than DuckDB would: text that repeats its column's name, and spaces that would make a blank line.
  const fields = cells.map((cell, i) =>
    quotedText(cell, special, isEmpty(cell), `${cell} = ${duckdbString(names[i] ?? '')}`),
  );
  return { selectList: fields.join(', '), options: `${RAW_LINES}, ${frame}`, whenEmpty: start };
}

/** The comparison spares most values the pattern. */
const isSpaces = (text: string) => `${text} < '!' AND regexp_full_match(${text}, '[\\x00- ]*')`;

/** Bare delimiters are a blank row, so a row of NULLs gets a `""` where that too means NULL. */
function withoutBlankRows(cells: readonly string[], columns: readonly Field[], delimiter: string): readonly string[] {
  const at = columns.findIndex(({ type }) => quotesMeanNull(type));
  if (at < 0) return cells;
  const isBlank = columns.map(({ type }, i) =>
    type === 'string' && delimiter === '\t' ? `(c${i} IS NULL OR ${isSpaces(`c${i}`)})` : `c${i} IS NULL`,
  );
  return cells.with(at, `CASE WHEN c${at} IS NOT NULL THEN ${cells[at]} WHEN ${isBlank.join(' AND ')} THEN '' END`);
}

/** The text, in quotes if it has one of `marks` or one of `conditions` holds. */
function quotedText(text: string, marks: readonly string[], ...conditions: readonly string[]): string {
  const reasons = [...conditions, ...marks.map((mark) => `contains(${text}, ${duckdbString(mark)})`)];
  return `CASE WHEN ${reasons.join(' OR ')} THEN '"' || replace(${text}, '"', '""') || '"' ELSE ${text} END`;
}
