/** Collecting into each store, and the daily run, beside their peers: `node bench/collector.ts --scale 1 --repeats 3`. */
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { intoCassandra } from './collector/cassandra.ts';
import type { Contest } from './collector/contest.ts';
import { dailyRun } from './collector/daily.ts';
import { intoFolder } from './collector/folder.ts';
import { markdownTable } from './markdown.ts';
import { median } from './statistics.ts';

const CONTESTS = { folder: intoFolder, cassandra: intoCassandra, daily: dailyRun };

const { values } = parseArgs({
  options: {
    scale: { type: 'string', default: '1' },
    repeats: { type: 'string', default: '3' },
    only: { type: 'string', default: Object.keys(CONTESTS).join() },
  },
});

/** The first round warms up the servers and the page cache, and is not counted. */
async function race({ title, peerName, aim, events, riffle, peer }: Contest) {
  const [ours, theirs]: [number[], number[]] = [[], []];
  for (let round = 0; round <= Number(values.repeats); round++) {
    const [a, b] = [await riffle(), await peer()];
    console.error(`${title}, round ${round}: ${a.seconds.toFixed(2)} s against ${b.seconds.toFixed(2)} s`);
    if (a.result !== b.result) throw new Error(`The results differ: ${a.result} and ${b.result}`);
    if (round === 0) continue;
    ours.push(a.seconds);
    theirs.push(b.seconds);
  }
  const [a, b] = [median(ours), median(theirs)];
  return [
    title,
    events.toLocaleString('en-US'),
    a.toFixed(2),
    peerName,
    b.toFixed(2),
    `${(b / a).toFixed(1)}x`,
    `${aim}x`,
  ];
}

const rows = [];
for (const [name, setUp] of Object.entries(CONTESTS)) {
  if (!values.only.split(',').includes(name)) continue;
  const folder = mkdtempSync(join(tmpdir(), 'riffle-bench-'));
  const cleanUps: (() => unknown)[] = [() => rmSync(folder, { recursive: true })];
  try {
    rows.push(
      await race(await setUp({ folder, scale: Number(values.scale), defer: (work) => cleanUps.unshift(work) })),
    );
  } finally {
    for (const cleanUp of cleanUps) await cleanUp();
  }
}
console.log(markdownTable(['Workload', 'Events', 'Riffle (s)', 'Peer', 'Peer (s)', 'Ratio', 'Aim'], rows));
