import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';

export function descendants(pid: number): number[] {
  try {
    const lists = readdirSync(`/proc/${pid}/task`).map((task) => readFileSync(`/proc/${pid}/task/${task}/children`));
    const children = lists.join(' ').split(' ').filter(Boolean).map(Number);
    return children.flatMap((child) => [child, ...descendants(child)]);
  } catch {
    return [];
  }
}

/** The addresses on which these processes and their descendants listen. */
export function listeningHosts(pids: readonly number[] = []): string[] {
  const all = pids.flatMap((pid) => [pid, ...descendants(pid)]);
  const sockets = String(execFileSync('ss', ['-Hltnp'])).split('\n');
  const theirs = sockets.filter((line) => all.some((pid) => line.includes(`pid=${pid},`)));
  return [...new Set(theirs.map((line) => String(line.split(/\s+/)[3]).replace(/:\d+$/, '')))];
}
