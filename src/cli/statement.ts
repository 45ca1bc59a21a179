import type { Command } from 'commander';
import { InputError } from '../core/errors.ts';
import { checkDestination, type ParameterValue, readTextFile, type Statement } from '../index.ts';
import { checkSetTables, type JobFlags, pairs } from './options.ts';
import type { runJob } from './output.ts';
import { withRiffle } from './run.ts';

export type ParameterFlags = Readonly<{ param?: ReturnType<typeof pairs> }>;
export type StatementFlags = JobFlags & ParameterFlags & Readonly<{ file?: string }>;

export const addParameterOption = (command: Command) =>
  command.option(
    '-p, --param <name=value>',
    'text for the marker :name; name:=value gives a number, true, false or null',
    pairs,
  );

export const addStatementOptions = (command: Command) =>
  addParameterOption(
    command
      .argument('[sql]', 'the query')
      .option('-f, --file <file>', 'read the query from a file, or - for standard input'),
  );

/** Has `print` run the query that the command line gives. */
export async function withStatement(
  sql: string | undefined,
  flags: StatementFlags,
  print: typeof runJob,
): Promise<void> {
  const statement = await statementFrom(sql, flags);
  await withRiffle(flags, async (riffle, run) => {
    await checkSetTables(riffle, flags);
    await print(riffle, statement, flags, run);
  });
}

async function statementFrom(sql: string | undefined, flags: StatementFlags): Promise<Statement> {
  const { file, output } = flags;
  const parameters = parametersFrom(flags);
  if (sql !== undefined && file === undefined) return { sql, parameters };
  if (sql === undefined && file !== undefined) {
    if (output && file !== '-') await checkDestination(output, [file]);
    return {
      sql: await (file === '-' ? readTextFile('standard input', process.stdin) : readTextFile(file)),
      parameters,
    };
  }
  throw new InputError({
    code: 'usage',
    message: sql === undefined ? 'There is no query.' : 'There are two queries.',
    hint: 'Give either the SQL, in quotes, or -f FILE.',
  });
}

export const parametersFrom = ({ param = [] }: ParameterFlags): Record<string, ParameterValue> =>
  Object.fromEntries(
    param.map(([name, text]) => (name.endsWith(':') ? [name.slice(0, -1), typedValue(name, text)] : [name, text])),
  );

function typedValue(name: string, text: string): ParameterValue {
  if (/^-?\d+$/.test(text) && !Number.isSafeInteger(Number(text))) return BigInt(text);
  if (/^(true|false|null|-?(0|[1-9]\d*)(\.\d+)?(e[-+]?\d+)?)$/i.test(text)) return JSON.parse(text.toLowerCase());
  const hint = `For text, leave out the colon: --param ${name.slice(0, -1)}=${text}.`;
  throw new InputError({
    code: 'bad-parameter',
    message: `--param ${name}= takes a number, true, false or null, not "${text}".`,
    hint,
  });
}
