import { mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import { Command } from 'commander';
import { RANK_STEPS, rankStatement } from '../../index.ts';
import { addJobOptions, example, type JobFlags } from '../options.ts';
import { runJob } from '../output.ts';
import { withRiffle } from '../run.ts';

export const command = new Command('rank')
  .description('rank subscribers by daily activity within each service')
  .argument('<path...>', 'files, folders or globs with service type, subscriber id, service name and yyyyMMddHHmm')
  .option('--steps <dir>', 'also write distinct.tsv, count.tsv and index.tsv, the tables on the way to the ranking');
addJobOptions(command);
example(command, 'riffle rank demo/usage.tsv', 'riffle rank logs/2024-03 --engine hadoop --steps steps -o ranking.tsv');

command.action((paths: string[], flags: JobFlags & { steps?: string }) =>
  withRiffle(flags, async (riffle, run) => {
    const options = riffle.settings.tables?.usage;
    if (flags.steps !== undefined && !flags.explain) {
      await mkdir(flags.steps, { recursive: true });
      for (const step of RANK_STEPS) {
        const format = { format: 'tsv', header: flags.header } as const;
        const file = join(flags.steps, `${step}.tsv`);
        await riffle.write(rankStatement({ paths }, { step, options }), file, {
          ...run,
          ...format,
          engine: flags.engine?.[0],
        });
      }
    }
    await runJob(riffle, rankStatement({ paths }, { options }), flags, run);
  }),
);
