import { execFileSync } from 'node:child_process';
import { gzipSync } from 'node:zlib';
import { folderWith } from '../support/files.ts';

const lines = (count, line) => Array.from({ length: count }, (_, i) => `${line(i)}\n`).join('');
const SCORES = ['0.0', '-0.0', 'NaN', '', '1.5'];

export const VISITS = lines(300, (i) => `${i},${i % 11 === 0 ? '' : i % 23},${SCORES[i % 5]},"page, ${i % 7}"`);

/** NULL, NaN and negative-zero keys, keys that only one table has, a compressed part and an empty table. */
export const awkwardData = () =>
  folderWith({
    'schemas.yaml': JSON.stringify({
      visits: { id: 'int', person: 'int', score: 'double', page: 'string' },
      people: { id: 'int', name: 'string', score: 'double' },
      nobody: { id: 'int' },
    }),
    'visits.csv': `id,person,score,page\n${VISITS}`,
    'people/a.csv': lines(10, (i) => `${i + 5},é${i},${SCORES[i % 5]}`),
    'people/b.csv.gz': gzipSync(lines(12, (i) => `${i + 15},n${i % 4},${SCORES[i % 5]}`)),
    'nobody.csv': '',
  });

export async function rowsOn(riffle, engine, sql) {
  const rows = await (await riffle.query(sql, { engine })).toArray();
  return /ORDER BY[^)]*$/.test(sql) ? rows : rows.toSorted((a, b) => (JSON.stringify(a) < JSON.stringify(b) ? -1 : 1));
}

/** Takes far longer than any test waits. */
export const ENDLESS = `SELECT sum(hash(a.id, b.id, c.id, d.id, e.id))
  FROM visits a, visits b, visits c, visits d, visits e`;

/** The ids of the processes below this one, and with `part` in their command line. */
export function descendants(part) {
  const table = execFileSync('ps', ['-A', '-ww', '-o', 'pid=,ppid=,args='], { encoding: 'utf8' }).trim().split('\n');
  const all = table.map((line) => /(\d+)\s+(\d+) (.*)/.exec(line).slice(1));
  const below = (parent) => all.filter(([, ppid]) => ppid === parent).flatMap((child) => [child, ...below(child[0])]);
  return below(String(process.pid)).flatMap(([pid, , args]) => (args.includes(part) ? [Number(pid)] : []));
}

/** An ended process that nobody has collected yet does not count. */
export function isRunning(pid) {
  try {
    return !execFileSync('ps', ['-o', 'stat=', '-p', String(pid)], { encoding: 'utf8' }).includes('Z');
  } catch {
    return false;
  }
}
