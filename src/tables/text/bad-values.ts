import { isNumeric, type SqlType } from '../../core/types.ts';
import type { Fault, FieldReading } from '../../plan/table-source.ts';
import { setOption, shown, skipHint } from '../faults.ts';
import { fitsType, trimSpaces } from '../values/fit.ts';
import type { DescribedColumn } from '../values/profile.ts';
import type { TextRow } from './rows.ts';

/** Makes the function that says what is wrong with a row. Inferred columns fit their values already. */
export function problemFinder(table: string, columns: readonly DescribedColumn[]): (row: TextRow) => Fault | undefined {
  const checks = columns.flatMap((column, i) => {
    const { type, reading } = column;
    const needsCheck = !reading.partition && !reading.inferred && (reading.required || type !== 'string');
    return needsCheck ? [{ i, check: valueChecker(table, column) }] : [];
  });
  return (row) => {
    if (row.problem) return row.problem;
    for (const { i, check } of checks) {
      const problem = check(row.cells[i]);
      if (problem) return problem;
    }
    return undefined;
  };
}

export function valueChecker(table: string, { name, type, reading }: DescribedColumn) {
  const fits = fitsType(type, reading);
  return (cell: string | null | undefined): Fault | undefined => {
    const text = typeof cell === 'string' && type !== 'string' ? trimSpaces(cell) || null : (cell ?? null);
    if (text === null) {
      return reading.required
        ? { code: 'bad-row', message: `Column ${name} has no value.`, hint: skipHint(table) }
        : undefined;
    }
    if (fits(text)) return undefined;
    const format = reading.pattern ? ` in the format ${reading.pattern}` : '';
    const message = `${shown(text)} in column ${name} is not a valid ${type}${format}.`;
    return { code: 'bad-value', message, hint: `${remedy(table, name, type, reading, text)} ${skipHint(table)}` };
  };
}

function remedy(table: string, column: string, type: SqlType, { required }: FieldReading, text: string): string {
  if (!required && /^(\\N|#?N\/?A|null|none|nil|-)$/i.test(text)) {
    return `If it means NULL, use ${setOption(table, 'nullMarker', text)}.`;
  }
  if (type === 'date' || type === 'timestamp') {
    const example = type === 'date' ? 'dd.MM.yyyy' : 'dd.MM.yyyy HH:mm:ss';
    return `If it is only spelled another way, give the pattern, as in ${setOption(table, `${type}Format`, example)}.`;
  }
  if (isNumeric(type) && /^[-+\d.]+,\d+$/.test(text)) {
    return `If the comma is a decimal separator, use ${setOption(table, 'decimalSeparator', ',')}.`;
  }
  if (isNumeric(type) && /^[-+]?\d{1,3}(\.\d{3})+$/.test(text)) {
    return `If the point separates thousands, use ${setOption(table, 'decimalSeparator', ',')}.`;
  }
  const wider = isNumeric(type) && Number.isFinite(Number(text)) ? 'double' : 'string';
  return `If it is right, change the column's type, as in ${setOption(table, `types.${column}`, wider)}.`;
}

/** Puts a row's place in front of its problem. */
export const located = (path: string, line: number, problem: Fault): Fault => ({
  ...problem,
  message: `${path}${line > 0 ? `:${line}` : ''}: ${problem.message}`,
});
