import { readFileSync } from 'node:fs';
import type { ConnectionOptions } from 'node:tls';
import { InputError, messageOf } from '../../core/errors.ts';

/** PEM files: the authority that signed the server's certificate, and the client's own certificate and key. */
export type TlsFiles = Readonly<{ caFile?: string; certFile?: string; keyFile?: string }>;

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
