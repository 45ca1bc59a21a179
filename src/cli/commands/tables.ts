import { Command } from 'commander';
import { InputError } from '../../core/errors.ts';
import { formatTable, printable, type TableInfo } from '../../index.ts';
import { exitStatusOf } from '../failure.ts';
import {
  addPageOptions,
  addSettingsOptions,
  checkSetTables,
  example,
  type OutputFlags,
  type SettingsFlags,
  wholeNumber,
} from '../options.ts';
import { checkOutput, printPage } from '../output.ts';
import { errorText } from '../render/error.ts';
import { byteSize, counted, indent, type Paint } from '../render/style.ts';
import { withRiffle } from '../run.ts';

export const command = new Command('tables')
  .description("show each table's columns, types and first rows as they will be read")
  .argument('[names...]', 'only these tables')
  .option('--rows <n>', 'first rows to show', wholeNumber(0), 5);
addPageOptions(command);
addSettingsOptions(command);
example(
  command,
  'riffle tables --data demo/data',
  'riffle tables --table users=u.user --set users.delimiter=pipe --set users.header=false',
);

command.action((names: string[], flags: SettingsFlags & OutputFlags & Readonly<{ rows: number }>) =>
  withRiffle(flags, async (riffle, run) => {
    await checkSetTables(riffle, flags);
    await checkOutput(riffle, flags);
    const tables = await riffle.tables({ ...run, names: names.length > 0 ? names : undefined, rows: flags.rows });
    if (tables.length === 0) {
      throw new InputError({
        code: 'no-tables',
        message: 'There are no tables.',
        hint: 'Add --data DIR or --table NAME=PATH.',
      });
    }
    process.exitCode = Math.max(...tables.map(({ error }) => (error ? exitStatusOf(error) : 0)));
    await printPage(riffle, tables, flags, async (paint) =>
      (await Promise.all(tables.map((table) => tableText(table, paint)))).join('\n'),
    );
  }),
);

async function tableText({ name, columns, rows, files, bytes, estimatedRows, error }: TableInfo, paint: Paint) {
  const size =
    files > 0
      ? paint('dim', `  ${counted(files, 'file')}, ${byteSize(bytes)}, about ${counted(estimatedRows, 'row')}`)
      : '';
  const types = columns.map(({ type }) => type);
  const preview = columns.length > 0 ? await formatTable(columns, [types, ...rows]) : '';
  // The types were drawn as a row, so that they line up; they belong above the rule.
  const body = preview.replace(
    /^(.*\n)(.*\n)(.*)\n/,
    (_, header, rule, line) => `${header}${paint('dim', line)}\n${rule}`,
  );
  return `${paint('bold', printable(name))}${size}\n${indent(body + (error ? errorText(error) : ''))}`;
}
