import { Command } from 'commander';
import { addEngineOption, addPageOptions, addSettingsOptions, example, type JobFlags } from '../options.ts';
import { printExplanation } from '../output.ts';
import { withRiffle } from '../run.ts';
import { addStatementOptions, type StatementFlags, statementFrom } from '../statement.ts';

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

command.action(async (sql: string | undefined, flags: JobFlags & StatementFlags) => {
  const statement = await statementFrom(sql, flags);
  await withRiffle(flags, (riffle, run) => printExplanation(riffle, statement, flags, run));
});
