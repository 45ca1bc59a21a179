// The child process in which the service calls the library, one task at a time.
import { EngineError, type ErrorReport, present } from '../../core/errors.ts';
import { refusal, toFailure } from '../failure.ts';
import { MAX_REPLY_BYTES } from '../limits.ts';
import type { FromRunner, Outcome, Setup, TaskContext, TaskName, ToRunner } from './protocol.ts';
import { Tasks } from './tasks.ts';

/** Allocators keep what a large query used, so a runner that has grown past this is replaced. */
const MAX_IDLE_BYTES = 2 ** 30;
const MEMORY_CHECK_MS = 50;
/** How long to spend stopping jobs once the service has gone. */
const ORPHAN_MS = 20_000;

let worker: Readonly<{ tasks: Tasks; setup: Setup }> | undefined;
let controller = new AbortController();
let work = Promise.resolve();

const send = (message: FromRunner, then: () => void = () => {}) => process.send?.(message, then);
const killGroup = () => process.kill(-process.pid, 'SIGKILL');

process.on('message', (message: ToRunner) => {
  if (message.kind === 'setup') worker = { tasks: new Tasks(message.setup), setup: message.setup };
  else if (message.kind === 'task') work = perform(message.name, message.input);
  else controller.abort();
});

process.on('disconnect', () => {
  controller.abort();
  setTimeout(killGroup, ORPHAN_MS);
  void work.then(killGroup);
});

async function perform(name: TaskName, input: unknown): Promise<void> {
  const { tasks, setup } = present(worker, 'setup');
  controller = new AbortController();
  const { signal } = controller;
  const context: TaskContext = { signal, onProgress: (progress) => send({ kind: 'progress', progress }) };
  const watch = setInterval(() => checkMemory(setup.maxMemoryBytes), MEMORY_CHECK_MS);
  const hasGrown = () => process.memoryUsage.rss() > MAX_IDLE_BYTES;
  try {
    answer({ kind: 'outcome', value: await tasks[name](input as never, context), spent: hasGrown() });
  } catch (error) {
    const { report, status } = toFailure(error);
    // A fault that is not the client's may have left the database or the parser broken.
    answer({ kind: 'outcome', failure: { report, status }, spent: hasGrown() || (status >= 500 && !signal.aborted) });
  } finally {
    clearInterval(watch);
  }
}

/** The service holds each reply in its own memory, which no query may fill. */
function answer(outcome: Outcome): void {
  if (JSON.stringify(outcome).length <= MAX_REPLY_BYTES) return void send(outcome);
  const message = `A row or message of this run is larger than the ${MAX_REPLY_BYTES / 2 ** 20} MiB that a reply may hold.`;
  const { report, status } = refusal(
    400,
    'reply-too-large',
    message,
    'Start a run with "maxRows": 0, and download its result.',
  );
  send({ kind: 'outcome', failure: { report, status }, spent: true });
}

/** DuckDB neither counts nor interrupts the making of huge values, so only ending the process stops it. */
function checkMemory(maxBytes: number): void {
  if (process.memoryUsage.rss() > maxBytes)
    send({ kind: 'outcome', failure: { report: outOfMemory(maxBytes) }, spent: true }, killGroup);
}

const outOfMemory = (maxBytes: number): ErrorReport =>
  new EngineError({
    code: 'out-of-memory',
    message: `The run was stopped because it needed more than ${Math.round(maxBytes / 2 ** 20)} MiB of memory.`,
    hint: 'Make smaller values, or start riffle serve with a larger --memory.',
  }).toJSON();
