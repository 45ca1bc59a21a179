import { parse } from 'csv-parse/sync';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { CsvRecords } from '../../src/tables/text/csv-records.ts';

const DIALECT = { delimiter: ',', quote: '"', escape: '"', padded: false };
const RUNS = { seed: 5, numRuns: 1000 };
const noise = fc.string({ unit: fc.constantFrom('a', 'é', ' ', ',', '"', '\n', '\r', '\\'), maxLength: 30 });

function read(text: string, chunkSize = text.length) {
  const reader = new CsvRecords(DIALECT);
  const records = [];
  for (let at = 0; at < text.length; at += chunkSize)
    records.push(...reader.push(text.slice(at, at + chunkSize), false));
  return { records: [...records, ...reader.push('', true)], quirks: [...reader.quirks].sort() };
}

test('well-formed CSV gives back what was written, as csv-parse also finds', () => {
  const write = (cell) => (cell === null ? '' : /^$|[",\r\n]/.test(cell) ? `"${cell.replaceAll('"', '""')}"` : cell);
  const table = fc.array(fc.array(fc.option(noise), { minLength: 2, maxLength: 2 }));
  const property = fc.asyncProperty(table, fc.constantFrom('\n', '\r\n'), (rows, end) => {
    const text = rows.map((row) => row.map(write).join(',') + end).join('');
    const fields = read(text).records.map((record) => record.fields);
    expect(fields).toEqual(rows);
    expect(fields.map((row) => row.map((cell) => cell ?? ''))).toEqual(parse(text));
  });
  return fc.assert(property, RUNS);
});

test('any text reads the same wherever its chunks end', () => {
  const property = fc.asyncProperty(noise, fc.integer({ min: 1, max: 5 }), (text, size) => {
    expect(read(text, size)).toEqual(read(text));
  });
  return fc.assert(property, RUNS);
});
