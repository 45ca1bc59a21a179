import { present } from '../../core/errors.ts';
import type { Table } from '../../plan/table.ts';
import type { TableFile } from '../../plan/table-source.ts';
import { columnsOf } from '../description.ts';
import { textOf } from '../files/contents.ts';
import { Storage } from '../files/storage.ts';
import { problemFinder } from './bad-values.ts';
import { CsvRows } from './csv-rows.ts';
import { JsonColumns, JsonRows } from './json-rows.ts';
import { rowsOf, type TextRow } from './rows.ts';

/** Every row of one file of a table that has been described, in batches, with the bad ones marked. */
export async function* reread(table: Table, file: TableFile, signal: AbortSignal): AsyncGenerator<TextRow[]> {
  const { options, cluster } = table.source;
  const reading = { name: table.name, options: present(options, 'options'), storage: new Storage(cluster, signal) };
  const columns = columnsOf(table);
  const specs = columns.map(({ name, reading: { key } }) => ({ name, key }));
  const reader = file.csv
    ? new CsvRows(file.path, file.csv, reading)
    : new JsonRows(file.path, new JsonColumns(specs, false), reading);
  const problemOf = problemFinder(table.name, file.badRows ? columns : []);
  for await (const rows of rowsOf(reader, textOf(file, reading))) {
    yield rows.map((row) => ({ ...row, problem: problemOf(row) }));
  }
}
