import { constants } from 'node:os';
import { setFlagsFromString } from 'node:v8';
import type { Progress } from '../core/report.ts';
import { Riffle, type Settings } from '../index.ts';
import { type SettingsFlags, settingsFrom } from './options.ts';
import { showProgress, stopProgress } from './progress.ts';

/** What a command passes to the library. */
export type CommandRun = Readonly<{ signal: AbortSignal; onProgress: (progress: Progress) => void }>;

const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

/** The SQL parser is WebAssembly. Checking all of it and preparing to optimize it costs more than one query's parse. */
const PARSE_ONCE = ['--wasm-lazy-validation', '--no-wasm-dynamic-tiering', '--no-wasm-tier-up'];

/** The reason with which a signal aborts a command. */
export class Interrupted extends Error {
  override readonly name = 'AbortError';
  readonly exitStatus: number;

  constructor(signal: NodeJS.Signals) {
    super(`Stopped by ${signal}.`);
    this.exitStatus = 128 + constants.signals[signal];
  }
}

/** Does `work` with progress on standard error. Ctrl-C aborts it and waits for its clean-up; a second one does not wait. */
export async function interruptible<T>(work: (run: CommandRun) => Promise<T>): Promise<T> {
  const controller = new AbortController();
  const { signal } = controller;
  let firstAt: number | undefined;
  const interrupt = (name: NodeJS.Signals) => {
    const reason = new Interrupted(name);
    firstAt ??= performance.now();
    // One key press can arrive twice, because npm and npx pass on the signal that the terminal also sent to us.
    if (performance.now() - firstAt > 500) process.exit(reason.exitStatus);
    showProgress({ message: 'stopping and cleaning up; press Ctrl-C again to leave at once' });
    controller.abort(reason);
  };
  for (const name of SIGNALS) process.on(name, interrupt);
  try {
    return await work({ signal, onProgress: (progress) => signal.aborted || showProgress(progress) });
  } catch (error) {
    throw signal.aborted ? signal.reason : error;
  } finally {
    for (const name of SIGNALS) process.off(name, interrupt);
    stopProgress();
  }
}

/** Does `work` with a library object that has the command's settings, once `adjust`ed, and closes it afterwards. */
export const withRiffle = <T>(
  flags: SettingsFlags,
  work: (riffle: Riffle, run: CommandRun) => Promise<T>,
  adjust = (settings: Settings) => settings,
) =>
  interruptible(async (run) => {
    const riffle = new Riffle(adjust(await settingsFrom(flags)), { oneShot: true });
    for (const flag of PARSE_ONCE) setFlagsFromString(flag);
    try {
      return await work(riffle, run);
    } finally {
      await riffle.close();
    }
  });
