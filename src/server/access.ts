import { createHash, timingSafeEqual } from 'node:crypto';
import { BlockList, isIP } from 'node:net';
import { hostname } from 'node:os';
import type { FastifyRequest } from 'fastify';
import { InputError } from '../core/errors.ts';
import { refusal } from './failure.ts';

export type Access = Readonly<{
  /** The address to listen on. */
  host: string;
  token?: string;
  /** Further names that clients may reach the service by, such as a proxy's. */
  allowedHosts?: readonly string[];
}>;

declare module 'fastify' {
  interface FastifyContextConfig {
    /** Lets a request in without the token. */
    admits?: (request: FastifyRequest) => boolean;
  }
}

/** The `config` of a route that gives nothing away. */
export const PUBLIC = { admits: () => true };

const MIN_TOKEN_LENGTH = 16;
const LOOPBACK = new BlockList();
LOOPBACK.addSubnet('127.0.0.0', 8);
LOOPBACK.addAddress('::1', 'ipv6');

const isLoopback = (name: string) => name === 'localhost' || LOOPBACK.check(name, isIP(name) === 6 ? 'ipv6' : 'ipv4');
const nameIn = (url: URL) => url.hostname.replace(/^\[|\]$/g, '');
const digest = (text: string) => createHash('sha256').update(text).digest();

export const sameSecret = (given: string, secret: string) => timingSafeEqual(digest(given), digest(secret));

/** Makes the check that every request passes first. Throws if the service would be open to the network. */
export function accessCheck({ host, token, allowedHosts = [] }: Access): (request: FastifyRequest) => void {
  const exposed = !isLoopback(host);
  requireSoundToken(token, exposed ? host : undefined);
  const proxies = new Set(allowedHosts.map((name) => name.toLowerCase()));
  const ownNames = new Set(exposed ? [host.toLowerCase(), hostname().toLowerCase()] : []);
  // DNS rebinding needs a name that the attacker controls, so a bare address is never foreign.
  const isOurs = (name: string) =>
    isLoopback(name) || proxies.has(name) || ownNames.has(name) || (exposed && isIP(name) !== 0);

  return (request) => {
    const target = URL.parse(`http://${request.headers.host ?? ''}`);
    if (!target || !isOurs(nameIn(target))) {
      const hint = 'riffle serve --allow-host NAME adds a name.';
      throw refusal(403, 'foreign-host', 'The Host header does not name this service.', hint);
    }
    if (request.headers.origin !== undefined) {
      const origin = URL.parse(request.headers.origin);
      if (!origin || (origin.host !== target.host && !proxies.has(nameIn(origin)))) {
        throw refusal(403, 'foreign-origin', 'Pages of other sites may not call this service.');
      }
    }
    if (token && !request.routeOptions.config.admits?.(request) && !sameSecret(bearerOf(request), token)) {
      throw refusal(401, 'needs-token', 'This service needs its token.', 'Send "Authorization: Bearer TOKEN".');
    }
  };
}

const bearerOf = (request: FastifyRequest) => /^Bearer +(\S+)$/i.exec(request.headers.authorization ?? '')?.[1] ?? '';

function requireSoundToken(token: string | undefined, exposedOn: string | undefined): void {
  const hint = 'Set RIFFLE_TOKEN, for example to the output of `openssl rand -hex 16`.';
  if (token === undefined) {
    if (exposedOn === undefined) return;
    throw new InputError({ code: 'needs-token', message: `Listening on "${exposedOn}" needs a token.`, hint });
  }
  if (token.length < MIN_TOKEN_LENGTH || /[^!-~]/.test(token)) {
    const message = `The token must be at least ${MIN_TOKEN_LENGTH} ASCII characters, without spaces.`;
    throw new InputError({ code: 'weak-token', message, hint });
  }
}
