import type { FastifyReply } from 'fastify';
import { type App, whileConnected } from '../app.ts';
import { FORM_TYPE } from '../form.ts';
import { laneFor, type Scheduler } from '../scheduler.ts';
import * as replies from '../schemas/replies.ts';
import { duplicatesRequest, jobRequest, queryRequest, type RunRequest, rankRequest } from '../schemas/requests.ts';

const consumes = ['application/json', FORM_TYPE];

/** The routes that answer when their work is done. */
export function addQueryRoutes(app: App, scheduler: Scheduler): void {
  const compare = (request: RunRequest, reply: FastifyReply) =>
    scheduler.add(laneFor(request.engines), whileConnected(reply), (call) => call('report', request));
  const reporting = { consumes, response: { 200: replies.report } };

  app.post(
    '/query',
    { schema: { summary: 'Run a query and wait for its report', body: queryRequest, ...reporting } },
    ({ body }, reply) => compare(body, reply),
  );

  app.post(
    '/rank',
    { schema: { summary: 'Rank subscribers and wait for the report', body: rankRequest, ...reporting } },
    ({ body: { engines, maxRows, ...rank } }, reply) => compare({ rank, engines, maxRows }, reply),
  );

  app.post(
    '/duplicates',
    { schema: { summary: 'Count duplicates and wait for the report', body: duplicatesRequest, ...reporting } },
    ({ body: { engines, maxRows, ...duplicates } }, reply) => compare({ duplicates, engines, maxRows }, reply),
  );

  app.post(
    '/explain',
    {
      schema: {
        summary: 'Show the plan, the jobs and the Spark steps without running them',
        body: jobRequest,
        consumes,
        response: { 200: replies.explanation },
      },
    },
    ({ body }, reply) => scheduler.add('lookups', whileConnected(reply), (call) => call('explain', body)),
  );

  app.post(
    '/check',
    {
      schema: {
        summary: 'Compile a query, and give its columns or its fault',
        body: jobRequest,
        consumes,
        response: { 200: replies.checked },
      },
    },
    ({ body }, reply) => scheduler.add('lookups', whileConnected(reply), (call) => call('check', body)),
  );
}
