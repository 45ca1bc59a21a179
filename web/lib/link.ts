import type { EngineName } from '../api/types.ts';

/** A query as it stands in the editor. `parameters` holds what was typed for each `:name`. */
export type Draft = Readonly<{
  sql: string;
  parameters: Readonly<Record<string, string>>;
  engines?: readonly EngineName[];
}>;

/** The query lives in the fragment, which a browser never sends to any server. */
export function linkTo({ sql, parameters, engines }: Draft): string {
  const fields = new URLSearchParams({ sql, ...(engines && { engines: engines.join(',') }) });
  for (const [name, text] of Object.entries(parameters)) fields.set(`:${name}`, text);
  return new URL(`#query?${fields}`, location.href).href;
}

export function draftIn(hash: string): Draft | undefined {
  const fields = new URLSearchParams(/^#query\?(.*)/.exec(hash)?.[1]);
  const sql = fields.get('sql');
  if (sql === null) return undefined;
  const parameters = [...fields].filter(([name]) => name.startsWith(':')).map(([name, text]) => [name.slice(1), text]);
  const engines = fields.get('engines')?.split(',') as EngineName[] | undefined;
  return { sql, parameters: Object.fromEntries(parameters), engines };
}
