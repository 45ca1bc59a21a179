import { existsSync } from 'node:fs';
import { mkdir, mkdtemp, rm, writeFile } from 'node:fs/promises';
import { availableParallelism, cpus, tmpdir, totalmem } from 'node:os';
import { dirname, join } from 'node:path';
import { Command, InvalidArgumentError, Option } from 'commander';
import { execa } from 'execa';
import { cachePath, packagePath } from '../src/core/paths.ts';
import { type Race, race } from './race.ts';
import { describeRace, formatOutcomes, isFaulty, type Outcome } from './report.ts';
import { targetsIn } from './targets.ts';
import { DEMO_WORKLOADS, syntheticWorkloads, tpchWorkloads, type Workload } from './workloads.ts';

const FULL_ROWS = 10_000_000;
const SMALL_ROWS = 10_000;
/** Benchmarks that are programs of their own, and print their own tables. */
const SCRIPTS = ['collector', 'service'];

function positive(text: string): number {
  if (Number(text) > 0) return Number(text);
  throw new InvalidArgumentError('It must be a number above 0.');
}

const flags = new Command('npm run bench --')
  .description('Times Riffle and its peers in turn, and checks that their rows are equal.')
  .option(
    '--targets <regex>',
    `which to measure, of: ${[...targetsIn('').map(({ id }) => id), ...SCRIPTS].join(', ')}`,
    '',
  )
  .option('--workloads <regex>', 'which to run, by names such as "rank 10M skewed" and "tpch 03"', '')
  .option('--scale <factor>', '1 is 10M rows and TPC-H at scale 1', positive, 1)
  .option('--repeats <count>', 'timed runs of each contender', positive, 3)
  .option('--once-over <seconds>', 'do not repeat a run that takes longer', positive, 60)
  .option('--timeout <seconds>', 'give up a run that takes longer', positive, 900)
  .addOption(new Option('--tpch <folder>', "TPC-H's query texts").env('TPCH_QUERIES').default('../shared/checks/tpch'))
  .option('--out <file>', 'the report', cachePath('bench', 'reports', `${new Date().toISOString().slice(0, 19)}.md`))
  .parse()
  .opts<
    Record<'targets' | 'workloads' | 'tpch' | 'out', string> &
      Record<'scale' | 'repeats' | 'onceOver' | 'timeout', number>
  >();

const isWanted = (id: string) => new RegExp(`^(?:${flags.targets || '.*'})$`).test(id);

async function workloadsOf(small: boolean): Promise<Workload[]> {
  const rows = Math.round(FULL_ROWS * flags.scale);
  const all = [
    ...(small ? [...DEMO_WORKLOADS, ...syntheticWorkloads(SMALL_ROWS, 'uniform')] : []),
    ...syntheticWorkloads(rows, 'uniform'),
    ...syntheticWorkloads(rows, 'skewed'),
    ...(existsSync(flags.tpch) ? await tpchWorkloads(flags.tpch, flags.scale) : []),
  ];
  return all.filter(({ name }) => new RegExp(flags.workloads).test(name));
}

const heading = [
  `${availableParallelism()} cores (${cpus()[0]?.model}), ${Math.round(totalmem() / 2 ** 30)} GiB, Node ${process.version}.`,
  `Scale ${flags.scale}; medians of ${flags.repeats} runs, or one run past ${flags.onceOver} s.`,
  existsSync(flags.tpch)
    ? 'TPC-H timings are not comparable to published TPC results.'
    : 'TPC-H was left out: give its query texts with --tpch.',
].join(' ');

const outcomes: Outcome[] = [];
const sections: string[] = [];

/** Saves all that is known so far, so that a stopped benchmark loses only its last workload. */
async function save(): Promise<string> {
  const report = `${[heading, formatOutcomes(outcomes), ...sections].join('\n\n')}\n`;
  const samples = outcomes.map(({ target, races }) => ({ target: target.id, races }));
  await mkdir(dirname(flags.out), { recursive: true });
  await writeFile(flags.out, report);
  await writeFile(`${flags.out}.json`, JSON.stringify({ version: 1, samples }));
  return report;
}

async function runTargets(scratch: string, signal: AbortSignal): Promise<void> {
  const options = {
    repeats: flags.repeats,
    onceOverSeconds: flags.onceOver,
    timeoutSeconds: flags.timeout,
    scratch,
    signal,
  };
  for (const target of targetsIn(scratch).filter(({ id }) => isWanted(id))) {
    const races: Race[] = [];
    const workloads = (await workloadsOf(target.smallToo ?? false)).filter(({ kind }) => target.kinds.includes(kind));
    for (const workload of workloads) {
      const result = await race(workload, [...target.ours, ...target.peers, ...(target.others ?? [])], options);
      signal.throwIfAborted();
      if (races.push(result) === 1) outcomes.push({ target, races });
      if (isFaulty(target, result)) process.exitCode = 1;
      console.error(`${target.id}, ${describeRace(result)}`);
      await save();
    }
  }
}

async function runScript(name: string): Promise<void> {
  const args = [packagePath('bench', `${name}.ts`), '--scale', `${flags.scale}`, '--repeats', `${flags.repeats}`];
  const options = { stderr: 'inherit', reject: false } as const;
  const { stdout, failed } = await execa(process.execPath, [...process.execArgv, ...args], options);
  if (failed) process.exitCode = 1;
  sections.push(`### The ${name}${failed ? ' (failed)' : ''}\n\n${stdout.trim()}`);
  await save();
}

await execa(process.execPath, ['scripts/build.mjs'], { cwd: packagePath(), stdio: 'inherit' });
const stopping = new AbortController();
for (const name of ['SIGINT', 'SIGTERM']) process.once(name, () => stopping.abort());
const scratch = await mkdtemp(join(tmpdir(), 'riffle-bench-'));
try {
  await runTargets(scratch, stopping.signal);
  for (const name of SCRIPTS.filter(isWanted)) if (!stopping.signal.aborted) await runScript(name);
} catch (error) {
  if (!stopping.signal.aborted) throw error;
  process.exitCode = 130;
} finally {
  await rm(scratch, { recursive: true, force: true });
}
console.log(await save());
console.error(`Saved as ${flags.out}`);
