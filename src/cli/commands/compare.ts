import { Command } from 'commander';
import { addEngineOption, addMaxRowsOption, addOutputOptions, addSettingsOptions, example } from '../options.ts';
import { printReport } from '../output.ts';
import { addStatementOptions, type StatementFlags, withStatement } from '../statement.ts';

export const command = new Command('compare').description(
  'run a query on several engines; show how each worked and whether they agree',
);
addStatementOptions(command);
addEngineOption(command, 'engines, with commas (default: all that are available)');
addMaxRowsOption(addOutputOptions(command));
addSettingsOptions(command);
example(
  command,
  'riffle compare "SELECT movieid, max(rating) FROM rating GROUP BY movieid" --data demo/data',
  'riffle compare -f daily.sql --data warehouse --engine hadoop,spark --format json',
);

command.action((sql: string | undefined, flags: StatementFlags) => withStatement(sql, flags, printReport));
