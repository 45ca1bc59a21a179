import type { FastifyReply } from 'fastify';
import { PUBLIC } from '../access.ts';
import { type App, whileConnected } from '../app.ts';
import type { Call, Scheduler } from '../scheduler.ts';
import * as replies from '../schemas/replies.ts';
import { named } from '../schemas/requests.ts';

const LISTS = [
  ['tables', 'List the tables and their columns', replies.tables],
  ['engines', 'List the engines, and why any cannot run', replies.engines],
  ['sources', 'List what the ranking and the duplicate count can read', replies.sources],
  ['functions', 'List the SQL functions', replies.functions],
  ['examples', 'List example queries for these tables', replies.examples],
] as const;

/** The routes that say what the service has. */
export function addCatalogRoutes(app: App, scheduler: Scheduler): void {
  const lookUp = <T>(reply: FastifyReply, work: (call: Call) => Promise<T>) =>
    scheduler.add('lookups', whileConnected(reply), work);

  app.get(
    '/health',
    { config: PUBLIC, schema: { summary: 'Say that the service is up', response: { 200: replies.health } } },
    () => ({ status: 'ok' }),
  );

  for (const [list, summary, items] of LISTS) {
    app.get(`/${list}`, { schema: { summary, response: { 200: items } } }, (_request, reply) =>
      lookUp(reply, (call) => call(list, undefined)),
    );
  }

  app.get(
    '/tables/:name',
    { schema: { summary: 'Show a table and its first rows', params: named, response: { 200: replies.table } } },
    ({ params }, reply) => lookUp(reply, (call) => call('preview', params.name)),
  );

  app.get(
    '/sources/:name/latest',
    {
      schema: { summary: "Give the day of a source's latest event", params: named, response: { 200: replies.latest } },
    },
    ({ params }, reply) => scheduler.add('embedded', whileConnected(reply), (call) => call('latestDay', params.name)),
  );
}
