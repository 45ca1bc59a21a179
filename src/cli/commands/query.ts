import { Command } from 'commander';
import { InputError } from '../../core/errors.ts';
import { addEngineOption, addOutputOptions, addSettingsOptions, example, type JobFlags } from '../options.ts';
import { printRows } from '../output.ts';
import { withRiffle } from '../run.ts';
import { addStatementOptions, type StatementFlags, statementFrom } from '../statement.ts';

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

command.action(async (sql: string | undefined, flags: JobFlags & StatementFlags) => {
  if ((flags.engine?.length ?? 0) > 1) {
    throw new InputError({
      code: 'usage',
      message: '"riffle query" runs on one engine.',
      hint: 'Use "riffle compare" for several.',
    });
  }
  const statement = await statementFrom(sql, flags);
  await withRiffle(flags, (riffle, run) => printRows(riffle, statement, flags, run));
});
