import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll } from 'vitest';
import { type ServerOptions, startServer } from '../../src/server/index.ts';

export const NUMBERS = 2500;
export const MARKUP = '<img src=x onerror=alert(1)>';

/** Takes hours, and stops at once when it is interrupted. */
export const ENDLESS = 'SELECT sum(a.n * b.n % 7 * c.n % (d.n + 1)) FROM numbers a, numbers b, numbers c, numbers d';

const TABLES = {
  'numbers.csv': `n\n${Array.from({ length: NUMBERS }, (_, i) => i + 1).join('\n')}\n`,
  'sales.csv': 'city,amount\nOslo,10\nLima,5\nOslo,7\nPune,1\nLima,4\nOslo,3\n',
  'notes.csv': `id,note\n-1,=1+1\n2,${MARKUP}\n`,
};

/** A service on a free loopback port, over a few small tables, for the tests of one file. */
export function useService(options: Partial<ServerOptions> = {}) {
  const data = mkdtempSync(join(tmpdir(), 'riffle-test-'));
  const service = {
    url: '',
    data,
    async call(path: string, init: RequestInit = {}) {
      const response = await fetch(service.url + path, init);
      const text = await response.text();
      return { status: response.status, headers: response.headers, body: text && JSON.parse(text) };
    },
    post: (path: string, body: unknown, init: RequestInit = {}) =>
      service.call(path, {
        method: 'POST',
        body: JSON.stringify(body),
        ...init,
        headers: { 'content-type': 'application/json', ...init.headers },
      }),
    query: (query: string, more: object = {}, init: RequestInit = {}) =>
      service.post('/query', { query, engines: ['duckdb'], ...more }, init),
    start: async (query: string, more: object = {}) =>
      (await service.post('/runs', { query, engines: ['duckdb'], ...more })).body,
    /** Every status of a run, to its end. */
    async events(id: string) {
      const text = await (await fetch(`${service.url}/runs/${id}/events`)).text();
      return text.match(/(?<=^data: ).*/gm)?.map((line) => JSON.parse(line)) ?? [];
    },
    finish: async (query: string, more: object = {}) =>
      (await service.events((await service.start(query, more)).id)).at(-1),
  };
  let close = async () => {};
  beforeAll(async () => {
    for (const [name, text] of Object.entries(TABLES)) writeFileSync(join(data, name), text);
    const settings = { data, cache: false, ...options.settings };
    ({ url: service.url, close } = await startServer({ host: '127.0.0.1', port: 0, ...options, settings }));
  });
  afterAll(async () => {
    await close();
    rmSync(data, { recursive: true });
  });
  return service;
}
