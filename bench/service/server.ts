import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { promisify } from 'node:util';

export type Server = Awaited<ReturnType<typeof start>>;

/** Starts a Node program that prints its address. */
export async function start(...args: string[]) {
  const env = { ...process.env, RIFFLE_TOKEN: '' };
  const child = spawn(process.execPath, args, { env, stdio: ['ignore', 'pipe', 'inherit'] });
  const ended = once(child, 'exit');
  const [url] = /http:\S+/.exec(String(await Promise.race([once(child.stdout, 'data'), ended]))) ?? [];
  if (!url) throw new Error(`${args.join(' ')} did not start.`);
  return {
    url,
    post: (path: string, body: object) =>
      fetch(url + path, {
        method: 'POST',
        headers: { 'content-type': 'application/json' },
        body: JSON.stringify({ ...body, engines: ['duckdb'] }),
      }),
    /** The resident memory of the server and its runners. */
    async mebibytes() {
      const { stdout } = await promisify(execFile)('ps', ['-A', '-o', 'pid=,ppid=,rss=']);
      const rows = stdout.split('\n').map((line) => line.trim().split(/\s+/).map(Number));
      const own = rows.filter(([pid, parent]) => pid === child.pid || parent === child.pid);
      return Math.round(own.reduce((sum, [, , kibibytes = 0]) => sum + kibibytes, 0) / 1024);
    },
    async stop() {
      child.kill();
      await ended;
    },
  };
}
