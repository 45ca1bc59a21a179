import { InputError } from '../../../core/errors.ts';

/** Where a Connect server is. Only `endpoint` may be shown: the token and headers are secret. */
export type Address = Readonly<{
  endpoint: string;
  tls: boolean;
  userId: string;
  headers: Readonly<Record<string, string>>;
}>;

const FORM = /^sc:\/\/(\[[\da-f:.]+\]|[\w.-]+)(?::(\d{1,5}))?\/?((?:;[\w.-]+=[^;]*)*);?$/i;
const LOOPBACK = /^(localhost|127(\.\d+){3}|\[::1\])$/i;
const DEFAULT_PORT = 15002;

function badAddress(): InputError {
  return new InputError({
    code: 'bad-spark-address',
    message: 'spark.remote is not a Spark Connect address.',
    hint: 'Write it as sc://HOST:PORT, or sc://HOST:PORT/;use_ssl=true;token=TOKEN with the token URL-encoded.',
  });
}

function parseParameter(text: string): [string, string] {
  const at = text.indexOf('=');
  try {
    const value = decodeURIComponent(text.slice(at + 1));
    if (/^[ -~]*$/.test(value)) return [text.slice(0, at).toLowerCase(), value];
  } catch {}
  throw badAddress();
}

/** Reads a connection string as Spark's own clients do: parameters that it does not know become headers. */
export function parseAddress(remote: string, env = process.env): Address {
  const [, host, port = DEFAULT_PORT, parameters = ''] = FORM.exec(remote) ?? [];
  if (!host || Number(port) > 65535) throw badAddress();
  const {
    use_ssl: useSsl = 'false',
    token = env.SPARK_CONNECT_AUTHENTICATE_TOKEN,
    user_id: userId = env.SPARK_USER ?? env.USER ?? 'riffle',
    ...headers
  } = Object.fromEntries(parameters.split(';').slice(1).map(parseParameter));
  if (!/^(true|false)$/i.test(useSsl)) throw badAddress();
  return {
    endpoint: `${host}:${port}`,
    // A token never crosses a network in the clear.
    tls: useSsl.toLowerCase() === 'true' || (Boolean(token) && !LOOPBACK.test(host)),
    userId,
    headers: { ...headers, ...(token && { authorization: `Bearer ${token}` }) },
  };
}
