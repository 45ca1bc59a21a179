import { asRiffleError, type ErrorReport, InputError } from '../../core/errors.ts';
import type { Report, Verdict } from '../../core/report.ts';
import type { EngineName, Settings } from '../../core/settings.ts';
import type { Field } from '../../core/types.ts';
import { chooseEngines, compareEngines } from '../compare.ts';
import { planStatement, prepare } from '../planning.ts';
import type { Run, RunOptions } from '../run.ts';
import type { Runs } from '../runs.ts';
import type { Statement } from '../statement.ts';
import { readTextFile } from '../text-file.ts';
import { queryFiles, savedOutputOf } from './files.ts';
import { loadSavedOutput } from './saved-output.ts';
import { withoutSetLines } from './set-lines.ts';

/** `engines` is every available one by default. */
export type VerifyOptions = RunOptions & Pick<Statement, 'parameters'> & Readonly<{ engines?: readonly EngineName[] }>;

/** What became of one query file. With an `error`, it could not be run, and the verdict is undetermined. */
export type FileVerdict = Readonly<{
  file: string;
  /** The saved output that took part. */
  expected?: string;
  verdict: Verdict;
  columns: readonly Field[];
  runs: Report['runs'];
  timeMs: number;
  error?: ErrorReport;
}>;

export async function* verifyFolder(
  folder: string,
  runs: Runs,
  settings: Settings,
  options: VerifyOptions,
): AsyncGenerator<FileVerdict> {
  const files = await queryFiles(folder);
  const { engines } = await chooseEngines(options.engines, settings);
  for (const file of files) {
    const startedAt = performance.now();
    const onProgress: RunOptions['onProgress'] = (event) =>
      options.onProgress?.({ ...event, message: `${file}: ${event.message}` });
    const found = await runs
      .within({ signal: options.signal, onProgress }, (run) => verifyFile(file, engines, options, run))
      .catch((error) => {
        options.signal?.throwIfAborted();
        return {
          verdict: { status: 'undetermined' } as const,
          columns: [],
          runs: {},
          error: asRiffleError(error).toJSON(),
        };
      });
    yield { file, ...found, timeMs: Math.round(performance.now() - startedAt) };
  }
}

async function verifyFile(file: string, engines: readonly EngineName[], { parameters }: VerifyOptions, run: Run) {
  const sql = withoutSetLines(await readTextFile(file), file);
  const prepared = await prepare(await planStatement({ sql, parameters }, run), run);
  const { columns } = prepared;
  const output = await savedOutputOf(file);
  if (!output && engines.length === 1) {
    const hint = 'Save its output beside it under the same stem, ending in .out, or name a second engine.';
    throw new InputError({
      code: 'nothing-to-compare',
      message: `There is no saved output to compare ${engines[0]} with.`,
      hint,
    });
  }
  const readBeside = output && (await loadSavedOutput(output, columns, run.workspace));
  let mismatch: Verdict | undefined;
  const { verdict, runs } = await compareEngines(engines, prepared, run, false, async (result) => {
    const saved = await readBeside?.(result);
    if (saved?.mismatch !== undefined) mismatch = { status: 'differ', cause: saved.mismatch };
    return saved?.side;
  });
  return { expected: output?.path, verdict: mismatch ?? verdict, columns, runs };
}
