import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { pathToFileURL } from 'node:url';

export type Bindings = {
  initSync(options: { module: Uint8Array }): unknown;
  parse_sql_with_options(dialect: string, sql: string, options: { recursionLimit: number }): unknown[];
};

let current: Promise<Bindings> | undefined;
let loads = 0;

/** The package's own entry point can load its WebAssembly only once, so we import the bindings beneath it. */
async function load(): Promise<Bindings> {
  const entry = pathToFileURL(createRequire(import.meta.url).resolve('@guanmingchiu/sqlparser-ts'));
  const bindings: Bindings = await import(new URL(`../wasm/sqlparser_rs_wasm.js?load=${loads++}`, entry).href);
  bindings.initSync({ module: readFileSync(new URL('../wasm/sqlparser_rs_wasm_bg.wasm', entry)) });
  return bindings;
}

export function loadParser(): Promise<Bindings> {
  current ??= load();
  return current;
}

/** Runs the parser library. A trap leaves its instance unusable, so the next call gets a new one. */
export async function runParser(text: string): Promise<unknown[]> {
  const instance = loadParser();
  const bindings = await instance;
  if (instance !== current) return runParser(text);
  try {
    return bindings.parse_sql_with_options('spark', text, { recursionLimit: 250 });
  } catch (error) {
    if (error instanceof Error) current = undefined;
    throw error;
  }
}
