import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { connect, createSecureServer, createServer, type Http2Session, type ServerHttp2Stream } from 'node:http2';
import type { AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { openDatabase, Workspace } from '../../src/embedded/workspace.ts';
import { type EngineName, Riffle, type Settings, type Statement } from '../../src/index.ts';

/** A folder with these files, for the length of the test. Its name is as awkward as a user's may be. */
export function folderWith(files: Record<string, string> = {}) {
  const folder = mkdtempSync(join(tmpdir(), "spark it's, [a] 50% "));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  for (const [name, content] of Object.entries(files)) writeFileSync(join(folder, name), content);
  return folder;
}

export function riffleWith(settings: Settings = {}) {
  const riffle = new Riffle(settings);
  onTestFinished(() => riffle.close());
  return riffle;
}

export const rowsOn = async (engine: EngineName, riffle: Riffle, statement: Statement | string) =>
  (await riffle.query(statement, { engine })).toArray();

export async function openWorkspace(signal?: AbortSignal) {
  const workspace = await Workspace.open(await openDatabase(folderWith()), signal);
  onTestFinished(() => workspace.close());
  return workspace;
}

/** Stands between the client and a Connect server, as a TLS gateway does. It notes calls, and can hang or die. */
export async function gateway(port: number, tls?: { key: Buffer; cert: Buffer }) {
  const server = tls ? createSecureServer(tls) : createServer();
  const sessions: Http2Session[] = [];
  const calls: string[] = [];
  let hangs = false;
  server.on('session', (session: Http2Session) => {
    const upstream = connect(`http://127.0.0.1:${port}`).on('error', () => session.destroy());
    sessions.push(session, upstream);
    session.on('stream', (stream: ServerHttp2Stream, headers) => {
      stream.on('error', () => {});
      calls.push(String(headers[':path']).replace(/.*\//, ''));
      if (hangs) return;
      const request = stream.pipe(upstream.request({ ...headers, ':scheme': 'http' })).on('error', () => {});
      request.on('trailers', (trailers) => {
        stream.once('wantTrailers', () => stream.sendTrailers(trailers));
      });
      request.on('response', (reply) => {
        if (stream.destroyed) return;
        const endStream = 'grpc-status' in reply;
        stream.respond(reply, { endStream, waitForTrailers: !endStream });
        if (!endStream) request.pipe(stream);
      });
    });
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const die = () => {
    server.close();
    for (const session of sessions) session.destroy();
  };
  onTestFinished(die);
  const hang = () => {
    hangs = true;
  };
  return { port: (server.address() as AddressInfo).port, calls, die, hang };
}
