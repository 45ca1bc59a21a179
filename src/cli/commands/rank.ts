import { mkdir } from 'node:fs/promises';
import { availableParallelism } from 'node:os';
import { dirname } from 'node:path';
import { Command } from 'commander';
import { isHdfs } from '../../core/addresses.ts';
import { machineMemory } from '../../core/memory.ts';
import { writeFailure } from '../../core/write-file.ts';
import { checkDistinct, RANK_STEPS, type RankStep, type Riffle, rankStatement } from '../../index.ts';
import { addJobOptions, checkSetTables, example, type JobFlags } from '../options.ts';
import { runJob } from '../output.ts';
import { type CommandRun, withRiffle } from '../run.ts';

export const command = new Command('rank')
  .description('rank subscribers by daily activity within each service')
  .argument('<path...>', 'files, folders or globs with service type, subscriber id, service name and yyyyMMddHHmm')
  .option('--steps <dir>', 'also write distinct.tsv, count.tsv and index.tsv, the tables on the way to the ranking');
addJobOptions(command);
example(command, 'riffle rank demo/usage.tsv', 'riffle rank logs/2024-03 --engine hadoop --steps steps -o ranking.tsv');

type Flags = JobFlags & Readonly<{ steps?: string }>;

command.action((paths: string[], flags: Flags) =>
  withRiffle(
    flags,
    (riffle, run) => rank(riffle, paths, flags, run),
    (settings) => (isOnDuckDbAlone(flags) ? { memoryBytes: defaultMemory(), ...settings } : settings),
  ),
);

const isOnDuckDbAlone = ({ engine = [], report }: Flags) => !report && engine.every((name) => name === 'duckdb');

/** The ranking is about as fast in slices as in one piece, so a large log need not take the machine's memory. */
const defaultMemory = () =>
  Math.min(Math.floor(machineMemory() / 2), Math.max(1200, 150 * availableParallelism()) * 2 ** 20);

async function rank(riffle: Riffle, paths: readonly string[], flags: Flags, run: CommandRun): Promise<void> {
  const statementOf = (step?: RankStep) => rankStatement({ paths }, { step, options: riffle.settings.tables?.usage });
  await checkSetTables(riffle, flags, ['usage']);
  if (flags.steps !== undefined && !flags.explain) {
    for (const step of RANK_STEPS) {
      const file = `${flags.steps.replace(/[^/]$/, '$&/')}${step}.tsv`;
      await riffle.checkDestination(file, statementOf(step));
      if (flags.output !== undefined) await checkDistinct(file, [flags.output]);
      await makeFolderFor(file);
      await riffle.write(statementOf(step), file, { ...run, header: flags.header, engine: flags.engine?.[0] });
    }
  }
  await runJob(riffle, statementOf(), flags, run);
}

/** HDFS makes a file's folders by itself. */
async function makeFolderFor(file: string): Promise<void> {
  if (isHdfs(file)) return;
  await mkdir(dirname(file), { recursive: true }).catch((error) => Promise.reject(writeFailure(error, file)));
}
