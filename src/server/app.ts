import {
  type FastifyBaseLogger,
  type FastifyError,
  type FastifyInstance,
  type FastifyReply,
  type FastifyTypeProvider,
  fastify,
  type RawReplyDefaultExpression,
  type RawRequestDefaultExpression,
  type RawServerDefault,
} from 'fastify';
import type { z } from 'zod';
import { type Access, accessCheck } from './access.ts';
import { cancellation, Failure, refusal, toFailure } from './failure.ts';
import { FORM_TYPE, parseForm } from './form.ts';
import { type Limits, MAX_CONNECTIONS, REQUEST_SECONDS } from './limits.ts';

interface ZodTypes extends FastifyTypeProvider {
  validator: this['schema'] extends z.ZodType ? z.output<this['schema']> : unknown;
}

export type App = FastifyInstance<
  RawServerDefault,
  RawRequestDefaultExpression,
  RawReplyDefaultExpression,
  FastifyBaseLogger,
  ZodTypes
>;

const HEADERS = {
  'cache-control': 'no-store',
  'content-security-policy': "default-src 'none'; frame-ancestors 'none'",
  'cross-origin-opener-policy': 'same-origin',
  'cross-origin-resource-policy': 'same-origin',
  'referrer-policy': 'same-origin',
  'x-content-type-options': 'nosniff',
};

/** An HTTP server with no routes yet, which checks access, validates with zod, and words every error one way. */
export function createApp(access: Access, limits: Limits): App {
  const check = accessCheck(access);
  const fail = (error: unknown, reply: FastifyReply) => sendFailure(reply, describe(error, limits));
  const app = fastify({
    bodyLimit: limits.bodyBytes,
    requestTimeout: REQUEST_SECONDS * 1000,
    forceCloseConnections: true,
    routerOptions: { maxParamLength: 1000 },
    frameworkErrors: (error, _request, reply) => fail(error, reply),
  }).withTypeProvider<ZodTypes>();
  app.server.maxConnections = MAX_CONNECTIONS;
  app.addHook('onRequest', async (request, reply) => {
    reply.headers(HEADERS);
    check(request);
  });
  app.removeContentTypeParser('text/plain');
  app.addContentTypeParser(FORM_TYPE, { parseAs: 'string' }, async (_request: unknown, text: string) =>
    parseForm(text),
  );
  app.setValidatorCompiler<z.ZodType>(
    ({ schema }) =>
      (data) =>
        validate(schema, data),
  );
  app.setSerializerCompiler(() => JSON.stringify);
  app.setErrorHandler((error, _request, reply) => fail(error, reply));
  app.setNotFoundHandler((request) => {
    throw refusal(404, 'not-found', `There is no ${request.method} route here.`, 'GET /openapi.json lists the routes.');
  });
  return app;
}

/** A controller that is aborted if the client goes away before its reply is complete. */
export function whileConnected(reply: FastifyReply): AbortController {
  const controller = new AbortController();
  const leave = () => reply.raw.writableFinished || controller.abort(cancellation());
  if (reply.request.socket.destroyed) leave();
  else reply.raw.once('close', leave);
  return controller;
}

function validate(schema: z.ZodType, data: unknown) {
  const { error, data: value } = schema.safeParse(data);
  if (!error) return { value };
  const faults = error.issues
    .slice(0, 3)
    .map(({ path, message }) => [path.join('.'), message].filter(Boolean).join(': '));
  const message = `${faults.join('; ').slice(0, 1000)}.`;
  return { error: refusal(400, 'bad-request', message, 'GET /openapi.json describes every field.') };
}

function describe(error: unknown, { bodyBytes }: Limits): Failure {
  if (error instanceof Failure) return error;
  const { statusCode = 500, message } = error as FastifyError;
  if (statusCode === 413) return refusal(413, 'too-large', `A request may hold at most ${bodyBytes} bytes.`);
  if (statusCode === 415) return refusal(415, 'bad-request', 'Send JSON or a URL-encoded form, with its Content-Type.');
  return statusCode < 500 ? refusal(statusCode, 'bad-request', message) : toFailure(error);
}

function sendFailure(reply: FastifyReply, { status, report }: Failure): void {
  if (status === 401) reply.header('www-authenticate', 'Bearer');
  if (status === 429) reply.header('retry-after', 1);
  reply.code(status).type('application/json').send({ error: report });
}
