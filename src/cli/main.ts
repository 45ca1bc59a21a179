import { readFileSync } from 'node:fs';
import { Command, CommanderError } from 'commander';
import { packagePath } from '../core/paths.ts';
import { EXIT, reportFailure } from './failure.ts';
import { example } from './options.ts';

/** Only the command that is asked for is loaded. */
const COMMANDS = new Map<string, () => Promise<{ command: Command }>>([
  ['query', () => import('./commands/query.ts')],
  ['compare', () => import('./commands/compare.ts')],
  ['explain', () => import('./commands/explain.ts')],
  ['verify', () => import('./commands/verify.ts')],
  ['tables', () => import('./commands/tables.ts')],
  ['serve', () => import('./commands/serve.ts')],
  ['rank', () => import('./commands/rank.ts')],
  ['collect', () => import('./commands/collect.ts')],
  ['duplicates', () => import('./commands/duplicates.ts')],
  ['dead-letters', () => import('./commands/dead-letters.ts')],
  ['services', () => import('./commands/services.ts')],
  ['cache', () => import('./commands/cache.ts')],
  ['demo', () => import('./commands/demo.ts')],
]);

/** Makes a usage error throw, so that it gets our exit status instead of 1, which means that engines disagree. */
function throwOnExit(command: Command): void {
  command.exitOverride().showHelpAfterError('Add --help for the options and an example.');
  // Help may be piped to a program that stops reading.
  command.configureOutput({ writeOut: (text) => process.stdout.once('error', () => {}).write(text) });
  command.commands.forEach(throwOnExit);
}

/** A query that starts with a `--` comment would be taken for an option. */
const shieldComment = (arg: string) => (/^--(?![\w-]+=).*\n/s.test(arg) ? ` ${arg}` : arg);

const { version, description } = JSON.parse(readFileSync(packagePath('package.json'), 'utf8'));
const program = new Command('riffle').description(description).version(version).enablePositionalOptions();
example(program, 'riffle demo', 'riffle query "SELECT count(*) FROM rating" --data demo/data');

// With standard error closed there is nobody left to tell.
process.stderr.on('error', () => {});

// Once all is done, this spares Node from taking DuckDB apart.
process.once('beforeExit', () => process.exit());

async function main(): Promise<void> {
  const asked = COMMANDS.get(process.argv[2] ?? '');
  for (const load of asked ? [asked] : COMMANDS.values()) program.addCommand((await load()).command);
  throwOnExit(program);
  await program.parseAsync(process.argv.map(shieldComment));
}

main().catch((error) => {
  if (error instanceof CommanderError) process.exitCode = error.exitCode === 0 ? 0 : EXIT.usage;
  else reportFailure(error);
});
