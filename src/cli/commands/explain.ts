import { Command } from 'commander';
import { addEngineOption, addPageOptions, addSettingsOptions, example } from '../options.ts';
import { printExplanation } from '../output.ts';
import { addStatementOptions, type StatementFlags, withStatement } from '../statement.ts';

export const command = new Command('explain').description(
  "show a query's plan, map/reduce jobs and Spark code, without running it",
);
addStatementOptions(command);
addEngineOption(command, 'show only these engines');
addPageOptions(command);
addSettingsOptions(command);
example(
  command,
  'riffle explain "SELECT * FROM users INNER JOIN zipcodes USING (zipcode) WHERE age > 60" --data demo/data',
);

command.action((sql: string | undefined, flags: StatementFlags) => withStatement(sql, flags, printExplanation));
