import type { IncomingMessage } from 'node:http';
import { userInfo } from 'node:os';
import type { Readable } from 'node:stream';
import { text } from 'node:stream/consumers';
import { finished } from 'node:stream/promises';
import { EngineError, InputError, messageOf, RiffleError } from '../core/errors.ts';
import type { HadoopConf } from './hadoop-conf.ts';

export type Operation = Readonly<{
  method: 'GET' | 'PUT' | 'POST' | 'DELETE';
  query: Readonly<Record<string, string | number | boolean | undefined>>;
  /** Sent to the data node that the name node points at. */
  body?: () => Readable;
}>;

const SILENCE_MS = 120_000;

export const hadoopUser = () => process.env.HADOOP_USER_NAME || userInfo().username;

/** Splits an `hdfs://` address. The path is plain text, as in Hadoop: `%`, `?` and `#` mean themselves. */
export function splitAddress(address: string, conf: HadoopConf): { root: string; path: string } {
  const [, authority, path = ''] = /^hdfs:\/\/([^/]*)(.*)$/is.exec(address) ?? [];
  const root = authority ? `hdfs://${authority}` : conf.fileSystem;
  if (authority !== undefined && root && URL.canParse(root)) return { root, path: path || '/' };
  throw new InputError({
    code: 'hdfs-address',
    message: `"${address}" names no name node.`,
    hint: 'Write hdfs://HOST:PORT/PATH, or set HADOOP_CONF_DIR or pathconfig.host_ip_port.',
  });
}

/** The web addresses of a file system's name nodes: several where it is highly available. */
export function nameNodeUrls(root: string, { properties, fileSystem }: HadoopConf): string[] {
  const secure = properties.get('dfs.http.policy') === 'HTTPS_ONLY';
  const [scheme, usualPort] = secure ? ['https', '9871'] : ['http', '9870'];
  const key = `dfs.namenode.${scheme}-address`;
  const { hostname } = new URL(root);
  const members = properties.get(`dfs.ha.namenodes.${hostname}`)?.split(',');
  if (members) return members.map((id) => `${scheme}://${properties.get(`${key}.${hostname}.${id.trim()}`)}`);
  const configured = properties.get(`${key}.${hostname}`);
  if (configured) return [`${scheme}://${configured}`];
  // The plain setting is often a wildcard to bind, so only its port is of use, and only for its own cluster.
  const isOwn = !fileSystem || new URL(fileSystem).port === new URL(root).port || !new URL(root).port;
  return [`${scheme}://${hostname}:${(isOwn && properties.get(key)?.split(':').at(-1)) || usualPort}`];
}

/** Runs one WebHDFS operation on the active name node, and gives the successful reply. */
export async function callWebHdfs(address: string, operation: Operation, conf: HadoopConf, signal?: AbortSignal) {
  const { root, path } = splitAddress(address, conf);
  const parameters = { ...operation.query, 'user.name': hadoopUser() };
  const query = Object.entries(parameters).flatMap(([name, value]) =>
    value === undefined ? [] : `${name}=${encodeURIComponent(value)}`,
  );
  const target = `/webhdfs/v1${path.split('/').map(encodeURIComponent).join('/')}?${query.join('&')}`;
  let failure: unknown;
  for (const nameNode of nameNodeUrls(root, conf)) {
    try {
      let reply = await send(nameNode + target, operation.method, undefined, signal);
      if (reply.statusCode === 307 && reply.headers.location) {
        reply = await send(reply.resume().headers.location ?? '', operation.method, operation.body?.(), signal);
      }
      if (Number(reply.statusCode) < 300) return reply;
      throw await refusal(address, reply);
    } catch (error) {
      signal?.throwIfAborted();
      if (error instanceof RiffleError && error.code !== 'hdfs-standby') throw error;
      failure = error;
    }
  }
  throw new EngineError({
    code: 'hdfs-unreachable',
    message: `Cannot reach ${root} through WebHDFS at ${nameNodeUrls(root, conf).join(' or ')}: ${messageOf(failure)}`,
    hint: "Set HADOOP_CONF_DIR to your cluster's configuration, or start a local one with: riffle services up yarn",
    cause: failure,
  });
}

async function send(url: string, method: string, body: Readable | undefined, signal?: AbortSignal) {
  const { request } = await (url.startsWith('https:') ? import('node:https') : import('node:http'));
  const headers = { 'content-type': 'application/octet-stream', 'x-xsrf-header': 'riffle' };
  const call = request(url, { method, headers, signal, timeout: SILENCE_MS, agent: false });
  call.on('timeout', () => call.destroy(new Error(`no answer for ${SILENCE_MS / 1000} seconds`)));
  return new Promise<IncomingMessage>((resolve, reject) => {
    // A refusal can come before the body is sent, and says more than the broken pipe that follows it.
    call.on('response', resolve).on('error', reject);
    if (!body) return void call.end();
    finished(body).catch((cause) => {
      reject(new InputError({ code: 'unreadable', message: `Cannot upload: ${messageOf(cause)}`, cause }));
      call.destroy();
    });
    body.pipe(call);
    call.on('close', () => body.destroy());
  });
}

const USER_FAULTS: Readonly<Record<string, string>> = {
  FileNotFoundException: 'hdfs-not-found',
  FileAlreadyExistsException: 'hdfs-exists',
  AccessControlException: 'hdfs-denied',
  ParentNotDirectoryException: 'hdfs-address',
  InvalidPathException: 'hdfs-address',
  IllegalArgumentException: 'hdfs-address',
};

async function refusal(address: string, reply: IncomingMessage): Promise<RiffleError> {
  const body = await text(reply);
  if (reply.statusCode === 401) {
    const message = `${address} needs a Kerberos login, which Riffle does not support.`;
    return new EngineError({ code: 'hdfs-login', message });
  }
  const isJson = reply.headers['content-type']?.includes('json');
  const remote: { exception?: string; message?: string } = (isJson && JSON.parse(body).RemoteException) || {};
  const message = `${address}: ${remote.message?.split('\n')[0] ?? `HTTP status ${reply.statusCode}`}`;
  const code = USER_FAULTS[remote.exception ?? ''];
  if (code) return new InputError({ code, message });
  return new EngineError({ code: remote.exception === 'StandbyException' ? 'hdfs-standby' : 'hdfs-failed', message });
}
