import { createHash } from 'node:crypto';
import { z } from 'zod';
import { InputError } from '../../../core/errors.ts';
import { damagedStore } from '../errors.ts';
import { STORE_VERSION } from './store.ts';

const Envelope = z.object({ version: z.int(), sha256: z.unknown().optional(), body: z.unknown().optional() });
const digest = (body: unknown) =>
  createHash('sha256')
    .update(String(JSON.stringify(body)))
    .digest('hex');

export function checkVersion(version: number): void {
  if (version === STORE_VERSION) return;
  const message = `The store has format ${version}, and this Riffle reads format ${STORE_VERSION}.`;
  throw new InputError({ code: 'store-version', message, hint: 'Upgrade Riffle.' });
}

/** JSON with the store's version and a checksum. */
export const seal = (body: unknown) => `${JSON.stringify({ version: STORE_VERSION, sha256: digest(body), body })}\n`;

export function unseal<T>(text: string, schema: z.ZodType<T>, where: string): T {
  let envelope: z.infer<typeof Envelope>;
  try {
    envelope = Envelope.parse(JSON.parse(text));
  } catch {
    throw damagedStore(`${where} cannot be read`);
  }
  checkVersion(envelope.version);
  const body = schema.safeParse(envelope.body);
  if (!body.success || envelope.sha256 !== digest(envelope.body)) throw damagedStore(`${where} has been changed`);
  return body.data;
}
