import { readFileSync } from 'node:fs';
import swagger from '@fastify/swagger';
import type { FastifySchema } from 'fastify';
import { z } from 'zod';
import { packagePath } from '../core/paths.ts';
import { PUBLIC } from './access.ts';
import type { App } from './app.ts';
import { failure } from './schemas/replies.ts';

/** Serves the description of every route that is added later, made from the schemas that validate it. */
export async function addOpenApi(app: App): Promise<void> {
  const { version, description } = JSON.parse(readFileSync(packagePath('package.json'), 'utf8'));
  await app.register(swagger, {
    openapi: {
      openapi: '3.1.0',
      info: { title: 'Riffle', version, description },
      components: { securitySchemes: { token: { type: 'http', scheme: 'bearer' } } },
      security: [{ token: [] }, {}],
    },
    transform: ({ schema, url }) => ({ url, schema: schema && toJsonSchemas(schema) }),
  });
  app.get('/openapi.json', { config: PUBLIC, schema: { hide: true } }, () => app.swagger());
}

function toJsonSchemas(schema: FastifySchema): FastifySchema {
  const convert = (parts: object) =>
    Object.fromEntries(
      Object.entries(parts).map(([name, part]) => [
        name,
        part instanceof z.ZodType ? z.toJSONSchema(part, { io: 'input' }) : part,
      ]),
    );
  return { ...convert(schema), response: convert({ ...(schema.response as object), default: failure }) };
}
