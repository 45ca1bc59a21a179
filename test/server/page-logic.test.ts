import { expect, test } from 'vitest';
import { Riffle } from '../../src/index.ts';
import { DEMO } from '../../src/session/demo.ts';
import { parameterNames, parameterValue } from '../../web/lib/parameters.ts';
import { arrivalOf, journeyOf } from '../../web/trace/journey.ts';
import { keysOf } from '../../web/trace/stages.ts';

test('a followed key arrives at its own row, though columns are renamed and counts tie', async () => {
  const riffle = new Riffle({ data: DEMO.data, cache: false });
  const sql = 'SELECT age AS years, count(*) AS count FROM users GROUP BY age';
  const { report } = await riffle.compare(sql, { engines: ['pipes'] }).finally(() => riffle.close());
  const jobs = report.runs.pipes.jobs;
  const keys = keysOf(jobs[0]);
  expect(keys.length).toBeGreaterThan(1);
  for (const key of keys) {
    const { rows } = arrivalOf(journeyOf({ job: jobs[0], key }, jobs).at(-1), jobs, report.result);
    expect(rows.map(({ cells }) => cells.years)).toEqual([Number(key)]);
  }
});

test('the page finds parameters only in code, and takes text as a number only when nothing is lost', () => {
  expect(parameterNames("SELECT :a, ':b', x::int, `:c` /* :d */, :a, :e -- :f")).toEqual(['a', 'e']);
  const typed = ['42', '-0.5', '00501', '9007199254740993', "'42'", 'TRUE', 'null', 'Oslo'];
  expect(typed.map(parameterValue)).toEqual([42, -0.5, '00501', '9007199254740993', '42', true, null, 'Oslo']);
});
