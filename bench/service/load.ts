import { deepStrictEqual } from 'node:assert';
import { readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { parse } from 'csv-parse/sync';
import { DEMO } from '../../src/session/demo.ts';
import { markdownTable } from '../markdown.ts';
import type { Server } from './server.ts';

export const CLIENTS = 50;
const MEMORY_SAMPLES = 6;
const RETRY_MS = 1000;

type Rating = Readonly<{ userid: number; movieid: number; rating: number }>;
const ratings: Rating[] = parse(readFileSync(`${DEMO.data}/rating.csv`), { columns: true, cast: true });

/** A query that no other request has, with its answer worked out here. */
function question(client: number, turn: number) {
  const [user, movie] = [1 + ((client * 37 + turn * 11) % 200), (client + turn * 7) % 60];
  const chosen = ratings.filter(({ userid, movieid }) => userid <= user && movieid > movie);
  const sum = chosen.length > 0 ? chosen.reduce((total, { rating }) => total + rating, 0) : null;
  return {
    query: `SELECT ${client}, :turn, count(*), sum(rating) FROM rating WHERE userid <= ${user} AND movieid > ${movie}`,
    parameters: { turn },
    answer: [[client, turn, chosen.length, sum]],
  };
}

/** The rows, or nothing after a 429. Every fifth client uses background runs, whose results are kept. */
async function ask(server: Server, client: number, request: object): Promise<unknown> {
  const inBackground = client % 5 === 0;
  const response = await server.post(inBackground ? '/runs' : '/query', request);
  const text = await response.text();
  if (response.status === 429) return undefined;
  if (!response.ok) throw new Error(text);
  if (!inBackground) return JSON.parse(text).result.rows;
  const events = await (await fetch(`${server.url}/runs/${JSON.parse(text).id}/events`)).text();
  return JSON.parse(events.slice(events.lastIndexOf('data: {') + 'data: '.length)).report.result.rows;
}

/** Throws at the first wrong answer, or any status but success and 429. */
export async function applyLoad(server: Server, seconds: number): Promise<string> {
  const counts = { right: 0, refused: 0 };
  const memory: number[] = [];

  async function watchMemory() {
    while (memory.length < MEMORY_SAMPLES)
      memory.push(await sleep((seconds * 1000) / MEMORY_SAMPLES).then(server.mebibytes));
  }

  async function beClient(client: number) {
    for (let turn = 0; memory.length < MEMORY_SAMPLES; turn++) {
      const { answer, ...request } = question(client, turn);
      const rows = await ask(server, client, request);
      if (rows) deepStrictEqual(rows, answer);
      else await sleep(RETRY_MS);
      counts[rows ? 'right' : 'refused']++;
    }
  }

  await Promise.all([watchMemory(), ...Array.from({ length: CLIENTS }, (_, client) => beClient(client))]);
  return markdownTable(
    ['Clients', 'Seconds', 'Right answers', '429s', 'Memory over the run, MiB'],
    [[CLIENTS, seconds, counts.right, counts.refused, memory.join(', ')]],
  );
}
