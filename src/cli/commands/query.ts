import { Command } from 'commander';
import { InputError } from '../../core/errors.ts';
import { addEngineOption, addOutputOptions, addSettingsOptions, example } from '../options.ts';
import { printRows } from '../output.ts';
import { addStatementOptions, type StatementFlags, withStatement } from '../statement.ts';

export const command = new Command('query').description('run a query on one engine and print its rows');
addStatementOptions(command);
addEngineOption(command, 'the engine (default: duckdb)');
addOutputOptions(command);
addSettingsOptions(command);
example(
  command,
  'riffle query "SELECT occupation, count(*) FROM users GROUP BY occupation" --data demo/data',
  'riffle query -f daily.sql --param day=2024-03-01 --table sales=exports/sales --engine hadoop -o daily.parquet',
);

command.action(async (sql: string | undefined, flags: StatementFlags) => {
  if ((flags.engine?.length ?? 0) > 1) {
    throw new InputError({
      code: 'usage',
      message: '"riffle query" runs on one engine.',
      hint: 'Use "riffle compare" for several.',
    });
  }
  await withStatement(sql, flags, printRows);
});
