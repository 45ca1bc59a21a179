import { randomBytes } from 'node:crypto';
import { readFileSync } from 'node:fs';
import staticFiles from '@fastify/static';
import { packagePath } from '../../core/paths.ts';
import { PUBLIC } from '../access.ts';
import type { App } from '../app.ts';

/** The editor writes its own style sheet, which the nonce lets in. Nothing else may be inline or come from outside. */
const policy = (nonce: string) =>
  [
    "default-src 'none'",
    "script-src 'self'",
    `style-src 'self' 'nonce-${nonce}'`,
    "font-src 'self'",
    "img-src 'self' data:",
    "connect-src 'self'",
    "base-uri 'none'",
    "form-action 'none'",
    "frame-ancestors 'none'",
  ].join('; ');

/** The page and its files. They hold no data, and load without the token so that the page can ask for it. */
export function addPageRoutes(app: App): void {
  const root = packagePath('dist', 'web');
  const html = readFileSync(`${root}/index.html`, 'utf8');
  const options = { config: PUBLIC, schema: { hide: true } };
  app.register(staticFiles, { root, serve: false, cacheControl: false });

  app.get('/', options, (_request, reply) => {
    const nonce = randomBytes(16).toString('base64');
    return reply.type('text/html').header('content-security-policy', policy(nonce)).send(html.replace('NONCE', nonce));
  });

  app.get<{ Params: { file: string } }>('/web/:file', options, ({ params }, reply) =>
    reply.header('cache-control', 'no-cache').sendFile(params.file),
  );
}
