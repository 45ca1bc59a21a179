import type { ErrorReport } from '../../core/errors.ts';
import type { Progress } from '../../core/report.ts';
import type { Settings } from '../../core/settings.ts';
import type { Sources } from './sources.ts';
import type { Tasks } from './tasks.ts';

export type TaskName = keyof Tasks;
export type TaskInput<Name extends TaskName> = Parameters<Tasks[Name]>[0];
export type TaskOutput<Name extends TaskName> = Awaited<ReturnType<Tasks[Name]>>;
export type TaskContext = Readonly<{ signal: AbortSignal; onProgress?: (progress: Progress) => void }>;

/** Settings may hold secrets, so they travel as the first message and not as arguments. */
export type Setup = Readonly<{ settings: Settings; sources: Sources; maxMemoryBytes: number }>;

export type ToRunner =
  | Readonly<{ kind: 'setup'; setup: Setup }>
  | Readonly<{ kind: 'task'; name: TaskName; input: unknown }>
  | Readonly<{ kind: 'cancel' }>;

type FailureData = Readonly<{ report: ErrorReport; status?: number }>;

/** `spent` asks for the runner to be replaced before the next task. */
export type Outcome = Readonly<{ kind: 'outcome'; value?: unknown; failure?: FailureData; spent: boolean }>;
export type FromRunner = Outcome | Readonly<{ kind: 'progress'; progress: Progress }>;
