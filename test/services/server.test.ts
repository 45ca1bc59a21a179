import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, writeFileSync } from 'node:fs';
import { type AddressInfo, createServer } from 'node:net';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { isListening } from '../../src/services/processes.ts';
import { type Server, serverState, startServer, stopServer } from '../../src/services/server.ts';
import { isolate, useStandInJava } from './support.ts';

async function listen() {
  const listener = createServer().listen(0, '127.0.0.1');
  await once(listener, 'listening');
  return { listener, port: (listener.address() as AddressInfo).port };
}

/** A server whose first daemon listens on a free port, and whose second runs `source`. */
async function toyServer(source = 'setInterval(() => {}, 1000)', changes: Partial<Server> = {}) {
  const folder = isolate();
  useStandInJava(folder);
  const { listener, port } = await listen();
  listener.close();
  const server: Server = {
    release: { name: 'toy', title: 'Toy', version: '1', javaVersion: 25, artifacts: [] },
    jars: folder,
    folder: join(folder, 'toy'),
    address: `127.0.0.1:${port}`,
    ports: [port],
    prepare: async () => [
      { name: 'first', args: [`require('net').createServer().listen(${port}, '127.0.0.1')`] },
      { name: 'second', args: [source] },
    ],
    ...changes,
  };
  onTestFinished(() => stopServer(server));
  return { server, port };
}

test('two starts at once give one server, which a stop ends', async () => {
  const { server, port } = await toyServer();
  await Promise.all([startServer(server), startServer(server)]);
  expect(await serverState(server)).toEqual({ state: 'running', pids: [expect.any(Number), expect.any(Number)] });
  await stopServer(server);
  expect(await serverState(server)).toEqual({ state: 'stopped', pids: [] });
  expect(await isListening(port)).toBe(false);
});

test('a server that lost a process is incomplete, and starting mends it', async () => {
  const { server } = await toyServer();
  await startServer(server);
  process.kill(Number((await serverState(server)).pids[1]), 'SIGKILL');
  await expect.poll(async () => (await serverState(server)).state).toBe('incomplete');
  await startServer(server);
  expect((await serverState(server)).state).toBe('running');
});

test('a failed start gives the cause and leaves no process', async () => {
  const source = "console.error('java.io.IOException: disk is on fire\\n\\tat Toy.main'); process.exitCode = 1";
  const { server, port } = await toyServer(source, { isReady: async () => false });
  await expect(startServer(server)).rejects.toMatchObject({
    message: 'Toy stopped while starting: java.io.IOException: disk is on fire',
    hint: expect.stringContaining('second.log'),
  });
  expect(await isListening(port)).toBe(false);
});

test('a cancelled start leaves no process', async () => {
  const stop = new AbortController();
  const isReady = async () => {
    stop.abort(new Error('stop'));
    return false;
  };
  const { server, port } = await toyServer(undefined, { isReady });
  await expect(startServer(server, { signal: stop.signal })).rejects.toThrow('stop');
  expect(await isListening(port)).toBe(false);
});

test('a taken port is named', async () => {
  const { listener, port } = await listen();
  onTestFinished(() => void listener.close());
  const { server } = await toyServer(undefined, { ports: [port] });
  await expect(startServer(server)).rejects.toThrow(`another program listens on 127.0.0.1:${port}`);
});

test("a stranger that got a dead server's process id is left alone", async () => {
  const { server } = await toyServer();
  const stranger = spawn(process.execPath, ['-e', 'process.stdin.pipe(process.stdout)'], { detached: true });
  onTestFinished(() => void stranger.kill());
  mkdirSync(server.folder);
  const daemons = [{ name: 'first', pid: stranger.pid, mark: '-Driffle.daemon=gone', log: '' }];
  writeFileSync(join(server.folder, 'processes.json'), JSON.stringify({ version: 1, ready: true, daemons }));
  expect((await serverState(server)).state).toBe('stopped');
  await stopServer(server);
  stranger.stdin.write('alive');
  expect(String(await once(stranger.stdout, 'data'))).toBe('alive');
});
