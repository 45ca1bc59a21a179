import type { Settings, TableOptions } from '../core/settings.ts';
import type { Parameters } from './parameters.ts';

export type Statement = Readonly<{
  sql: string;
  /** Values for the query's `:name` markers. */
  parameters?: Parameters;
  /** Tables for this statement alone, beside those of the settings. */
  tables?: Readonly<Record<string, TableOptions>>;
}>;

export const asStatement = (statement: Statement | string): Statement =>
  typeof statement === 'string' ? { sql: statement } : statement;

/** Adds tables to the settings. Options given for a table of the same name, in any letter case, are kept beneath. */
export function withTables(settings: Settings, added: Settings['tables']): Settings {
  if (!added) return settings;
  const tables = new Map<string, readonly [string, TableOptions]>();
  for (const [name, options] of [...Object.entries(settings.tables ?? {}), ...Object.entries(added)]) {
    const earlier = tables.get(name.toLowerCase())?.[1];
    const types = earlier?.types && options.types && { types: { ...earlier.types, ...options.types } };
    tables.set(name.toLowerCase(), [name, { ...earlier, ...options, ...types }]);
  }
  return { ...settings, tables: Object.fromEntries(tables.values()) };
}
