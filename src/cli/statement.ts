import type { Command } from 'commander';
import { InputError } from '../core/errors.ts';
import { checkDestination, type ParameterValue, readTextFile, type Statement } from '../index.ts';
import { pairs } from './options.ts';

export type ParameterFlags = Readonly<{ param?: ReturnType<typeof pairs> }>;
export type StatementFlags = ParameterFlags & Readonly<{ file?: string; output?: string }>;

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

export async function statementFrom(sql: string | undefined, flags: StatementFlags): Promise<Statement> {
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
