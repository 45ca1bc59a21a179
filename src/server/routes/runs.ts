import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createReadStream } from 'node:fs';
import { rm, stat } from 'node:fs/promises';
import { Readable } from 'node:stream';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { z } from 'zod';
import { sameSecret } from '../access.ts';
import { type App, whileConnected } from '../app.ts';
import { refusal } from '../failure.ts';
import type { Run } from '../run.ts';
import type { SavedResult } from '../runner/tasks.ts';
import type { Runs } from '../runs.ts';
import type { Scheduler } from '../scheduler.ts';
import * as replies from '../schemas/replies.ts';
import {
  type DownloadFormat,
  downloadQuery,
  eventsQuery,
  pageQuery,
  runParams as params,
  runRequest,
} from '../schemas/requests.ts';

const MEDIA_TYPES: Readonly<Record<DownloadFormat, string>> = {
  csv: 'text/csv; charset=utf-8',
  tsv: 'text/tab-separated-values; charset=utf-8',
  json: 'application/json',
  jsonl: 'application/jsonl',
  parquet: 'application/vnd.apache.parquet',
};

/** The routes that start a run in the background, follow it and stop it. */
export function addRunRoutes(app: App, runs: Runs): void {
  const response = { 200: replies.runStatus };

  app.post(
    '/runs',
    { schema: { summary: 'Start a run', body: runRequest, response: { 202: replies.runStatus } } },
    ({ body }, reply) => {
      const { status } = runs.start(body);
      return reply.code(202).header('location', `/runs/${status.id}`).send(status);
    },
  );

  app.get(
    '/runs/:id',
    { schema: { summary: "Give a run's state, and its report once it is done", params, response } },
    (request) => runs.get(request.params.id).status,
  );

  app.get(
    '/runs/:id/events',
    {
      config: ticketHolders(runs),
      schema: {
        summary: "Follow a run's state as server-sent events, to its end",
        params,
        querystring: eventsQuery,
        produces: ['text/event-stream'],
        response,
      },
    },
    (request, reply) => {
      const run = runs.get(request.params.id);
      if (request.query.cancelOnClose) whileConnected(reply).signal.addEventListener('abort', () => void run.cancel());
      const events = Readable.from(asEvents(run), { highWaterMark: 1 });
      return reply.type('text/event-stream').header('x-accel-buffering', 'no').send(events);
    },
  );

  app.post(
    '/runs/:id/cancel',
    { schema: { summary: 'Cancel a run, and wait for its jobs to stop', params, response } },
    async (request) => {
      const run = runs.get(request.params.id);
      await run.cancel();
      return run.status;
    },
  );

  app.delete(
    '/runs/:id',
    { schema: { summary: 'Cancel a run and drop its result', params, response: { 204: z.null() } } },
    async (request, reply) => {
      await runs.delete(runs.get(request.params.id));
      return reply.code(204).send();
    },
  );
}

/** The routes that read a finished run's full result. */
export function addResultRoutes(app: App, runs: Runs, scheduler: Scheduler): void {
  app.get(
    '/runs/:id/rows',
    {
      schema: { summary: 'Give a page of the result', params, querystring: pageQuery, response: { 200: replies.page } },
    },
    (request, reply) => {
      const saved = savedResult(runs.get(request.params.id));
      return scheduler.add('lookups', whileConnected(reply), (call) => call('page', { saved, ...request.query }));
    },
  );

  app.get(
    '/runs/:id/download',
    {
      config: ticketHolders(runs),
      schema: {
        summary: 'Download the full result',
        params,
        querystring: downloadQuery,
        produces: Object.values(MEDIA_TYPES),
        response: { 200: z.file() },
      },
    },
    async (request, reply) => {
      const saved = savedResult(runs.get(request.params.id));
      const { format, spreadsheet } = request.query;
      const controller = whileConnected(reply);
      const path = `${saved.file}.${randomUUID()}`;
      // The turn lasts until the file is sent, which bounds how many such files there are.
      await scheduler
        .add('downloads', controller, async (call) => {
          await call('convert', { saved, path, format, spreadsheet });
          await sendFile(reply, path, format, controller.signal);
        })
        .finally(() => rm(path, { force: true }));
      return reply;
    },
  );
}

const ticketHolders = (runs: Runs) => ({
  admits(request: FastifyRequest) {
    const run = runs.find((request.params as { id: string }).id);
    const { ticket } = request.query as { ticket?: unknown };
    return run !== undefined && typeof ticket === 'string' && sameSecret(ticket, run.status.ticket);
  },
});

async function* asEvents(run: Run): AsyncGenerator<string> {
  for await (const status of run.follow()) yield `data: ${JSON.stringify(status)}\n\n`;
}

function savedResult({ status: { state, report, kept }, file }: Run): SavedResult {
  if (!report) throw refusal(409, 'no-result', `This run has no result: its state is "${state}".`);
  if (kept) return { file, columns: report.result.columns };
  throw refusal(410, 'not-kept', 'The result was too large to keep.', 'Write it to a file with riffle query -o FILE.');
}

async function sendFile(reply: FastifyReply, path: string, format: DownloadFormat, signal: AbortSignal): Promise<void> {
  const { size } = await stat(path);
  signal.throwIfAborted();
  const file = createReadStream(path, { signal });
  reply.type(MEDIA_TYPES[format]).headers({
    'content-disposition': `attachment; filename="result.${format}"`,
    'content-length': size,
  });
  reply.send(file);
  // If the stream fails, Fastify ends the connection short of its promised length.
  await once(file, 'close').catch(() => {});
}
