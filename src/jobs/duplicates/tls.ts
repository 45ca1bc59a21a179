import { readFileSync } from 'node:fs';
import type { ConnectionOptions } from 'node:tls';
import { InputError, messageOf } from '../../core/errors.ts';
import type { TlsFiles } from './options.ts';

export function readPem(path: string | undefined): string | undefined {
  try {
    return path === undefined ? undefined : readFileSync(path, 'utf8');
  } catch (cause) {
    throw new InputError({ code: 'file-access', message: `Cannot read a TLS file: ${messageOf(cause)}`, cause });
  }
}

export const tlsOptions = ({ caFile, certFile, keyFile }: TlsFiles): ConnectionOptions => ({
  ca: readPem(caFile),
  cert: readPem(certFile),
  key: readPem(keyFile),
  // The Cassandra driver would otherwise accept any certificate.
  rejectUnauthorized: true,
});
