import { Command } from 'commander';
import { DEFAULT_STORE, deadLetters } from '../../index.ts';
import { addOutputOptions, example, type OutputFlags } from '../options.ts';
import { checkOutput, printResult } from '../output.ts';
import { withRiffle } from '../run.ts';

export const command = new Command('dead-letters')
  .description('list the bad messages that the collector has kept, each with its reason')
  .option('--store <store>', 'a folder, or cassandra://HOST:PORT/KEYSPACE', DEFAULT_STORE);
addOutputOptions(command);
example(command, 'riffle dead-letters --store cassandra://127.0.0.1:9042/metrics --format jsonl');

command.action((flags: OutputFlags & { store: string }) =>
  withRiffle({}, async (riffle, run) => {
    await checkOutput(riffle, flags);
    await printResult(await deadLetters(riffle, flags.store, run), flags);
  }),
);
