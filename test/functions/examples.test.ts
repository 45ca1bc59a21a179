import { afterAll, expect, test } from 'vitest';
import { functionKind, functionNames } from '../../src/functions/index.ts';
import { AGGREGATE_FAMILIES, aggregates, SCALAR_FAMILIES, scalars } from '../../src/functions/registry.ts';
import { REFUSED } from '../../src/functions/unknown.ts';
import { Riffle } from '../../src/index.ts';
import { outcomeOn } from '../differential/run.ts';
import { checkExamples, EXAMPLES, writeSample } from './examples.ts';
import { referencePage } from './reference.ts';

const sample = writeSample();
const riffle = new Riffle({ data: sample.data, cache: false });
afterAll(() => riffle.close().then(sample.remove));

test.each(EXAMPLES.map((example) => [example.sql, example]))('%s', async (_, example) => {
  await checkExamples([example], (sql) => outcomeOn(riffle, 'duckdb', sql));
});

test('every function that a query can call has an example', () => {
  expect(functionNames().filter((name) => !(scalars.get(name) ?? aggregates.get(name)).examples)).toEqual([]);
});

test('no name is defined twice, or both defined and refused', () => {
  const definitions = Object.values({ ...SCALAR_FAMILIES, ...AGGREGATE_FAMILIES }).flat();
  const names = definitions.flatMap(({ name, aliases = [] }) => [name, ...aliases]);
  expect(names.filter((name, i) => names.indexOf(name) < i)).toEqual([]);
  expect(Object.values(REFUSED).join(' ').split(' ').filter(functionKind)).toEqual([]);
});

test('the reference page is current', async () => {
  await expect(referencePage()).toMatchFileSnapshot('../../docs/functions.md');
});
