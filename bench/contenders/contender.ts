import { fileURLToPath } from 'node:url';
import { type Command, Program } from '../processes.ts';
import type { Workload } from '../workloads.ts';

/** What a run says of itself. `queryMs` is the part of its time that is left without start-up. */
export type Usage = Readonly<{ peakBytes?: number; queryMs?: number }>;

export type Runner = Readonly<{
  /** The timed part. It leaves the rows at `output` as CSV without a header: a file, or a folder of parts. */
  run(output: string, signal: AbortSignal): Promise<Usage>;
  /** Present on a runner that stays alive. It gets untimed runs first, and this is awaited after each. */
  settle?(): Promise<void>;
  stop?(): Promise<void>;
}>;

/** One way to run a workload: Riffle through one of its interfaces, or a peer. */
export type Contender = Readonly<{
  name: string;
  /** The delimiter of its output, if that is not a comma. */
  delimiter?: string;
  /** The untimed set-up. `scratch` is a folder of its own. */
  start(workload: Workload, scratch: string): Promise<Runner>;
}>;

export const workerPath = (name: string) => fileURLToPath(new URL(`../workers/${name}`, import.meta.url));

/** Runs a program from its start to its end. `request` is for a worker. */
export async function runWhole(command: Command, signal: AbortSignal, request?: unknown) {
  const program = new Program(command);
  const work = async () => {
    if (request) await program.ask(request);
    await program.finish();
  };
  try {
    return { peakBytes: await program.peakBytesDuring(work(), signal), errors: program.errors };
  } finally {
    await program.stop();
  }
}

/** A worker that is started anew for each run, or once for all if `warm`. */
export function workerRunner(command: Command, request: object, warm: boolean): Runner {
  if (!warm) return { run: (output, signal) => runWhole(command, signal, { ...request, output }) };
  const program = new Program(command);
  return {
    run: async (output, signal) => ({
      peakBytes: await program.peakBytesDuring(program.ask({ ...request, output }), signal),
    }),
    settle: () => program.settle(),
    stop: () => program.stop(),
  };
}
