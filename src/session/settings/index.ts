import { existsSync } from 'node:fs';
import { InputError } from '../../core/errors.ts';
import type { Settings } from '../../core/settings.ts';
import { withTables } from '../statement.ts';

export { parseSize } from './size.ts';

const DEFAULT_FILE = 'riffle.yaml';

/** Reads a settings file; by default `riffle.yaml` in the current folder, if there is one. */
export async function loadSettings(file?: string): Promise<Settings> {
  if (file === undefined && !existsSync(DEFAULT_FILE)) return {};
  return (await import('./file.ts')).readSettingsFile(file ?? DEFAULT_FILE);
}

/** Checks settings that have the shape of `riffle.yaml` with text for every value. Errors name `source`. */
export async function parseSettings(given: unknown, source: string): Promise<Settings> {
  return (await import('./schema.ts')).parseSettings(given, () => source);
}

const LEAST = { reducers: 1, splitBytes: 1, broadcastBytes: 0, memoryBytes: 1 } as const;
/** Far more than a cluster runs well, and within what a shuffle key can address. */
const MAX_REDUCERS = 100_000;

/** The checks on settings given in code that their types cannot make. */
export function checkTuning(settings: Settings): void {
  for (const [name, least] of Object.entries(LEAST)) {
    const value = settings[name as keyof typeof LEAST];
    if (value === undefined || (Number.isSafeInteger(value) && value >= least)) continue;
    throw new InputError({
      code: 'bad-setting',
      message: `${name} must be a whole number from ${least} up, not ${value}.`,
    });
  }
  if ((settings.reducers ?? 0) > MAX_REDUCERS) {
    const message = `reducers may be ${MAX_REDUCERS} at most, not ${settings.reducers}.`;
    throw new InputError({ code: 'bad-setting', message });
  }
}

/** Lays `over` on `base`, entry by entry. */
export function mergeSettings(base: Settings, over: Settings): Settings {
  const { tables, ...rest } = over;
  const merged = withTables(
    { ...base, ...Object.fromEntries(Object.entries(rest).filter(([, v]) => v !== undefined)) },
    tables,
  );
  const section = <T extends Settings['hadoop' | 'spark']>(below: T, above: T) => ({
    ...below,
    ...above,
    properties: { ...below?.properties, ...above?.properties },
  });
  return {
    ...merged,
    ...(over.hadoop && { hadoop: section(base.hadoop, over.hadoop) }),
    ...(over.spark && { spark: section(base.spark, over.spark) }),
  };
}
