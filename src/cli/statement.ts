import type { Command } from 'commander';
import { InputError } from '../core/errors.ts';
import { type Parameter, readTextFile, type Statement } from '../index.ts';
import { pairs } from './options.ts';

export type ParameterFlags = Readonly<{ param?: ReturnType<typeof pairs> }>;
export type StatementFlags = ParameterFlags & Readonly<{ file?: string }>;

export const addParameterOption = (command: Command) =>
  command.option('-p, --param <name=value>', 'text for the marker :name, or name:type=value, as in n:int=5 (repeatable)', pairs);

export const addStatementOptions = (command: Command) =>
  addParameterOption(command.argument('[sql]', 'the query').option('-f, --file <file>', 'read the query from a file, or - for standard input'));

export async function statementFrom(sql: string | undefined, flags: StatementFlags): Promise<Statement> {
  const { file } = flags;
  const parameters = parametersFrom(flags);
  if (sql !== undefined && file === undefined) return { sql, parameters };
  if (sql === undefined && file !== undefined) {
    return { sql: await (file === '-' ? readTextFile('standard input', process.stdin) : readTextFile(file)), parameters };
  }
  throw new InputError({
    code: 'usage',
    message: sql === undefined ? 'There is no query.' : 'There are two queries.',
    hint: 'Give either the SQL, in quotes, or -f FILE.',
  });
}

export const parametersFrom = ({ param = [] }: ParameterFlags): Record<string, Parameter> =>
  Object.fromEntries(
    param.map(([key, value]) => {
      const [name, type] = key.replace(/^:/, '').split(':');
      return [name, type === undefined ? value : { type, value }];
    }),
  );
