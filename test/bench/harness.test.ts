import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { formatOutcomes } from '../../bench/report.ts';
import { requireSameRows } from '../../bench/same-rows.ts';
import { folderWith } from '../spark/support.ts';

function compare(ours: string, theirs: string[], ordered = false) {
  const folder = folderWith({ 'ours.csv': ours });
  mkdirSync(join(folder, 'parts'));
  for (const [i, part] of theirs.entries()) writeFileSync(join(folder, 'parts', `part-${i}`), part);
  return requireSameRows({ path: join(folder, 'ours.csv') }, { path: join(folder, 'parts'), delimiter: '|' }, ordered);
}

test('rows are equal in any order and spelling, up to rounding', async () => {
  expect(await compare('"a,b",0.034436\nc,\nd,2.00\n', ['d|2\nc|\\N\n', '', 'a,b|0.03443589\n'])).toBe(3);
});

test.each([
  ['a,1\nb,2\n', 'a|1\n', false],
  ['a,1\n', '', false],
  ['a,10000000001\n', 'a|10000000002\n', false],
  ['a,1.25\n', 'a|1.26\n', false],
  ['a,1\nb,2\n', 'a|\\N\nb|2\n', false],
  ['a,1\nb,2\n', 'b|2\na|1\n', true],
])('%j differs from %j', (ours, theirs, ordered) =>
  expect(compare(ours, [theirs], ordered)).rejects.toThrow(/instead of/),
);

test('a ratio is against the fastest peer that gave the right rows, and a failure of ours misses the target', () => {
  const entry = (ms, rest = {}) => ({ name: 'x', samples: [{ ms: 9 * ms }, { ms }, { ms: 0 }], ...rest });
  const target = { path: 'P', peer: 'Q', must: 2, aim: '4x', ours: [{}], peers: [{}, {}, {}] };
  const good = { workload: 'w', entries: [entry(10), entry(50), entry(30), entry(1, { differs: 'no' }), entry(2)] };
  const bad = { workload: 'v', entries: [entry(10, { failure: 'broke' }), ...good.entries.slice(1)] };
  expect(formatOutcomes([{ target, races: [good] }])).toContain('| 3.00x | yes |');
  expect(formatOutcomes([{ target, races: [good, bad] }])).toContain('| 3.00x | **no** |');
});
