import { InputError, spellingHint } from '../core/errors.ts';
import { ENGINE_NAMES, type EngineName } from '../core/settings.ts';
import type { Engine } from './engine.ts';

/** A driver is loaded on first use, so a query on one engine does not pay for the others. */
const DRIVERS: Readonly<Record<EngineName, () => Promise<Engine>>> = {
  duckdb: async () => (await import('./duckdb/index.ts')).duckdbEngine,
  pipes: async () => (await import('./mapreduce/index.ts')).pipesEngine,
  hadoop: async () => (await import('./mapreduce/index.ts')).hadoopEngine,
  spark: async () => (await import('./spark/index.ts')).sparkEngine,
};

export const loadEngine = (name: EngineName) => DRIVERS[name]();

/** Checks a name that a user gave. */
export function engineNamed(name: string): EngineName {
  const known = ENGINE_NAMES.find((candidate) => candidate === name);
  if (known) return known;
  const hint = spellingHint(String(name), ENGINE_NAMES, 'Engines');
  throw new InputError({ code: 'unknown-engine', message: `There is no engine "${name}".`, hint });
}
