import { InputError } from '../../../../core/errors.ts';
import type { TlsFiles } from '../../options.ts';

export type CassandraAddress = Readonly<{
  /** `host:port` each. */
  contactPoints: string[];
  keyspace: string;
  credentials?: { username: string; password: string };
  tls?: TlsFiles;
}>;

const HOST = String.raw`(?:[\w.-]+|\[[\da-f:.]+\])(?::\d{1,5})?`;
const ADDRESS = new RegExp(
  String.raw`^cassandra://(?:([^:]*)(?::(.*))?@)?(${HOST}(?:,${HOST})*)?(?:/([^?]*))?(?:\?(.*))?$`,
  'i',
);
const OPTIONS = ['tls', 'ca-file', 'cert-file', 'key-file'];

/** No message repeats any of the address, which may hold a password. */
function invalid(message: string): InputError {
  const hint = `Write cassandra://HOST:PORT/KEYSPACE, and after a "?" any of: ${OPTIONS.join(', ')}.`;
  return new InputError({ code: 'invalid-store', message, hint });
}

function decode(text: string | undefined): string | undefined {
  try {
    return text && decodeURIComponent(text);
  } catch {
    throw invalid('In a Cassandra address, a "%" of the user name or password is written as %25.');
  }
}

function tlsOf(query: URLSearchParams): TlsFiles | undefined {
  // A misspelled option must not leave the connection unencrypted.
  if ([...query.keys()].some((name) => !OPTIONS.includes(name)))
    throw invalid('The Cassandra address has an unknown option.');
  if (query.size === 0 || (query.size === 1 && query.get('tls') === 'false')) return undefined;
  const [caFile, certFile, keyFile] = ['ca-file', 'cert-file', 'key-file'].map((name) => query.get(name) ?? undefined);
  return { caFile, certFile, keyFile };
}

export function parseAddress(address: string, env = process.env): CassandraAddress {
  const match = ADDRESS.exec(address);
  if (!match) throw invalid('This is not a Cassandra address.');
  const [, user, password, hosts = '127.0.0.1', path = '', query] = match;
  // Unquoted names, as cqlsh users write them, ignore letter case.
  const keyspace = path.replace(/\/$/, '').toLowerCase() || 'metrics';
  if (!/^\w{1,48}$/.test(keyspace)) throw invalid('A keyspace has up to 48 letters, digits and underscores.');
  const contactPoints = hosts.split(',').map((host) => (/:\d+$/.test(host) ? host : `${host}:9042`));
  if (contactPoints.some((host) => Number(host.split(':').at(-1)) > 65_535)) throw invalid('A port is at most 65535.');
  const username = decode(user) || env.RIFFLE_CASSANDRA_USERNAME;
  return {
    contactPoints,
    keyspace,
    credentials: username ? { username, password: decode(password) ?? env.RIFFLE_CASSANDRA_PASSWORD ?? '' } : undefined,
    tls: tlsOf(new URLSearchParams(query)),
  };
}
